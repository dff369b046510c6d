#include "schedule/plan.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "schedule/links.hpp"
#include "schedule/staging.hpp"

namespace etl {
namespace {

using Action = Plan::Action;
using Actions = std::map<RunKey, Action>;

// Hand-written SQL of a job that keeps its dates may only add rows, so it is not repeated unasked.
void check_replayable(const World& world, RunKey older, const std::vector<Date>& later) {
  const Job& job = world.job(older.job);
  const auto repeatable = [](const Step& step) { return step.going_back.repeatable; };
  if (!job.keeps_dates || (!job.steps.empty() && std::ranges::all_of(job.steps, repeatable))) return;
  fail(
      "{} would overwrite what its later dates upserted, and their other steps are not repeated unasked. Hold the job, "
      "rerun it from {} to {}, ask again, and release it",
      world.label(older), later.front().iso(), later.back().iso());
}

// An older date's upsert puts old values back, so the later dates follow it.
void add_later_upserts(const World& world, Actions& actions) {
  for (auto oldest = actions.begin(); oldest != actions.end();) {
    const RunKey key = oldest->first;
    std::vector<Date> later = undone_by(world, key);
    std::erase_if(later, [&](Date date) { return actions.contains({key.job, date}); });
    if (!later.empty()) check_replayable(world, key, later);
    for (const Date date : later) actions.emplace(RunKey{key.job, date}, Action::Replay);
    oldest = actions.upper_bound({key.job, kLatestDate});
  }
}

// Adds each staging run whose output would not be in place when a planned run needs it.
void add_replays(const World& world, Actions& actions) {
  for (std::size_t before = 0; before != actions.size();) {
    before = actions.size();
    std::vector<RunKey> pending;
    for (const auto& entry : actions) pending.push_back(entry.first);
    while (!pending.empty()) {
      const RunKey key = pending.back();
      pending.pop_back();
      for (const StagedInput& input : staged_inputs(world, key)) {
        const auto first_planned = actions.lower_bound({input.run.job, kEarliestDate});
        const bool plan_overwrites = first_planned != actions.end() && first_planned->first < input.run;
        const bool gone = !is_in_place(world, input.run, key.date) || plan_overwrites;
        if (gone && world.status(input.run) == Status::Done && actions.emplace(input.run, Action::Replay).second) {
          pending.push_back(input.run);
        }
      }
    }
  }
}

void add_replays_and_later_upserts(const World& world, Actions& actions) {
  for (std::size_t before = 0; before != actions.size();) {
    add_replays(world, actions);
    before = actions.size();
    add_later_upserts(world, actions);
  }
}

Plan in_running_order(const World& world, const Actions& actions) {
  std::vector<std::size_t> rank(actions.size() > 1 ? world.catalog->id_limit() : 0);
  for (std::size_t i = 0; !rank.empty() && i < world.catalog->in_order().size(); ++i) {
    rank[world.catalog->in_order()[i]] = i;
  }
  Plan plan;
  for (const auto& [key, action] : actions) plan.items.push_back({key, action});
  std::ranges::sort(plan.items, {},
                    [&](const Plan::Item& item) { return std::pair(item.key.date, rank[item.key.job]); });
  return plan;
}

void note_displaced_output(const World& world, const Actions& actions, Plan& plan) {
  std::set<JobId> noted;
  for (const auto& entry : actions) {
    const JobId id = entry.first.job;
    const std::optional<Date> holds = world.states[id].holds;
    if (!holds || !noted.insert(id).second || actions.contains({id, *holds})) continue;
    if (world.status({id, *holds}) != Status::Done) continue;
    const auto displaced = [&](RunKey reader) { return entry.first.date < *holds || reader.date >= entry.first.date; };
    if (const auto reader = find_unread(world, {id, *holds}, displaced)) {
      plan.notes.push_back(
          fmt::format("{} will be replayed when {} needs it", world.label({id, *holds}), world.label(*reader)));
    }
  }
}

Action action_for(const World& world, RunKey key, PlanOptions options) {
  const Status status = world.status(key);
  if (status == Status::Running) fail("{} is running; wait for it to end, or kill it", world.label(key));
  if (status == Status::Failed) return options.resume ? Action::Resume : Action::Rerun;
  if (status == Status::Done) return Action::Rerun;
  if (status == Status::Absent && !options.force && !(*world.node(key.job).allowed)(key.date)) {
    fail("{} is not due by its frequency, calendar or schedule; --force runs it anyway", world.label(key));
  }
  return Action::Run;
}

// A running date cannot be planned to run again.
void check_no_later_upsert_runs(const World& world, RunKey key) {
  const std::optional<Date> running = world.states[key.job].running;
  if (running > key.date && world.job(key.job).accumulates()) {
    fail("{} is running, and {} would overwrite what it upserts; ask again when it has ended",
         world.label({key.job, *running}), key.date.iso());
  }
}

void check_files_are_kept(const RunBook& book, RunKey key) {
  const World& world = book.world();
  if (world.job(key.job).sources.empty()) return;
  const bool done = world.status(key) == Status::Done;
  const std::optional<Run> past = book.find(key);
  const auto kept = [&](const Part& part) { return book.archive().has_files(part); };
  if (past ? !std::ranges::all_of(past->parts, kept) : done && world.job(key.job).needs_delivery()) {
    fail("{} cannot run again, because its files have been cleaned away; send them again, then accept them",
         world.label(key));
  }
}

void check_can_run(const RunBook& book, const Actions& actions, RunKey key, bool force) {
  const World& world = book.world();
  if (!force) check_no_later_upsert_runs(world, key);
  const bool done = world.status(key) == Status::Done;
  const Edge* edge = force ? nullptr : ruling_out(world, key);
  if (edge != nullptr && edge->link->holds && !actions.contains({edge->upstream, key.date})) {
    const RunKey upstream{edge->upstream, key.date};
    const bool skipped = world.status(upstream) == Status::Skipped;
    if (skipped || !done) {
      fail("{} cannot run, because {} {}; --force runs it anyway", world.label(key), world.label(upstream),
           skipped ? "was skipped" : "did not fail");
    }
  }
  check_files_are_kept(book, key);
}

}  // namespace

std::string_view action_name(Action action) {
  constexpr std::array<std::string_view, 4> kNames{"run", "rerun", "resume", "replay"};
  return kNames.at(static_cast<std::size_t>(action));
}

Plan plan_runs(const RunBook& book, const std::vector<RunKey>& runs, PlanOptions options) {
  const World& world = book.world();
  Actions actions;
  for (const RunKey key : runs) actions[key] = action_for(world, key, options);
  if (!options.force) add_replays_and_later_upserts(world, actions);
  for (const auto& entry : actions) check_can_run(book, actions, entry.first, options.force);
  Plan plan = in_running_order(world, actions);
  note_displaced_output(world, actions, plan);
  return plan;
}

Plan plan_replay(const World& world, RunKey key) {
  Actions actions{{key, Action::Replay}};
  add_replays(world, actions);
  return in_running_order(world, actions);
}

Plan plan_around(const RunBook& book, RunKey key) {
  Actions actions{{key, Action::Replay}};
  add_replays_and_later_upserts(book.world(), actions);
  Plan plan = in_running_order(book.world(), actions);
  for (const Plan::Item& item : plan.items) {
    check_no_later_upsert_runs(book.world(), item.key);
    if (item.key.date > key.date) check_files_are_kept(book, item.key);
  }
  std::erase_if(plan.items, [&](const Plan::Item& item) { return item.key == key; });
  return plan;
}

void carry_out(RunBook& book, const Plan& plan, const RunOptions& options) {
  for (const auto& [key, action] : plan.items) {
    if (action == Action::Replay) {
      book.open(key, "replay", {.backfill = options.backfill, .backfill_cap = options.backfill_cap});
      continue;
    }
    const bool goes_on = action == Action::Resume || book.world().status(key) == Status::Waiting;
    Run& run = goes_on ? book.run(key) : book.open(key, "operator", options);
    if (goes_on) {
      ParameterMap params = options.params;
      params.merge(run.options.params);
      run.options = options;
      run.options.params = std::move(params);
      // An addition must still reach the dependants.
      if (run.origin != kAddition) run.origin = "operator";
      run.status = Status::Waiting;
      run.vouched = run.vouched || action == Action::Resume;
      run.failures = std::min(run.failures, 1);
      run.interruptions = std::min(run.interruptions, 1);
      run.not_before = 0;
      book.wake_around(key.job);
    }
    run.as_is = run.as_is || options.forced || (run.parts.empty() && !goes_on);
    book.save(key);
  }
}

std::vector<RunKey> with_downstream(const World& world, std::vector<RunKey> runs) {
  std::set<RunKey> seen(runs.begin(), runs.end());
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const RunKey output = runs[i];
    for (const Edge* edge : world.node(output.job).dependants) {
      if (edge->link->on == Link::Outcome::Failure) continue;
      for (const Date date : dates_reading(world, *edge, output.date)) {
        const RunKey reader{edge->dependant, date};
        const Status status = world.status(reader);
        const bool has_run = status == Status::Done || status == Status::Failed || status == Status::Running;
        if (has_run && seen.insert(reader).second) runs.push_back(reader);
      }
    }
  }
  return runs;
}

}  // namespace etl
