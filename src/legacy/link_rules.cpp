#include "legacy/link_rules.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace etl::legacy {
namespace {

class JobSorter {
 public:
  explicit JobSorter(OldSite& site) : site_(site), unsorted_above_(site.jobs.size()), below_(site.jobs.size()) {}

  std::vector<std::size_t> sort() {
    for (std::size_t id = 0; id < site_.jobs.size(); ++id) {
      for (const NewLink& link : site_.jobs[id].links) {
        if (link.offset != 0) continue;
        ++unsorted_above_[id];
        below_[link.job].push_back(id);
      }
      if (unsorted_above_[id] == 0) order_.push_back(id);
    }
    for (std::size_t next = 0, stuck = 0; next < site_.jobs.size(); ++next) {
      while (next == order_.size()) {
        while (unsorted_above_[stuck] == 0) ++stuck;
        cut_cycle_above(stuck);
      }
      for (const std::size_t id : below_[order_[next]]) release(id);
    }
    return order_;
  }

 private:
  void release(std::size_t id) {
    if (--unsorted_above_[id] == 0) order_.push_back(id);
  }

  // To lose a trigger lets nothing run early, so one of those goes if there is one.
  void cut_cycle_above(std::size_t id) {
    std::vector<std::pair<std::size_t, std::vector<NewLink>::iterator>> path;
    std::unordered_map<std::size_t, std::ptrdiff_t> place;
    while (place.emplace(id, path.size()).second) {
      const auto link = std::ranges::find_if(
          site_.jobs[id].links, [&](const NewLink& each) { return each.offset == 0 && unsorted_above_[each.job] > 0; });
      path.emplace_back(std::exchange(id, link->job), link);
    }
    const auto [dependant, link] = *std::min_element(
        path.begin() + place[id], path.end(), [](auto& a, auto& b) { return !a.second->holds && b.second->holds; });
    OldJob& job = site_.jobs[dependant];
    site_.report.add("cycle", job.name,
                     (link->holds ? "its wait for " : "the stream from ") + site_.jobs[link->job].name);
    if (link->holds && link->job != dependant) job.hold_reason = "it waited for a job that waits for it";
    std::erase(below_[link->job], dependant);
    job.links.erase(link);
    job.triggered = std::ranges::any_of(job.links, &NewLink::triggers);
    release(dependant);
  }

  OldSite& site_;
  std::vector<int> unsorted_above_;
  std::vector<std::vector<std::size_t>> below_;
  std::vector<std::size_t> order_;
};

bool is_within(const Days& some, const Days& all) { return (some & ~all).none(); }

class LinkSettler {
 public:
  explicit LinkSettler(OldSite& site) : site_(site), idle_(site.jobs.size()) {}

  void settle(OldJob& job) {
    let_rarest_children_trigger(job);
    inherit_due_days(job);
    classify_sources(job);
    idle_[site_.place_of(job)] = is_idle(job);
    for (NewLink& link : job.links) {
      if (link.holds && link.offset == 0) settle_hold(job, link);
    }
  }

  void drop_waits_for_idle_consumers(OldJob& job) {
    std::erase_if(job.links, [&](const NewLink& link) {
      const bool drop = link.offset != 0 && idle_[link.job];
      if (drop) site_.report.add("idle_consumer", job.name, site_.jobs[link.job].name);
      return drop;
    });
  }

  void report_staging() {
    for (const auto& [load, count] : readers_)
      site_.report.add("staging", site_.jobs[load].name, counted(count, "reader"));
  }

 private:
  // A group fired when the last of its children was done, so at the pace of the rarest.
  void let_rarest_children_trigger(OldJob& head) {
    std::vector<Days> paces;
    for (const NewLink& link : head.links) {
      const Days& due = site_.jobs[link.job].due;
      if (link.from_group && std::ranges::count(paces, due) == 0) paces.push_back(due);
    }
    if (paces.empty()) return;
    site_.report.add("group", head.name, paces.size() > 1 ? "its children are due on different dates" : "");
    for (NewLink& link : head.links) {
      const Days& due = site_.jobs[link.job].due;
      const auto is_rarer = [&](const Days& other) { return other != due && is_within(other, due); };
      if (link.from_group && std::ranges::any_of(paces, is_rarer)) link.triggers = false;
    }
  }

