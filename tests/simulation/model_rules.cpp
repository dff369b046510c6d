// The model's rules: what may be created, skipped and started.

#include <algorithm>

#include "simulation/model.hpp"

namespace etl::simulation {
namespace {

const Parcel* next_parcel(const Record& run) {
  const auto found = std::ranges::find(run.parcels, false, &Parcel::processed);
  return found == run.parcels.end() ? nullptr : &*found;
}

}  // namespace

bool Model::welcomes(Key key) const {
  return allows(key) && key.date <= today() + 1 && (newest_done(key.job) <= key.date || spec(key.job).order == "any");
}

bool Model::precedes_its_creators(Key key) const {
  return std::ranges::none_of(spec(key.job).links, [&](const LinkSpec& link) {
    const std::optional<Date> oldest = jobs_[link.upstream].oldest;
    Date needed = key.date - link.days_back;
    if (link.dates == "previous_week") needed = key.date.week_start() - 1;
    if (link.dates == "previous_month") needed = key.date.month_start() - 1;
    if (link.on == "failure" && !due({key.date, link.upstream})) return false;
    return creates(key.job, link) && oldest && *oldest <= needed;
  });
}

bool Model::may_be_created(Key key) const {
  if (!allows(key)) return false;
  if (spec(key.job).clock) return clock_time(key) <= now_;
  return std::ranges::any_of(spec(key.job).links, [&](const LinkSpec& link) {
    if (!creates(key.job, link)) return false;
    const bool any_earlier_will_do = link.looks_back() || periodic(key.job);
    return std::ranges::any_of(jobs_[link.upstream].runs, [&](const auto& entry) {
      const auto& [date, run] = entry;
      if (date > key.date - link.days_back || (date < key.date && !any_earlier_will_do)) return false;
      if (run.state == State::Skipped) return !link.same_date() || date < key.date;
      return (run.state == State::Done && link.on != "failure") || (run.state == State::Failed && link.on != "success");
    });
  });
}

bool Model::dead(Key key, const LinkSpec& link) const {
  const Key upstream{key.date, link.upstream};
  const State seen = state(upstream);
  if (!link.same_date()) return false;
  return seen == State::Skipped ||
         (link.on == "failure" && (seen == State::Done || (seen == State::Absent && !due(upstream))));
}

bool Model::ruled_out(Key key) const {
  std::set<bool> alternatives;
  for (const LinkSpec& link : spec(key.job).links) {
    if (link.holds() && link.any) alternatives.insert(dead(key, link));
    if (link.holds() && !link.any && dead(key, link)) return true;
  }
  return alternatives == std::set{true};
}

// Its job has gone on without it, which is enough for a dependant that allows gaps.
bool Model::passed_over(Key key, Asking asking) const {
  if (state(key) == State::Failed) return !spec(key.job).failure_holds && newest_done(key.job) > key.date;
  const auto is_later_run = [&](const auto& entry) { return entry.first > key.date && entry.second.unfinished(); };
  return state(key) == State::Absent &&
         (newest_done(key.job) > key.date ||
          (asking == Asking::Least && std::ranges::any_of(jobs_[key.job].runs, is_later_run)));
}

bool Model::met(Key key, const LinkSpec& link, Asking asking) const {
  return std::ranges::all_of(dates_read(key, link, asking), [&](Date date) {
    const State seen = state({date, link.upstream});
    if (spec(key.job).allow_gaps && link.on != "failure" && passed_over({date, link.upstream}, asking)) return true;
    if (seen == State::Done) return link.on != "failure" || record(key).done_before;
    if (seen == State::Failed) return link.on != "success";
    if (seen == State::Skipped) return !link.same_date();
    return seen == State::Absent && asking == Asking::Least && key.date <= changed_through_;
  });
}

std::string Model::obstacle(Key key, Asking asking) const {
  std::string found = own_obstacle(key, asking);
  if (found.empty()) found = room_obstacle(key, asking);
  for (const auto& [date, run] : jobs_[key.job].runs) {
    const bool may_go_first = date != key.date && run.state == State::Waiting && (run.begun || run.terms.forced);
    if (may_go_first && asking == Asking::Most) return "a forced run or a retry of its job may go first";
  }
  if (record(key).terms.forced) return found;
  for (const auto rule :
       {&Model::order_obstacle, &Model::link_obstacle, &Model::input_obstacle, &Model::output_obstacle}) {
    if (found.empty()) found = (this->*rule)(key, asking);
  }
  return found;
}

std::string Model::own_obstacle(Key key, Asking asking) const {
  const JobSpec& job = spec(key.job);
  const Record& run = record(key);
  if (jobs_[key.job].running) return "its job is running";
  if (jobs_[key.job].held) return "its job is held";
  if (next_parcel(run) == nullptr && !has_all_parcels(key)) return "a delivery is missing";
  if (now_ < (asking == Asking::Least ? run.retry_from : run.retry_by)) return "its retry is not due";
  if (run.terms.forced) return {};
  if (job.window) {
    const auto [from, to] = *job.window;
    if ((now_ / kHour - from + 24) % 24 >= (to - from + 24) % 24) return "its window is shut";
  }
  const bool by_upstream = job.parts.empty() && !job.clock && !run.requested && !run.by_delivery && !run.is_addition;
  return by_upstream && !has_creator(key) && key.date > today() ? "its date has not come" : "";
}

std::string Model::order_obstacle(Key key, Asking asking) const {
  const JobRecord& job = jobs_[key.job];
  if (asking == Asking::Least && record(key).begun) return {};
  for (const auto& [date, run] : job.runs) {
    const bool stands_aside = run.state == State::Failed && !spec(key.job).failure_holds;
    if (date < key.date && run.unfinished() && !stands_aside) return "its date " + date.iso() + " is unfinished";
  }
  if (!strict(key.job)) return {};
  const Date from = asking == Asking::Most ? *job.oldest : std::max(*job.first_made, changed_through_ + 1);
  for (Key each{from, key.job}; each.date < key.date; ++each.date) {
    if (state(each) == State::Absent && due(each)) return each.text() + " is missing";
  }
  return {};
}

std::string Model::link_obstacle(Key key, Asking asking) const {
  std::set<bool> alternatives;
  for (const LinkSpec& link : spec(key.job).links) {
    if (link.holds() && link.any) alternatives.insert(met(key, link, asking));
    if (link.holds() && !link.any && !met(key, link, asking))
      return "its link to " + job_name(link.upstream) + " is unmet";
  }
  return alternatives == std::set{false} ? "none of its alternatives is met" : "";
}

std::string Model::input_obstacle(Key key, Asking asking) const {
  if (spec(key.job).is_virtual) return {};
  for (const Input& input : inputs(key)) {
    const Record& run = record(input.key);
    const JobRecord& upstream = jobs_[input.key.job];
    if (run.unfinished() && (!input.optional || asking == Asking::Most)) return input.key.text() + " is unfinished";
    if (run.state != State::Done) continue;
    const Key held{upstream.last_started.value_or(Date{}), input.key.job};
    if (accumulates(held.job) && held > input.key && held.date <= key.date && state(held) == State::Done) continue;
    const bool whole = upstream.table && upstream.table->date == input.key.date &&
                       (input.key.date <= changed_through_ || std::ranges::all_of(run.parcels, [&](const Parcel& each) {
                          return upstream.table->parcels.contains(each.id);
                        }));
    if (!whole || upstream.last_started != input.key.date) return "staging does not hold all of " + input.key.text();
  }
  return {};
}

// A run older than `before` that has yet to read the output.
std::optional<Key> Model::unread(Key output, Date before, Asking asking) const {
  for (int job = output.job + 1; job < std::ssize(jobs_); ++job) {
    if (!descends_from(job, output.job) || (spec(job).is_virtual && asking == Asking::Least)) continue;
    for (Key reader{output.date, job}; reader.date < before; ++reader.date) {
      const bool absent = state(reader) == State::Absent && automatic(job) && due(reader);
      if (!absent && !record(reader).unfinished()) continue;
      if (absent && asking == Asking::Least) {
        const auto later = jobs_[job].runs.upper_bound(reader.date);
        const bool gone_on = later != jobs_[job].runs.end() || (spec(job).clock && clock_time(reader) <= now_);
        const bool insisted_on = strict(job) && reader.date > jobs_[job].first_made;
        if (output.date <= changed_through_ || (gone_on && !insisted_on)) continue;
      }
      for (const Input& input : inputs(reader)) {
        if (input.key == output && (input.certain || asking == Asking::Most)) return reader;
      }
    }
  }
  return std::nullopt;
}

std::string Model::output_obstacle(Key key, Asking asking) const {
  const JobRecord& job = jobs_[key.job];
  if (spec(key.job).is_virtual || !job.last_started || job.last_started == key.date) return {};
  if (asking == Asking::Least && record(key).requested) return {};
  for (const auto& [date, run] : job.runs) {
    if (run.state != State::Done || (date != job.last_started && (asking == Asking::Least || !run.displaced))) continue;
    const bool starts_over = record(key).generation > 0 && !record(key).begun && date == job.last_started;
    const bool any_reader = asking == Asking::Most && (date > key.date || starts_over);
    const Date before = any_reader ? date + kFurthestReader : key.date;
    if (const auto reader = unread({date, key.job}, before, asking)) {
      return reader->text() + " has yet to read " + Key{date, key.job}.text();
    }
  }
  return {};
}

// Directly, or by staging through virtual jobs.
bool Model::linked(int upstream, int dependant) const {
  std::vector<int> pending{dependant};
  while (!pending.empty()) {
    const int job = pending.back();
    pending.pop_back();
    for (const LinkSpec& link : spec(job).links) {
      if (link.upstream == upstream && (job == dependant || stages(job, link))) return true;
      if (stages(job, link) && spec(link.upstream).is_virtual) pending.push_back(link.upstream);
    }
  }
  return false;
}

std::string Model::room_obstacle(Key key, Asking asking) const {
  const JobSpec& job = spec(key.job);
  const Record& run = record(key);
  if (job.is_virtual) return {};
  const Parcel* parcel = next_parcel(run);
  int slots = 0, pool = 0, backfill = 0;
  for (int id = 0; id < std::ssize(jobs_); ++id) {
    const JobSpec& other = spec(id);
    const bool shares_group = std::ranges::any_of(job.groups, [&](char group) { return other.groups.contains(group); });
    if (asking == Asking::Most && id != key.job) {
      // What it needs may be kept for another job that waits for several things at once.
      const bool rivals = shares_group || (job.pooled && other.pooled) || run.terms.backfill != 0 ||
                          (job.takes_files() && other.takes_files());
      const auto waits = [](const auto& entry) { return entry.second.state == State::Waiting; };
      const bool any_runs = std::ranges::any_of(jobs_, [](const JobRecord& each) { return each.running.has_value(); });
      if (rivals && any_runs && std::ranges::any_of(jobs_[id].runs, waits)) return "it may be kept for another";
    }
    if (!jobs_[id].running) continue;
    const Record& beside = record({*jobs_[id].running, id});
    if (linked(id, key.job) || linked(key.job, id)) return "the linked job " + job_name(id) + " is running";
    if (shares_group) return job_name(id) + " of its exclusive group is running";
    const Parcel* in_process = next_parcel(beside);
    if (parcel != nullptr && in_process != nullptr && parcel->file == in_process->file)
      return "its file's name is taken";
    ++slots;
    pool += other.pooled ? 1 : 0;
    backfill += beside.terms.backfill == run.terms.backfill ? 1 : 0;
  }
  if (job.pooled && pool >= graph_.pool_size) return "its pool is full";
  if (run.terms.backfill != 0 && backfill >= run.terms.cap) return "its backfill is at its cap";
  return slots >= graph_.slots ? "every slot is taken" : "";
}

}  // namespace etl::simulation
