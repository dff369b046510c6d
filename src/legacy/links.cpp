// Streams, groups, dependencies and related jobs become links.

#include <fmt/core.h>

#include <algorithm>

#include "legacy/link_rules.hpp"

namespace etl::legacy {
namespace {

class LinkReader {
 public:
  explicit LinkReader(OldSite& site) : site_(site), report_(site.report), triggers_(site.jobs.size()) {}

  void read() {
    read_streams();
    read_groups();
    for (OldJob& job : site_.jobs) {
      if (job.unchecked()) drop_checks(job);
    }
    read_dependencies();
    read_related_jobs();
    for (OldJob& job : site_.jobs) finish(job);
  }

  // For the pairs that no link keeps from running at once.
  void keep_apart() {
    const auto linked = [&](const OldJob& job, const OldJob& other) {
      return std::ranges::count(job.links, site_.place_of(other), &NewLink::job) > 0;
    };
    for (const auto& [a, b] : apart_) {
      if (a == b || a->is_virtual() || b->is_virtual() || linked(*a, *b) || linked(*b, *a)) continue;
      for (OldJob* job : {a, b}) job->exclusive.insert(a->name + "+" + b->name);
    }
  }

 private:
  bool can_be_triggered(const OldJob& target, const std::string& by) {
    if (target.sources.empty()) {
      report_.add("no_source", target.name, by);
    } else if (target.schedule) {
      report_.add("scheduled_target", target.name, by);
    } else {
      ++triggers_[site_.place_of(target)];
      return true;
    }
    return false;
  }

  void read_streams() {
    for (Query row =
             site_.copy.query("SELECT DISTINCT ETL_System, ETL_Job, Stream_System, Stream_Job, coalesce(Enable, '1') "
                              "FROM ETL_Job_Stream ORDER BY 3, 4, 1, 2");
         row.next();) {
      const OldJob* upstream = site_.job_in(row, 0, "a stream to " + row.text(2) + "." + row.text(3));
      OldJob* job = site_.job_in(row, 2, "a stream from " + row.text(0) + "." + row.text(1));
      if (upstream == nullptr || job == nullptr) continue;
      const std::string stream = "the stream from " + upstream->name;
      if (row.text(4) != "1") {
        report_.add("disabled_link", job->name, stream);
      } else if (can_be_triggered(*job, stream)) {
        job->triggered = link_to(*job, site_.place_of(*upstream)).triggers = true;
      }
    }
  }

  void read_groups() {
    std::map<std::string, OldJob*> heads;
    std::set<std::string> firing;
    for (Query row = site_.copy.query(
             "SELECT GroupName, ETL_System, ETL_Job FROM ETL_Job_Group WHERE ETL_Job IS NOT NULL ORDER BY 1");
         row.next();) {
      OldJob* head = heads[row.text(0)] = site_.job_in(row, 1, "the group " + row.text(0));
      if (head != nullptr && !head->by_clock && can_be_triggered(*head, "the group " + row.text(0)))
        firing.insert(row.text(0));
    }
    for (Query row = site_.copy.query("SELECT GroupName, c.ETL_System, c.ETL_Job, coalesce(Enable, '1'), CheckFlag, "
                                      "TurnOnFlag, AutoOnChild FROM ETL_Job_GroupChild c "
                                      "LEFT JOIN ETL_Job_Group USING (GroupName) ORDER BY 1, 2, 3");
         row.next();) {
      OldJob* child = site_.job_in(row, 1, "the group " + row.text(0));
      OldJob* head = heads[row.text(0)];
      if (head == nullptr) continue;
      const bool enabled = row.text(3) == "1";
      if (child == nullptr) {
        if (enabled) hold_if_left_out(*head, row, 1);
        continue;
      }
      apart_.emplace_back(child, head);
      if (!enabled) {
        report_.add("disabled_link", child->name, "its place in the group " + row.text(0));
        continue;
      }
      if (firing.contains(row.text(0))) {
        NewLink& link = link_to(*head, site_.place_of(*child));
        link.from_group = link.from_group || !link.triggers;
        head->triggered = link.triggers = link.holds = true;
      }
      if (child->auto_off && (row.text(6) == "Y" || row.text(5) == "Y"))
        pacers_[child].push_back({head, row.text(6) == "Y", row.text(4) == "Y"});
    }
  }

  void drop_checks(OldJob& job) {
    if (!job.frequency.empty() || !job.calendar.empty())
      report_.add("ignored_by_virtual", job.name, "its frequency or calendar");
    if (!job.window.empty()) report_.add("ignored_by_virtual", job.name, "its window");
    if (!job.enabled) report_.add("ignored_by_virtual", job.name, "being disabled");
    job.frequency.clear();
    job.calendar.clear();
    job.window.clear();
    job.never_runs.clear();
    job.due.set();
    job.enabled = true;
    job.auto_off = false;
  }

  // Without the link it would run early.
  void hold_if_left_out(OldJob& job, const Query& row, int column) const {
    const std::string name = row.text(column) + "." + row.text(column + 1);
    if (site_.left_out.contains(name)) job.hold_reason = "it waits for " + name + ", which could not be imported";
  }

