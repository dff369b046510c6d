#include "schedule/readiness.hpp"

#include <algorithm>
#include <set>

#include "schedule/links.hpp"
#include "schedule/staging.hpp"

namespace etl {

using Kind = Blocker::Kind;

class Readiness::Findings {
 public:
  explicit Findings(std::size_t most) : most_(most) {}

  bool enough() const { return list.size() >= most_; }
  bool names(RunKey key) const { return std::ranges::count(list, std::optional(key), &Blocker::other) > 0; }
  void add(Blocker blocker) {
    if (!enough()) list.push_back(std::move(blocker));
  }

  std::vector<Blocker> list;

 private:
  std::size_t most_;
};

namespace {

bool lacks_delivery(const Job& job, const Run& run) {
  const auto expected = [&](const Part& part) {
    const Source* source = job.source(part.source);
    return source == nullptr || !source->optional;
  };
  return run.next_part() == nullptr && !run.as_is &&
         std::ranges::count_if(run.parts, expected) < job.expected_deliveries();
}

bool stands_aside(const Job& job, const Run& run) { return run.status == Status::Failed && !job.failure_holds; }

}  // namespace

bool has_nothing_left(const Job& job, const Run& run) {
  return !run.parts.empty() && run.next_part() == nullptr && !lacks_delivery(job, run);
}

Instant window_opens(const Job& job, const Zone& zone, Instant instant) {
  if (job.windows.empty()) return instant;
  Instant first = std::numeric_limits<Instant>::max();
  const Date today = zone.day_of(instant);
  for (const Window& window : job.windows) {
    if (window.contains(zone.minute_of(instant))) return instant;
    const Instant opens_today = zone.at(today, {window.from, 0});
    first = std::min(first, opens_today > instant ? opens_today : zone.at(today, {window.from, 1}));
  }
  return first;
}

const Run* Readiness::next_run(JobId id) const {
  const JobState& state = world_.states[id];
  if (state.running) return state.run(*state.running);
  if (state.open.size() <= 1) return state.open.empty() ? nullptr : &state.open.begin()->second;
  // A run that only awaits its retry finishes first: another date in between would make it start over.
  const Run* last = state.holds ? state.run(*state.holds) : nullptr;
  if (last != nullptr && last->begun && last->status == Status::Waiting) {
    Findings found(1);
    check_own_conditions(id, *last, found);
    if (found.list.empty()) return last;
  }
  for (const auto& [date, run] : state.open) {
    if (run.options.forced && run.status == Status::Waiting) return &run;
  }
  for (const auto& [date, run] : state.open) {
    if (!stands_aside(world_.job(id), run)) return &run;
  }
  return &state.open.begin()->second;
}

std::vector<Blocker> Readiness::blockers(RunKey key, std::size_t most) const {
  Findings found(most);
  const Run imagined{.date = key.date};
  const Run* existing = world_.run(key);
  const Run& run = existing != nullptr ? *existing : imagined;
  if (world_.states[key.job].hold_reason) found.add({Kind::Held});
  if (existing == nullptr) check_creation(key, found);
  if (existing == nullptr && !world_.due(key)) return found.list;
  check_turn(key.job, run, found);
  check_own_conditions(key.job, run, found);
  if (existing != nullptr && !found.enough()) check_time(key.job, run, found);
  if (existing != nullptr && !found.enough()) check_room(key.job, run, found);
  return std::move(found.list);
}

void Readiness::check_creation(RunKey key, Findings& found) const {
  const JobNode& node = world_.node(key.job);
  const std::optional<Date> fired = world_.states[key.job].fired_through;
  if (!world_.due(key)) return found.add({Kind::NotDue});
  if (node.job->schedule && key.date > fired) {
    return found.add({Kind::Clock, {}, node.job->schedule->time_for(key.date, world_.zone)});
  }
  if (node.job->needs_delivery()) return;
  bool will_be_created = false;
  for (const Edge& edge : node.upstreams) {
    const auto unmet = edge.creates ? first_unmet(world_, edge, {.date = key.date}) : std::nullopt;
    const RunKey same_date{edge.upstream, key.date};
    const bool to_come =
        world_.status(same_date) == Status::Absent ? world_.due(same_date) : world_.run(same_date) != nullptr;
    const bool may_stand_in = node.job->closes_periods() && edge.link->on != Link::Outcome::Failure;
    if (!unmet || (edge.link->includes_own_date() && !to_come && !may_stand_in)) continue;
    will_be_created = true;
    // The others are named with the links, but an alternative is not once another is met.
    if (!edge.link->holds || edge.link->one_of_several) found.add({Kind::Upstream, RunKey{edge.upstream, *unmet}});
  }
  if (!will_be_created) found.add({lives_on_deliveries(*node.job) ? Kind::Delivery : Kind::NotAsked});
}

void Readiness::check_turn(JobId id, const Run& run, Findings& found) const {
  const JobState& state = world_.states[id];
  const Run* next = next_run(id);
  if (next != nullptr && next != &run && !stands_aside(world_.job(id), *next) &&
      (state.run(run.date) != nullptr || next->date < run.date)) {
    return found.add({Kind::Turn, RunKey{id, next->date}});
  }
  if (run.options.forced || run.begun || world_.job(id).order != Order::Strict || !state.complete_through) return;
  for (Date date = *state.complete_through + 1; date < run.date; ++date) {
    if (state.status(date) == Status::Absent && world_.due({id, date}))
      return found.add({Kind::Missing, RunKey{id, date}});
  }
}

void Readiness::check_own_conditions(JobId id, const Run& run, Findings& found) const {
  if (lacks_delivery(world_.job(id), run)) found.add({Kind::Delivery});
  if (run.options.forced) return;
  if (run.origin == "upstream" && run.date > world_.today() && !has_creator_on_date(world_, {id, run.date})) {
    found.add({Kind::DateAhead, {}, world_.zone.at(run.date)});
  }
  if (!found.enough()) check_links(id, run, found);
  if (!found.enough()) check_own_output(id, run, found);
  if (!found.enough()) check_staged_inputs({id, run.date}, found);
}

void Readiness::check_links(JobId id, const Run& run, Findings& found) const {
  const std::vector<Edge>& edges = world_.node(id).upstreams;
  std::size_t& hint = world_.states[id].unmet_link;
  std::vector<RunKey> alternatives;
  bool alternative_met = false;
  for (std::size_t step = 0, start = hint; step < edges.size(); ++step) {
    const Edge& edge = edges[(start + step) % edges.size()];
    if (!edge.link->holds) continue;
    const auto unmet = first_unmet(world_, edge, run);
    // It will be skipped as soon as it is created, so what it waits for is its creation.
    if (unmet && edge.link->on == Link::Outcome::Failure && world_.run({id, run.date}) == nullptr &&
        link_is_dead(world_, edge, run.date)) {
      continue;
    }
    if (edge.link->one_of_several) {
      alternative_met = alternative_met || !unmet;
      if (unmet) alternatives.push_back({edge.upstream, *unmet});
    } else if (unmet) {
      found.add({Kind::Upstream, RunKey{edge.upstream, *unmet}});
      if (found.enough()) {
        hint = (start + step) % edges.size();
        return;
      }
    }
  }
  if (alternative_met) return;
  for (const RunKey upstream : alternatives) {
    if (!found.names(upstream)) found.add({Kind::Upstream, upstream});
  }
}

// Starting another date overwrites what the job holds, so its readers go first.
void Readiness::check_own_output(JobId id, const Run& run, Findings& found) const {
  const JobState& state = world_.states[id];
  if (!state.holds || *state.holds == run.date || world_.job(id).is_virtual) return;
  std::vector<Date> outputs = state.displaced.dates();
  outputs.push_back(*state.holds);
  for (const Date output : outputs) {
    if (!state.done.contains(output)) continue;
    std::optional<RunKey> reader;
    if (output < run.date) {
      // A run that a replay has made start over lets the replay's reader go first, or they would take turns for ever.
      const bool starts_over = run.attempt > 0 && !run.begun && output == *state.holds;
      reader = find_unread(world_, {id, output}, [&](RunKey each) {
        return each.date < run.date || (starts_over && runs_or_soon_will(each));
      });
    } else if (output == *state.holds) {
      // Going back to an older date. What is overwritten is replayed when it is needed, so an operator's run waits
      // only for a reader in mid-course, and no run waits for a reader that in turn waits for it.
      reader = find_unread(world_, {id, output}, [&](RunKey each) {
        const Run* other = world_.run(each);
        return !run.requested() || (other != nullptr && other->begun && other->status == Status::Waiting);
      });
      if (reader && !tracing_circle_ && waits_for(*reader, {id, run.date})) reader.reset();
    }
    if (reader) return found.add({Kind::Unread, reader});
  }
}

bool Readiness::output_is_in_use(JobId id) const {
  const JobState& state = world_.states[id];
  const Run* next = next_run(id);
  if (state.running || (next != nullptr && next->origin == "replay" && runs_or_soon_will({id, next->date})))
    return true;
  return state.holds && find_unread(world_, {id, *state.holds}, [&](RunKey each) { return runs_or_soon_will(each); });
}

bool Readiness::runs_or_soon_will(RunKey key) const {
  if (world_.status(key) != Status::Waiting) return world_.status(key) == Status::Running;
  const std::vector<Blocker> first = blockers(key, 1);
  return first.empty() || first[0].passing();
}

bool Readiness::waits_for(RunKey from, RunKey target) const {
  tracing_circle_ = true;
  std::set<RunKey> seen{from};
  std::vector<RunKey> pending{from};
  bool reached = false;
  while (!pending.empty() && !reached) {
    const RunKey key = pending.back();
    pending.pop_back();
    const Status status = world_.status(key);
    reached = key.job == target.job && key.date >= target.date;
    if (status == Status::Failed || status == Status::Running || status == Status::Skipped) continue;
    for (const Blocker& blocker : blockers(key)) {
      if (blocker.other && !blocker.passing() && seen.insert(*blocker.other).second) pending.push_back(*blocker.other);
    }
  }
  tracing_circle_ = false;
  return reached;
}

void Readiness::check_staged_inputs(RunKey key, Findings& found) const {
  for (const StagedInput& input : staged_inputs(world_, key)) {
    const JobState& upstream = world_.states[input.run.job];
    const Run* unfinished = upstream.run(input.run.date);
    if (upstream.done.contains(input.run.date) && !is_in_place(world_, input.run, key.date)) {
      found.add({Kind::Overwritten, input.run});
    } else if (unfinished != nullptr && (!input.optional || unfinished->again) && !found.names(input.run)) {
      found.add({Kind::Upstream, input.run});
    }
    if (found.enough()) return;
  }
}

void Readiness::check_time(JobId id, const Run& run, Findings& found) const {
  if (run.not_before > world_.now) found.add({Kind::BackOff, {}, run.not_before});
  const Instant opens = window_opens(world_.job(id), world_.zone, world_.now);
  if (opens > world_.now && !run.options.forced) found.add({Kind::Window, {}, opens});
}

void Readiness::check_room(JobId id, const Run& run, Findings& found) const {
  if (world_.job(id).is_virtual) return;
  for_each_neighbour(world_, id, [&](JobId other) {
    const std::optional<Date> running = world_.states[other].running;
    if (!running || found.enough() || other == id) return;
    if (!found.names({other, *running})) found.add({Kind::Neighbour, RunKey{other, *running}});
  });
  for (Resource& resource : resources_for(world_, id, run)) {
    if (!capacity_.available(resource, id)) found.add({Kind::Resource, {}, 0, std::move(resource)});
  }
  if (!capacity_.has_free_slot() && !world_.node(id).placement) found.add({Kind::Slot});
}

}  // namespace etl
