// The model's memory: how each event changes a run, and which changes by the scheduler it accepts.

#include "simulation/model.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace etl::simulation {
namespace {

void demand(bool holds, Key key, const std::string& complaint) {
  if (!holds) throw Violation(key.text() + " " + complaint);
}

void start_over(Record& run) {
  run.begun = run.overtaken = false;
  run.resume_at = run.failures = 0;
  run.retry_from = run.retry_by = 0;
  for (Parcel& parcel : run.parcels) parcel.processed = false;
}

}  // namespace

Model::Model(Graph graph, Instant now) : graph_(std::move(graph)), jobs_(graph_.jobs.size()), now_(now) {}

const Record& Model::record(Key key) const {
  static const Record kAbsent;
  const auto found = jobs_[key.job].runs.find(key.date);
  return found == jobs_[key.job].runs.end() ? kAbsent : found->second;
}

int Model::lacking_parts(Key key, int source) const {
  return spec(key.job).parts[source] -
         static_cast<int>(std::ranges::count(record(key).parcels, source, &Parcel::source));
}

bool Model::has_all_parcels(Key key) const {
  const JobSpec& job = spec(key.job);
  const auto is_expected = [&](const Parcel& parcel) { return !job.is_optional(parcel.source); };
  return record(key).needs_no_more ||
         std::ranges::count_if(record(key).parcels, is_expected) >= std::reduce(job.parts.begin(), job.parts.end());
}

void Model::set_time(Instant now) {
  const Date yesterday = today() - 1;
  const Instant before = std::exchange(now_, now);
  for (int job = 0; job < std::ssize(jobs_); ++job) {
    int left = spec(job).clock ? spec(job).clock->catch_up : 0;
    for (Key key{today(), job}; left > 0 && key.date >= yesterday; key.date = key.date - 1) {
      if (!due(key) || clock_time(key) <= before || clock_time(key) > now) continue;
      owed_.push_back(key);
      --left;
    }
  }
}

void Model::apply(Graph graph) {
  graph_ = std::move(graph);
  jobs_.resize(graph_.jobs.size());
  for (const JobRecord& job : jobs_) {
    if (!job.runs.empty()) changed_through_ = std::max(changed_through_, job.runs.rbegin()->first);
  }
}

Record& Model::open(Key key) {
  JobRecord& job = jobs_[key.job];
  job.first_made = job.first_made.value_or(key.date);
  job.oldest = std::min(job.oldest.value_or(key.date), key.date);
  Record& run = change(key);
  if (run.begun) start_over(run);
  if (run.state == State::Done) run.done_before = run.needs_no_more = true;
  run.state = State::Waiting;
  run.terms = {};
  run.requested = run.skipped_by_hand = run.by_delivery = run.is_addition = false;
  return run;
}

void Model::close(Key key, State state) {
  Record& run = change(key);
  run.state = state;
  run.undone = false;
  if (state == State::Skipped) {
    std::erase_if(run.parcels, [](const Parcel& parcel) { return !parcel.processed; });
    run.needs_no_more = false;
    return;
  }
  if (run.is_addition && state == State::Done) pass_on_addition(key);
  if (run.done_before || key.date <= changed_through_) return;
  for (int job = 0; job < std::ssize(jobs_); ++job) {
    for (const LinkSpec& link : spec(job).links) {
      const Key successor{key.date + link.days_back, job};
      const bool fits =
          link.on != (state == State::Done ? "failure" : "success") && !link.dates.starts_with("previous");
      const bool behind = spec(job).allow_gaps && spec(job).order != "any" && newest_done(job) > successor.date;
      if (link.upstream == key.job && creates(job, link) && fits && allows(successor) && !behind)
        owed_.push_back(successor);
    }
  }
}

// Done by running, not by an operator's word.
void Model::finish(Key key) {
  close(key, State::Done);
  if (spec(key.job).auto_hold) jobs_[key.job].held = true;
}

// "The jobs that the links create run that date again, unless they have gone on to a later date or load files."
void Model::pass_on_addition(Key key) {
  for (int job = key.job + 1; job < std::ssize(jobs_); ++job) {
    const Key last{newest_done(job).value_or(Date{}), job};
    const auto leads_to_it = [&](const LinkSpec& link) {
      if (link.upstream != key.job || !creates(job, link) || link.looks_back() || link.on == "failure") return false;
      return last.date == key.date ||
             (periodic(job) && !has_creator(last) && standing({last.date, key.job}) == key.date);
    };
    if (std::ranges::none_of(spec(job).links, leads_to_it) || !allows(last) || !record(last).parcels.empty()) continue;
    open(last).is_addition = true;
    reopened_.insert(last);
  }
}