  void read_dependencies() {
    for (Query row = site_.copy.query("SELECT DISTINCT ETL_System, ETL_Job, Dependency_System, Dependency_Job, "
                                      "coalesce(Enable, '1') FROM ETL_Job_Dependency ORDER BY 1, 2, 3, 4");
         row.next();) {
      OldJob* job = site_.job_in(row, 0, "a dependency on " + row.text(2) + "." + row.text(3));
      OldJob* upstream = site_.job_in(row, 2, "a dependency of " + row.text(0) + "." + row.text(1));
      const bool enabled = row.text(4) == "1";
      if (job != nullptr && upstream == nullptr && enabled) hold_if_left_out(*job, row, 2);
      if (job == nullptr || upstream == nullptr) continue;
      apart_.emplace_back(upstream, job);
      const std::size_t place = site_.place_of(*upstream);
      if (!enabled) {
        report_.add("disabled_link", job->name, "its dependency on " + upstream->name);
      } else if (!job->unchecked()) {
        link_to(*job, place).holds = true;
      } else if (std::ranges::none_of(job->links, [&](const NewLink& link) { return link.job == place; })) {
        report_.add("ignored_by_virtual", job->name, "its dependency on " + upstream->name);
      }
    }
  }

  // How far the job may be ahead of it; nothing if there is no limit. A date that is not due stands for the one before.
  static std::optional<int> offset_behind(const OldJob& related, bool before_only) {
    constexpr int kTwoMonths = 61;
    if (related.by_calendar) return before_only ? -1 : 0;
    if (related.type == "D") return -1;
    const bool has_own_days = !related.due.all();
    if (related.type == "W") return has_own_days ? -1 : -7;
    if (related.type == "M") return has_own_days ? -1 : -kTwoMonths;
    return std::nullopt;
  }

  // A related job that was not done held nothing, so the job may have gone on without it.
  static bool was_left_behind(const OldJob& related, const OldJob& job) {
    const int period = related.type == "D" ? 0 : 31;
    return related.status != "DONE" && job.last_date && related.last_date < *job.last_date - period - 1;
  }

  void read_related_jobs() {
    for (Query row = site_.copy.query("SELECT DISTINCT ETL_System, ETL_Job, RelatedSystem, RelatedJob, CheckMode "
                                      "FROM ETL_RelatedJob ORDER BY 1, 2, 3, 4");
         row.next();) {
      OldJob* job = site_.job_in(row, 0, "ETL_RelatedJob");
      const OldJob* related = site_.job_in(row, 2, "the related jobs of " + row.text(0) + "." + row.text(1));
      // Only the receiver looked at them.
      if (job == nullptr || related == nullptr || job->unchecked() || job->schedule) continue;
      const std::optional<int> offset = offset_behind(*related, row.text(4) == "1");
      if (!offset) continue;
      if (was_left_behind(*related, *job)) {
        report_.add("idle_consumer", job->name, related->name);
        continue;
      }
      link_to(*job, site_.place_of(*related), *offset).holds = true;
      report_.add("related", job->name, related->name);
    }
  }

  void replace_auto_off(OldJob& job) {
    const std::vector<Pacer>& pacers = pacers_[&job];
    job.auto_hold = std::ranges::none_of(pacers, &Pacer::turns_on);
    if (job.auto_hold) return report_.add("auto_off", job.name, "auto_hold");
    for (const Pacer& pacer : pacers) {
      link_to(job, site_.place_of(*pacer.head), -1).holds = true;
      report_.add("auto_off", job.name, "waits for " + pacer.head->name);
      // It has turned itself off, and the head was going to turn it on again.
      job.enabled = job.enabled || pacer.flagged;
    }
  }

  void finish(OldJob& job) {
    if (job.auto_off) replace_auto_off(job);
    if (triggers_[site_.place_of(job)] > 1) report_.add("several_triggers", job.name);
    if (!job.enabled) {
      job.hold_reason = "it was disabled";
    } else if (!job.never_runs.empty() && !job.sources.empty()) {
      job.hold_reason = job.never_runs;
    }
  }

  // The head of a group on which a job with AutoOff depends to be turned on again.
  struct Pacer {
    const OldJob* head = nullptr;
    bool turns_on = false;
    bool flagged = false;
  };

  OldSite& site_;
  Report& report_;
  std::vector<int> triggers_;
  std::vector<std::pair<OldJob*, OldJob*>> apart_;
  std::map<const OldJob*, std::vector<Pacer>> pacers_;
};

}  // namespace

NewLink& link_to(OldJob& job, std::size_t upstream, int offset) {
  const auto found = std::ranges::find_if(
      job.links, [&](const NewLink& link) { return link.job == upstream && link.offset == offset; });
  return found != job.links.end() ? *found : job.links.emplace_back(NewLink{upstream, offset});
}

void read_links(OldSite& site) {
  LinkReader reader(site);
  reader.read();
  settle_links(site, order_without_cycles(site));
  reader.keep_apart();
}

}  // namespace etl::legacy
