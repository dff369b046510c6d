#include "schedule/run_book.hpp"

#include <algorithm>

#include "schedule/links.hpp"
#include "schedule/staging.hpp"

namespace etl {
namespace {

Date day_after(std::optional<Date> date) { return date ? *date + 1 : kEarliestDate; }

std::set<JobId> upstreams_of(const Catalog* catalog, JobId id) {
  std::set<JobId> ids;
  if (catalog == nullptr || !catalog->has(id)) return ids;
  for (const Edge& edge : catalog->node(id).upstreams) ids.insert(edge.upstream);
  return ids;
}

bool same_due_dates(const Job& a, const Job& b) {
  return a.frequency.text() == b.frequency.text() && a.calendar == b.calendar && a.order == b.order;
}

// A dependant's later run that now waits for the job again has passed over the dates that it lacks.
void wake_beyond_gaps(RunBook& book, JobId id) {
  const World& world = book.world();
  for (const Edge* edge : world.node(id).dependants) {
    if (world.states[edge->dependant].open.empty()) continue;
    for (const Edge* next : world.node(edge->dependant).dependants) {
      if (world.job(next->dependant).allow_gaps) book.wake(next->dependant);
    }
  }
}

}  // namespace

void RunBook::set_catalog(std::shared_ptr<const Catalog> catalog) {
  const std::shared_ptr<const Catalog> old = std::exchange(world_.catalog, std::move(catalog));
  world_.states.resize(std::max(world_.states.size(), world_.catalog->id_limit()));
  // Changed rules count from now on: they ask for nothing in the job's past.
  for (const JobId id : world_.catalog->in_order()) {
    if (old->has(id) && old->job(id).version == world_.job(id).version) continue;
    const std::optional<Date> newest = world_.states[id].done.last();
    if (newest && (!old->has(id) || !same_due_dates(old->job(id), world_.job(id)))) {
      change(id).complete_through = std::max(world_.states[id].complete_through, newest);
    }
    const std::set<JobId> known = upstreams_of(old.get(), id);
    for (const Edge& edge : world_.node(id).upstreams) {
      const std::optional<Date> upstream_newest = world_.states[edge.upstream].done.last();
      if (!known.contains(edge.upstream) && (newest || upstream_newest)) {
        change(id).link_starts[edge.upstream] = {day_after(newest), day_after(upstream_newest)};
      }
    }
  }
}

void RunBook::save(RunKey key) {
  decisions_.runs[key] = run(key);
  wake(key.job);
}

JobState& RunBook::change(JobId id) {
  decisions_.jobs.insert(id);
  return world_.states[id];
}

std::optional<Run> RunBook::find(RunKey key) const {
  if (const Run* unfinished = world_.run(key)) return *unfinished;
  if (world_.status(key) == Status::Absent) return std::nullopt;
  const auto unsaved = decisions_.runs.find(key);
  return unsaved != decisions_.runs.end() ? unsaved->second : archive_.find(key);
}

Run& RunBook::open(RunKey key, std::string origin, RunOptions options) {
  const Status before = world_.status(key);
  const Run fresh{.date = key.date,
                  .generation = before == Status::Absent ? 1 : kFirstGenerationAfterCleaning + world_.now};
  Run opened = find(key).value_or(fresh);
  // A date that ETL Automation ran and was then reset has attempts already.
  if (before == Status::Absent) opened.attempt = archive_.find(key).value_or(fresh).attempt;
  if (before != Status::Absent && origin != "replay") mark_readers_stale(key);
  if (opened.begun) start_over(opened);
  // A run's own parameters stay, or a replay would not give the same output.
  options.params.merge(opened.options.params);
  opened.options = std::move(options);
  opened.origin = std::move(origin);
  opened.status = Status::Waiting;
  opened.again = opened.again || before == Status::Done;
  opened.as_is = opened.as_is || before == Status::Done;
  opened.message.clear();

  JobState& state = change(key.job);
  for (DateSet* set : {&state.done, &state.skipped, &state.revivable}) set->erase(key.date);
  if (!state.first || key.date < *state.first) {
    if (!state.first || state.complete_through == *state.first - 1) state.complete_through = key.date - 1;
    state.first = key.date;
  }
  Run& result = state.open[key.date] = std::move(opened);
  save(key);
  wake_around(key.job);
  if (before == Status::Done || state.first == key.date || !world_.due(key)) wake_beyond_gaps(*this, key.job);
  return result;
}

void RunBook::start_over(Run& run) {
  ++run.generation;
  run.begun = run.vouched = false;
  run.next_step = run.failures = run.interruptions = 0;
  run.not_before = 0;
  for (Part& part : run.parts) part.processed = false;
}

void RunBook::take_over_output(RunKey key) {
  JobState& state = change(key.job);
  const std::optional<Date> previous = std::exchange(state.holds, key.date);
  if (!previous || previous == key.date) return;

  const auto unread = [&](Date date) {
    return state.done.contains(date) && find_unread(world_, {key.job, date}, [](RunKey) { return true; });
  };
  for (const Date date : state.displaced.dates()) {
    if (date == key.date || !unread(date)) state.displaced.erase(date);
  }
  if (unread(*previous)) state.displaced.insert(*previous);

  // What an unfinished date's first steps left for its later ones, or for its readers, is about to go.
  const RunKey overtaken{key.job, *previous};
  const Run* other = world_.run(overtaken);
  if (other == nullptr || !other->begun) return;
  const bool in_mid_delivery = other->next_step + other->failures + other->interruptions > 0;
  const bool upserts_undone = key.date < *previous && world_.job(key.job).accumulates();
  if (in_mid_delivery || upserts_undone || std::ranges::any_of(world_.node(key.job).dependants, &Edge::staging)) {
    start_over(run(overtaken));
    save(overtaken);
  }
}

void RunBook::close(RunKey key, Status status, std::string message) {
  run(key).status = status;
  run(key).message = std::move(message);
  save(key);
  wake_around(key.job);
  if (status == Status::Failed) return;
  JobState& state = change(key.job);
  state.open.erase(key.date);
  (status == Status::Done ? state.done : state.skipped).insert(key.date);
  advance_completeness(key.job);
}

void RunBook::skip(RunKey key, std::string reason, bool revivable) {
  JobState& state = change(key.job);
  const Run unborn{.date = key.date, .origin = revivable ? "upstream" : "operator"};
  Run& skipped = state.open.try_emplace(key.date, unborn).first->second;
  std::erase_if(skipped.parts, [&](const Part& part) {
    if (!part.processed) decisions_.dropped_parts.emplace_back(key, part);
    return !part.processed;
  });
  skipped.as_is = false;
  state.stale.erase(key.date);
  if (revivable) state.revivable.insert(key.date);
  close(key, Status::Skipped, std::move(reason));
}

void RunBook::advance_completeness(JobId id) {
  JobState& state = world_.states[id];
  if (!state.complete_through) return;
  if (world_.job(id).order != Order::Strict) {
    state.complete_through = std::max(state.complete_through, state.done.last());
    return;
  }
  const std::optional<Date> last = std::max(state.done.last(), state.skipped.last());
  for (Date date = *state.complete_through + 1; date <= last; ++date) {
    if (state.status(date) == Status::Absent && world_.due({id, date})) break;
    state.complete_through = date;
  }
}

void RunBook::mark_readers_stale(RunKey key) {
  std::vector<RunKey> pending{key};
  if (world_.job(key.job).accumulates()) {
    // The later dates' readers saw this date's rows too.
    const JobState& own = world_.states[key.job];
    const Date last =
        std::max(own.done.last().value_or(key.date), own.open.empty() ? key.date : own.open.rbegin()->first);
    for (Date date = key.date + 1; date <= last; ++date) pending.push_back({key.job, date});
  }
  while (!pending.empty()) {
    const RunKey output = pending.back();
    pending.pop_back();
    for (const Edge* edge : world_.node(output.job).dependants) {
      if (!edge->link->holds || edge->link->on == Link::Outcome::Failure) continue;
      for (const Date date : dates_reading(world_, *edge, output.date)) {
        const JobState& state = world_.states[edge->dependant];
        const Run* unfinished = state.run(date);
        const bool has_read = state.done.contains(date) || (unfinished != nullptr && unfinished->begun);
        if (!has_read || state.stale.contains(date)) continue;
        change(edge->dependant).stale.insert(date);
        pending.push_back({edge->dependant, date});
      }
    }
  }
}

void RunBook::notice(std::string kind, RunKey key, std::string message) {
  decisions_.notices.push_back({std::move(kind), key, std::move(message)});
}

void RunBook::wake(JobId id) {
  is_woken_.resize(world_.states.size());
  if (is_woken_[id]) return;
  is_woken_[id] = true;
  woken_.push_back(id);
}

void RunBook::wake_around(JobId id) {
  for_each_neighbour(world_, id, [&](JobId other) {
    if (!world_.states[other].open.empty()) wake(other);
  });
}

std::optional<JobId> RunBook::next_woken() {
  if (woken_.empty()) return std::nullopt;
  const JobId id = woken_.front();
  woken_.pop_front();
  is_woken_[id] = false;
  return id;
}

}  // namespace etl
