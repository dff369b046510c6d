#include "schedule/scheduler.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "schedule/links.hpp"
#include "schedule/plan.hpp"
#include "schedule/staging.hpp"
#include "schedule/successors.hpp"

namespace etl {
namespace {

using Kind = Blocker::Kind;

constexpr int kParkingsBeforeReserving = 3;
// A step that keeps being killed, as by a lack of memory, must not be resumed for ever.
constexpr int kMostInterruptions = 60;
constexpr Millis kFirstResumeDelay = 2;

Millis back_off(Millis first, int count, Millis longest) {
  return std::min(first << std::min(count - 1, 16), std::max(first, longest));
}

bool reads_stale_output(const World& world, RunKey key) {
  return std::ranges::any_of(world.node(key.job).upstreams, [&](const Edge& edge) {
    const DateSet& stale = world.states[edge.upstream].stale;
    return !stale.empty() && edge.link->holds && edge.link->on != Link::Outcome::Failure &&
           std::ranges::any_of(dates_read(world, edge, key.date), [&](Date date) { return stale.contains(date); });
  });
}

// "without T.A for 2024-06-28, which was skipped", or nothing.
std::string skipped_inputs(const World& world, RunKey key) {
  std::vector<std::string> by_job;
  std::size_t count = 0;
  for (const Edge& edge : world.node(key.job).upstreams) {
    const DateSet& skipped = world.states[edge.upstream].skipped;
    if (skipped.empty() || edge.link->same_date() || !edge.link->holds) continue;
    std::vector<std::string> dates;
    for (const Date date : dates_read(world, edge, key.date)) {
      if (skipped.contains(date)) dates.push_back(date.iso());
    }
    if (!dates.empty()) by_job.push_back(world.job(edge.upstream).name + " for " + join(dates, ", "));
    count += dates.size();
  }
  return count == 0 ? ""
                    : fmt::format("without {}, which {} skipped", join(by_job, " and "), count == 1 ? "was" : "were");
}

// The job's unfinished dates, and those still ahead of it on which an upstream's outcome may already rule it out.
std::set<Date> dates_in_play(const World& world, JobId id) {
  const JobState& state = world.states[id];
  std::set<Date> dates;
  for (const auto& entry : state.open) dates.insert(entry.first);
  for (const Edge& edge : world.node(id).upstreams) {
    const JobState& upstream = world.states[edge.upstream];
    const std::optional<Date> behind = state.first ? state.complete_through : upstream.done.last();
    const bool on_failure = edge.link->on == Link::Outcome::Failure;
    const std::optional<Date> last =
        std::max(upstream.skipped.last(), on_failure ? upstream.done.last() : std::nullopt);
    if (last <= behind) continue;
    for (Date date = behind ? *behind + 1 : *upstream.skipped.first(); date <= last; ++date) dates.insert(date);
  }
  return dates;
}

}  // namespace

Scheduler::Scheduler(World world, int slots, const Archive& archive)
    : book_(std::move(world), archive),
      capacity_(slots),
      readiness_(book_.world(), capacity_),
      timetable_(book_, capacity_) {
  for (const JobId id : this->world().catalog->in_order()) {
    const JobState& state = this->world().states[id];
    if (state.running) {
      capacity_.take(id, resources_for(this->world(), id, *state.run(*state.running)),
                     this->world().node(id).placement.has_value());
    }
    if (!state.open.empty()) book_.wake(id);
  }
  timetable_.rebuild();
}

void Scheduler::set_catalog(std::shared_ptr<const Catalog> catalog) {
  book_.set_catalog(std::move(catalog));
  for (const JobId id : world().catalog->in_order()) {
    for (const Date date : dates_in_play(world(), id)) skip_if_ruled_out(book_, {id, date});
    if (!world().states[id].open.empty()) book_.wake(id);
  }
  timetable_.rebuild();
}

Decisions Scheduler::advance() {
  while (const auto id = alarms_.take_due(world().now)) book_.wake(*id);
  timetable_.fire_due();
  look_at_woken_jobs();
  // What a job gives way to may be changed by a start, too.
  for (bool started = true; started;) {
    for (const JobId id : giving_way_) book_.wake(id);
    look_at_woken_jobs();
    const std::size_t running = capacity_.running();
    dispatch();
    started = !giving_way_.empty() && capacity_.running() != running;
  }
  return book_.take_decisions();
}

void Scheduler::look_at_woken_jobs() {
  while (const auto id = book_.next_woken()) look_at(*id);
}

void Scheduler::leave_queue(JobId id) {
  queue_.remove(id);
  queue_.loosen(capacity_.cancel_reservation(id));
}

void Scheduler::look_at(JobId id) {
  giving_way_.erase(id);
  alarms_.set(id, std::nullopt);
  const Run* run = readiness_.next_run(id);
  if (run == nullptr || run->status != Status::Waiting) return leave_queue(id);
  const RunKey key{id, run->date};
  const Job& job = world().job(id);
  if (has_nothing_left(job, *run)) return complete(key);

  const std::vector<Blocker> blockers = readiness_.blockers(key, 1);
  if (blockers.empty() && job.is_virtual) {
    begin(key);
    return end_attempt(key, {AttemptEnd::Kind::Done});
  }
  if (blockers.empty() || blockers[0].kind >= Kind::Resource) {
    // Any backfill comes after all else.
    return queue_.push(id, key.date, job.priority - (run->options.backfill != 0 ? 100 : 0));
  }
  leave_queue(id);
  const Blocker& blocker = blockers[0];
  if (blocker.until != 0) alarms_.set(id, blocker.until);
  if (blocker.kind == Kind::Unread && blocker.other->date >= key.date) giving_way_.insert(id);
  if (blocker.kind == Kind::Overwritten && world().states[blocker.other->job].displaced.contains(blocker.other->date)) {
    replay_for(key, *blocker.other);
  }
}

// Replays for two readers must not take the output from each other for ever, so one lets the other's reader go first.
void Scheduler::replay_for(RunKey reader, RunKey input) {
  const Plan plan = plan_replay(world(), input);
  if (std::ranges::any_of(plan.items,
                          [&](const Plan::Item& item) { return readiness_.output_is_in_use(item.key.job); })) {
    giving_way_.insert(reader.job);
  } else {
    carry_out(book_, plan, world().run(reader)->options);
  }
}

void Scheduler::dispatch() {
  const bool any_remote = world().catalog->has_remote_jobs();
  for (std::optional<RunKey> key; (any_remote || capacity_.has_free_slot()) && (key = queue_.best(capacity_));) {
    // Starting one job can only close gates for others, so those are not woken but checked here.
    const std::vector<Blocker> blockers = readiness_.blockers(*key, 1);
    if (blockers.empty()) {
      begin(*key);
      leave_queue(key->job);
      capacity_.take(key->job, resources_for(world(), key->job, book_.run(*key)),
                     world().node(key->job).placement.has_value());
      book_.start(*key);
    } else if (blockers[0].kind == Kind::Slot) {
      queue_.park(key->job, capacity_.slot());
    } else if (blockers[0].kind != Kind::Resource) {
      book_.wake(key->job);
    } else if (queue_.park(key->job, blockers[0].resource) >= kParkingsBeforeReserving) {
      std::vector<Resource> resources = resources_for(world(), key->job, book_.run(*key));
      if (resources.size() > 1) capacity_.reserve(key->job, std::move(resources));
    }
    look_at_woken_jobs();
  }
}

void Scheduler::begin(RunKey key) {
  book_.take_over_output(key);
  JobState& state = book_.change(key.job);
  Run& run = book_.run(key);
  if (!run.begun) state.stale.erase(key.date);
  if (reads_stale_output(world(), key)) state.stale.insert(key.date);
  state.running = key.date;
  state.running_since = world().now;
  run.status = Status::Running;
  run.begun = true;
  run.message.clear();
  ++run.attempt;
  book_.save(key);
  restore_later_dates(key);
}

// For a run that no operator's plan has provided for: it is forced, an unasked replay, or had failed and been passed.
void Scheduler::restore_later_dates(RunKey key) {
  const std::vector<Date> later = undone_by(world(), key);
  if (later.empty()) return;
  const RunOptions& options = world().run(key)->options;
  try {
    if (options.forced) fail("it was forced");
    return carry_out(book_, plan_around(book_, key), options);
  } catch (const Error&) {
    DateSet& stale = book_.change(key.job).stale;
    if (std::ranges::all_of(later, [&](Date date) { return stale.contains(date); })) return;
    for (const Date date : later) stale.insert(date);
  }
  book_.notice(
      "warning", key,
      fmt::format("{} puts old values over those of its later dates, which are not replayed; rerun it from {} to {}",
                  world().label(key), later.front().iso(), later.back().iso()));
}

void Scheduler::end_attempt(RunKey key, const AttemptEnd& end) {
  JobState& state = book_.change(key.job);
  Run& run = book_.run(key);
  queue_.loosen(capacity_.release(key.job));
  state.running.reset();
  run.status = Status::Waiting;
  run.vouched = false;
  book_.wake_around(key.job);
  if (end.kind != AttemptEnd::Kind::Done) return retry_or_fail(key, end);

  const Millis whole = end.duration * std::max<Millis>(1, world().job(key.job).expected_deliveries());
  if (run.next_step == 0) {
    state.typical_duration = state.typical_duration == 0 ? whole : (3 * state.typical_duration + whole) / 4;
  }
  run.next_step = run.failures = run.interruptions = 0;
  const auto part = std::ranges::find(run.parts, false, &Part::processed);
  if (part != run.parts.end()) part->processed = true;
  book_.save(key);
  if (run.parts.empty() || has_nothing_left(world().job(key.job), run)) return complete(key);
  skip_if_ruled_out(book_, key);
}

void Scheduler::complete(RunKey key) {
  const Run cause = book_.run(key);
  const std::string gaps = skipped_inputs(world(), key);
  book_.close(key, Status::Done, gaps);
  if (world().job(key.job).auto_hold && !world().states[key.job].hold_reason)
    book_.change(key.job).hold_reason = "held by its \"auto_hold\" since its run for " + key.date.iso();
  if (!gaps.empty()) book_.notice("skipped_input", key, fmt::format("{} is done {}", world().label(key), gaps));
  propagate(book_, key, cause);
}

void Scheduler::retry_or_fail(RunKey key, const AttemptEnd& end) {
  const Job& job = world().job(key.job);
  Run& run = book_.run(key);
  run.next_step = end.next_step;
  run.message = end.message;
  const bool interrupted = end.kind == AttemptEnd::Kind::Interrupted;
  ++(interrupted ? run.interruptions : run.failures);
  const bool retries = interrupted ? run.interruptions <= kMostInterruptions
                                   : end.kind == AttemptEnd::Kind::Failed && run.failures <= job.retries;
  if (retries) {
    const Millis delay = interrupted ? back_off(kFirstResumeDelay, run.interruptions, kMinute)
                                     : back_off(job.retry_delay, run.failures, kHour);
    run.not_before = world().now + delay;
    book_.notice("retry", key,
                 fmt::format("{} is retried in {}: {}", world().label(key), format_duration(delay), end.message));
    book_.save(key);
    skip_if_ruled_out(book_, key);
    return;
  }
  const Run cause = run;
  book_.close(key, Status::Failed, end.message);
  book_.notice("failed", key, fmt::format("{} failed: {}", world().label(key), end.message));
  propagate(book_, key, cause);
}

}  // namespace etl