void Model::delivered(Key key, const Parcel& parcel, std::optional<std::int64_t> replaces, bool insisted) {
  const Record before = record(key);
  const bool optional = spec(key.job).is_optional(parcel.source);
  const auto repeated = [&](const Parcel& each) { return each.source == parcel.source && each.file == parcel.file; };
  const bool addition = optional && std::ranges::none_of(before.parcels, repeated);
  demand(!optional || addition != replaces.has_value(), key, "mistook an addition and a correction");
  demand(insisted || addition || before.state != State::Done, key, "took a delivery though it is done");
  demand(insisted || !before.skipped_by_hand, key, "took a delivery though it was skipped");
  demand(replaces || optional || lacking_parts(key, parcel.source) > 0, key, "took one part too many");
  demand(before.state != State::Running || (!replaces && before.parcel != 0), key, "was corrected while it ran");
  if (addition && before.state == State::Done) {
    demand(insisted || welcomes(key), key, "took an addition too late");
    // What it has processed stays so.
    change(key).begun = false;
    open(key).is_addition = true;
    change(key).begun = before.begun;
  } else if (!before.unfinished() || replaces ||
             ((before.begun || before.state == State::Failed) && before.parcels.empty())) {
    open(key).requested = insisted;
    change(key).by_delivery = true;
    if (before.unfinished()) change(key).terms = before.terms;
  }
  Record& run = change(key);
  if (run.parcels.empty() && !run.terms.forced) run.needs_no_more = false;
  const auto old = std::ranges::find(run.parcels, replaces.value_or(0), &Parcel::id);
  if (old == run.parcels.end()) return run.parcels.push_back(parcel);
  demand(old->source == parcel.source, key, "replaced another source's delivery");
  *old = parcel;
}

void Model::ended(Key key, Ending ending, int next_step) {
  Record& run = change(key);
  jobs_[key.job].running.reset();
  run.state = State::Waiting;
  if (ending == Ending::Done) {
    run.resume_at = run.failures = 0;
    for (Parcel& parcel : run.parcels) parcel.processed = parcel.processed || parcel.id == run.parcel;
    if (has_all_parcels(key) && std::ranges::all_of(run.parcels, &Parcel::processed)) finish(key);
    return;
  }
  run.resume_at = next_step;
  if (ending != Ending::Interrupted) ++run.failures;
  if (ending != Ending::Interrupted && (ending != Ending::Failed || run.failures > spec(key.job).retries)) {
    return close(key, State::Failed);
  }
  run.retry_from = now_ + (ending == Ending::Failed ? kRetryDelayMinutes * kMinute : 0);
  run.retry_by = now_ + kHour;
}

void Model::requested(Key key, Request request, const Terms& terms) {
  demand(state(key) != State::Running, key, "was asked for while it ran");
  demand(request != Request::Replay || state(key) == State::Done, key, "is replayed but was not done");
  demand(terms.forced || allows(key) || state(key) != State::Absent, key, "was asked for on a day that it may not run");
  const bool goes_on = state(key) == State::Waiting || (request == Request::Resume && state(key) == State::Failed);
  Record& run = goes_on ? change(key) : open(key);
  run.state = State::Waiting;
  run.requested = !run.is_addition;
  run.terms = terms;
  run.failures = std::min(run.failures, 1);
  run.retry_from = run.retry_by = 0;
  run.needs_no_more = run.needs_no_more || terms.forced || (!goes_on && run.parcels.empty());
}

void Model::skipped(Key key) {
  if (record(key).unfinished() || (state(key) == State::Absent && due(key))) close(key, State::Skipped);
  if (state(key) == State::Skipped) change(key).skipped_by_hand = true;
}

void Model::marked(Key key, State state) {
  Record& run = record(key).unfinished() ? change(key) : open(key);
  JobRecord& job = jobs_[key.job];
  if (state == State::Done) {
    run.only_marked = run.only_marked || !run.begun;
    run.begun = true;
    run.resume_at = run.failures = 0;
    for (Parcel& parcel : run.parcels) parcel.processed = true;
    // The operator says that the table is right, which cannot be so for an older date or beside a running one.
    if (!job.running && key.date >= job.last_started) {
      take_table(key);
      job.table = {key.date};
      for (const Parcel& parcel : run.parcels) job.table->parcels.insert(parcel.id);
    }
  }
  close(key, state);
}

void Model::take_table(Key key) {
  const std::optional<Date> previous = std::exchange(jobs_[key.job].last_started, key.date);
  change(key).displaced = false;
  if (!previous || previous == key.date) return;
  Record& other = change({*previous, key.job});
  other.displaced =
      other.state == State::Done && unread({*previous, key.job}, *previous + kFurthestReader, Asking::Most);
  if (!other.unfinished() || !other.begun) return;
  other.overtaken = true;
}

void Model::started_over(Key key) {
  demand(record(key).overtaken, key, "forgot what it had done");
  start_over(change(key));
}