  void inherit_due_days(OldJob& job) const {
    if (!job.triggered) return;
    Days days;
    for (const NewLink& link : job.links) {
      if (link.triggers) days |= site_.jobs[link.job].due;
    }
    job.due &= days;
  }

  void classify_sources(OldJob& job) {
    const auto count = static_cast<int>(job.sources.size());
    const bool self_made = job.triggered || job.schedule.has_value();
    const bool each_once =
        count == 1 ? job.most_deliveries <= 1 : job.fewest_deliveries == count && job.most_deliveries == count;
    job.optional_sources = self_made || !each_once;
    job.staging = count > 0 && !job.is_virtual() && job.failure_holds && (job.has_had_files || !self_made);
    if (count > 1 && !job.optional_sources) site_.report.add("all_sources", job.name);
    if (job.schedule && job.has_had_files) site_.report.add("scheduled_delivery", job.name);
  }

  // Whether it will not run until someone acts.
  bool is_idle(const OldJob& job) const {
    const auto blocks = [&](const NewLink& link) { return link.holds && link.offset == 0 && idle_[link.job]; };
    const auto starts = [&](const NewLink& link) { return link.triggers && !idle_[link.job]; };
    if (!job.hold_reason.empty() || job.auto_hold || job.sources.empty()) return true;
    return std::ranges::any_of(job.links, blocks) || (job.triggered && std::ranges::none_of(job.links, starts));
  }

  // Whether the reader is sure to get a run without the load having to go on first.
  bool is_sure_to_read(const OldJob& reader, const NewLink& link) const {
    if (link.triggers || reader.schedule) return true;
    return reader.triggered && std::ranges::all_of(reader.links, [&](const NewLink& other) {
             return !other.triggers || site_.jobs[other.job].links.empty();
           });
  }

  // The load would wait for a run that nothing is going to create, or has already overwritten what the reader needs.
  bool is_behind(const OldJob& reader, const OldJob& load) const {
    std::optional<Date> loaded = load.done_through();
    if (!loaded) return false;
    const bool unfinished = reader.last_date && reader.done_through() != reader.last_date && reader.status != "READY";
    if (unfinished) return reader.last_date < loaded;
    for (Date date = reader.done_through().value_or(*loaded - 1) + 1; date <= *loaded; ++date) {
      if (site_.is_due(reader, date)) return true;
    }
    return false;
  }

  void settle_hold(const OldJob& job, NewLink& link) {
    const OldJob& upstream = site_.jobs[link.job];
    const bool rarer = !is_within(job.due, upstream.due);
    if (rarer && !link.from_group && upstream.calendar.empty())
      site_.report.add("rarer_dependency", job.name, upstream.name);
    if (!upstream.staging || job.is_virtual()) return;
    link.keeps_dates = idle_[site_.place_of(job)] || !job.failure_holds || !is_sure_to_read(job, link);
    if (!link.keeps_dates && is_behind(job, upstream)) {
      link.keeps_dates = true;
      site_.report.add("out_of_step", job.name, upstream.name);
    }
    if (!link.keeps_dates) ++readers_[link.job];
  }

  OldSite& site_;
  std::vector<bool> idle_;
  std::map<std::size_t, std::int64_t> readers_;
};

}  // namespace

std::vector<std::size_t> order_without_cycles(OldSite& site) { return JobSorter(site).sort(); }

void settle_links(OldSite& site, const std::vector<std::size_t>& order) {
  LinkSettler settler(site);
  for (const std::size_t id : order) settler.settle(site.jobs[id]);
  for (OldJob& job : site.jobs) settler.drop_waits_for_idle_consumers(job);
  settler.report_staging();
}

}  // namespace etl::legacy