void Model::observe(const std::map<Key, Sighting>& changes, const std::vector<Start>& starts) {
  // The order of the changes is not seen, so one that is not right yet is tried again after the others.
  std::map<Key, Sighting> left = changes;
  reopened_.clear();
  for (;;) {
    // One that was reopened and is not seen so must have passed already.
    for (const Key key : std::exchange(reopened_, {})) {
      if (!changes.contains(key)) left[key] = {State::Done};
    }
    if (left.empty()) break;
    std::string complaint;
    const auto is_right = [&](const auto& entry) {
      try {
        if (state(entry.first) != State::Done) follow(entry.first, entry.second);
        return true;
      } catch (const Violation& violation) {
        if (complaint.empty()) complaint = violation.what();
        return false;
      }
    };
    if (std::erase_if(left, is_right) == 0) throw Violation(complaint);
  }
  for (const Start& each : starts) {
    if (state(each.key) == State::Done) replay(each.key, changes.at(each.key).terms);
    start(each);
  }
  for (const auto& [key, seen] : changes) {
    if (state(key) == State::Done && seen.state == State::Waiting) replay(key, seen.terms);
    demand(state(key) == seen.state, key, "changed its state for no reason");
  }
}

void Model::follow(Key key, const Sighting& sighting) {
  const State seen = sighting.state;
  const State before = state(key);
  if (seen == State::Skipped) {
    const auto could_create = [&](const LinkSpec& link) {
      return creates(key.job, link) && !dead(key, link) && due({key.date, link.upstream}) && !link.looks_back();
    };
    const auto& links = spec(key.job).links;
    const bool orphan = before == State::Absent && std::ranges::none_of(links, could_create) &&
                        std::ranges::any_of(links, [&](const LinkSpec& link) { return dead(key, link); });
    demand(before != State::Running && (ruled_out(key) || orphan), key, "was skipped though it could still run");
    if (sighting.is_oldest && !record(key).unfinished()) open(key);
    return close(key, State::Skipped);
  }
  if (before == State::Absent || before == State::Skipped) {
    demand(!record(key).skipped_by_hand, key, "came back after an operator skipped it");
    demand(before == State::Skipped || may_be_created(key), key, "was created by nothing");
    open(key).terms = sighting.terms;
  }
  if (seen != State::Done || state(key) != State::Waiting) return;
  Record& run = change(key);
  const bool nothing_left =
      !run.parcels.empty() && has_all_parcels(key) && std::ranges::all_of(run.parcels, &Parcel::processed);
  if (!nothing_left) {
    demand(spec(key.job).is_virtual, key, "is done without having run");
    const std::string found = obstacle(key, Asking::Least);
    demand(found.empty() && has_all_parcels(key), key, "passed early: " + found);
  }
  run.begun = true;
  for (Parcel& parcel : run.parcels) parcel.processed = true;
  finish(key);
}

// Unasked, a done run runs again only to put back what was overwritten unread or by an older upsert, or to feed such a
// replay.
void Model::replay(Key key, const Terms& terms) {
  const bool feeds_replay = std::ranges::any_of(jobs_, [&](const JobRecord& job) {
    return std::ranges::any_of(job.runs,
                               [](const auto& entry) { return entry.second.displaced || entry.second.undone; });
  });
  demand(record(key).displaced || feeds_replay, key, "runs a second time unasked");
  open(key).requested = true;
  change(key).terms = terms;
}

void Model::start(const Start& start) {
  const Key key = start.key;
  Record& run = change(key);
  demand(run.state == State::Waiting, key, "started though it was not waiting");
  const std::string found = obstacle(key, Asking::Least);
  demand(found.empty(), key, "started early: " + found);

  // The ledger knows a step by its generation: an old one would skip work, and a new one repeat it.
  const bool goes_on = run.begun && !run.only_marked;
  demand(goes_on ? start.generation == run.generation : start.generation > run.generation, key,
         "started in the wrong generation");
  demand(start.first_step == run.resume_at, key, "started at the wrong step");
  const auto parcel = std::ranges::find(run.parcels, false, &Parcel::processed);
  demand(start.parcel == (parcel == run.parcels.end() ? 0 : parcel->id), key, "started on the wrong delivery");

  take_table(key);
  JobRecord& job = jobs_[key.job];
  for (auto& [date, other] : job.runs) {
    if (date > key.date && other.state == State::Done && accumulates(key.job) && !run.terms.forced) other.undone = true;
  }
  run.undone = false;
  if (start.first_step == 0) {
    if (!job.table || job.table->date != key.date) job.table = {key.date};
    // "The steps run for it alone."
    for (const Parcel& each : run.parcels) {
      if (run.is_addition && each.processed) job.table->parcels.insert(each.id);
    }
    job.table->parcels.insert(start.parcel);
  }
  job.running = key.date;
  run.state = State::Running;
  run.begun = true;
  run.overtaken = run.only_marked = false;
  run.generation = start.generation;
  run.parcel = start.parcel;
}

void Model::check_nothing_owed() {
  for (const Key key : std::exchange(owed_, {})) demand(state(key) != State::Absent, key, "was never created");
  for (int job = 0; job < std::ssize(jobs_); ++job) {
    for (const auto& [date, run] : jobs_[job].runs) {
      const Key key{date, job};
      demand(!run.undone || run.state != State::Done, key, "is left with the values of an older upsert");
      if (run.state != State::Waiting) continue;
      demand(run.terms.forced || run.done_before || !ruled_out(key), key, "waits for what can never happen");
      demand(!obstacle(key, Asking::Most).empty(), key, "could start, and did not");
    }
  }
}

}  // namespace etl::simulation
