#include "simulation/trial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "schedule/actions.hpp"
#include "schedule/explain.hpp"

namespace etl::simulation {
namespace {

// Jobs are numbered in the order of their names, as in the graph.
Key model_key(RunKey key) { return {key.date, key.job}; }
State model_state(Status status) { return static_cast<State>(status); }

Settings settings_of(const Graph& graph) { return {.slots = graph.slots, .pools = {{"p", graph.pool_size}}}; }

}  // namespace

Trial::Trial(const Graph& graph, Date first_day, Tally& tally)
    : site_(graph.jobs_json(), first_day.iso() + " 00:00", settings_of(graph), graph.calendars_json()),
      model_(graph, now()),
      tally_(tally),
      story_(fmt::format("{}\n{}\nslots {}, pool {}, from {} (weekday {})\n", graph.jobs_json(), graph.calendars_json(),
                         graph.slots, graph.pool_size, first_day.iso(), first_day.weekday())) {}

void Trial::tell(const std::string& kind, const std::string& details) {
  ++tally_[kind];
  story_.append(kind).append(" ").append(details).append("\n");
}

std::vector<Key> Trial::runs(State state) const {
  std::vector<Key> keys;
  for (const JobId job : site_.world().catalog->in_order()) {
    const JobState& seen = site_.world().states[job];
    for (const auto& [date, run] : seen.open) {
      if (model_state(run.status) == state) keys.push_back({date, job});
    }
    if (state != State::Done && state != State::Skipped) continue;
    for (const Date date : (state == State::Done ? seen.done : seen.skipped).dates()) keys.push_back({date, job});
  }
  return keys;
}

void Trial::compare() {
  std::map<Key, Sighting> changes;
  for (const State state : {State::Waiting, State::Running, State::Done, State::Failed, State::Skipped}) {
    for (const Key key : runs(state)) {
      if (model_.state(key) == state) continue;
      const Run* run = site_.world().run(run_key(key));
      changes[key] = {state, run != nullptr ? Terms{false, run->options.backfill, run->options.backfill_cap} : Terms{},
                      site_.world().states[key.job].first == key.date};
    }
  }
  for (const auto& [key, seen] : changes) {
    const bool replay = model_.state(key) == State::Done;
    if (replay || seen.state != State::Running) {
      tell(replay ? "  replay" : fmt::format("  {}", status_name(static_cast<Status>(seen.state))), key.text());
    }
  }
  std::vector<Start> starts;
  for (; starts_seen_ < site_.starts().size(); ++starts_seen_) {
    const RunKey key = site_.starts()[starts_seen_];
    const Run& run = *site_.world().run(key);
    starts.push_back({model_key(key), run.generation, run.next_step, run.next_part() ? run.next_part()->id : 0});
    tell("  start", model_key(key).text());
  }
  model_.observe(changes, starts);
  for (const State state : {State::Waiting, State::Failed}) {
    for (const Key key : runs(state)) {
      if (model_.record(key).begun && !site_.world().run(run_key(key))->begun) model_.started_over(key);
    }
  }
}

void Trial::check_waits() {
  for (const Key key : runs(State::Waiting)) {
    if (site_.scheduler().readiness().blockers(run_key(key), 1).empty())
      throw Violation(key.text() + " waits with no reason");
  }
}

void Trial::decide() {
  site_.settle();
  compare();
  model_.check_nothing_owed();
  check_waits();
}

void Trial::set_time(Instant now) {
  decide();
  tell("time", site_.world().zone.format(now).substr(5));
  const std::optional<Instant> alarm = site_.scheduler().next_alarm();
  const std::size_t told = story_.size();
  site_.scheduler().set_time(now);
  model_.set_time(now);
  decide();
  if (story_.size() > told && (!alarm || *alarm > now)) throw Violation("the master would have slept through this");
}

void Trial::restart() {
  decide();
  tell("restart");
  site_.restart();
  decide();
}

void Trial::apply(const Graph& graph) {
  decide();
  tell("apply", "\n" + graph.jobs_json());
  model_.apply(graph);
  site_.apply(graph.jobs_json());
  decide();
}

Verdict::Outcome Trial::deliver(Key key, int source, const std::string& file, bool insist) {
  constexpr std::array kOutcomes{"accepted", "put off", "duplicate", "bypassed"};
  const Part part{++parcels_, source_name(key.job, source), {file}};
  const Verdict verdict = judge_delivery(site_.book(), run_key(key), part, insist);
  const bool accepted = verdict.outcome == Verdict::Outcome::Accept;
  tell(fmt::format("{} {}",
                   insist               ? "accept"
                   : verdict.correction ? "correction"
                   : verdict.addition   ? "addition"
                                        : "delivery",
                   kOutcomes.at(static_cast<std::size_t>(verdict.outcome))),
       fmt::format("{} from {}", key.text(), part.source));
  if (model_.state(key) == State::Absent && accepted != (insist || model_.welcomes(key))) {
    throw Violation(key.text() + " had its delivery judged wrongly");
  }
  if (!accepted) return verdict.outcome;
  if (insist) {
    Plan replays;
    try {
      replays = plan_around(site_.book(), run_key(key));
    } catch (const Error& error) {
      tell("refused", error.what());
      return Verdict::Outcome::Wait;
    }
    for (const Plan::Item& item : replays.items) model_.requested(model_key(item.key), Request::Replay, {});
    carry_out(site_.book(), replays, {});
  }
  model_.delivered(key, {part.id, source, file}, verdict.replaces, insist);
  admit_delivery(site_.book(), run_key(key), part, verdict, insist);
  compare();
  return verdict.outcome;
}

void Trial::end(Key key, Ending ending, int steps_done) {
  constexpr std::array kEndings{"success", "failure", "interruption", "unknown effect", "kill"};
  tell(kEndings.at(static_cast<std::size_t>(ending)), key.text());
  const int next_step = std::max(steps_done, site_.world().run(run_key(key))->next_step);
  model_.ended(key, ending, next_step);
  site_.scheduler().end_attempt(run_key(key), {static_cast<AttemptEnd::Kind>(ending), next_step, "it broke", kMinute});
  compare();
}

bool Trial::request(const std::vector<Key>& keys, const Terms& terms, bool resume, bool downstream) {
  std::vector<RunKey> wanted;
  wanted.reserve(keys.size());
  for (const Key key : keys) wanted.push_back(run_key(key));
  if (downstream) wanted = with_downstream(site_.world(), wanted);
  Plan plan;
  try {
    plan = plan_runs(site_.book(), wanted, {.force = terms.forced, .resume = resume});
  } catch (const Error& error) {
    tell("refused", error.what());
    return false;
  }
  for (const auto& [key, action] : plan.items) {
    const bool replay = action == Plan::Action::Replay;
    tell(fmt::format("{}{}",
                     terms.forced          ? "forced "
                     : terms.backfill != 0 ? "backfill "
                                           : "",
                     action_name(action)),
         model_key(key).text());
    if (replay == (std::ranges::count(wanted, key) > 0)) throw Violation("the plan is not what was asked for");
    model_.requested(model_key(key), replay ? Request::Replay : resume ? Request::Resume : Request::Run, terms);
  }
  carry_out(site_.book(), plan, {.forced = terms.forced, .backfill = terms.backfill, .backfill_cap = terms.cap});
  compare();
  return true;
}

bool Trial::skip(Key from, Date last) {
  try {
    skip_dates(site_.book(), from.job, from.date, last, "by hand");
  } catch (const Error&) {
    return false;
  }
  tell("skip", from.text() + " to " + last.iso().substr(5));
  for (Key key = from; key.date <= last; ++key.date) model_.skipped(key);
  compare();
  return true;
}

bool Trial::mark(Key key, State state) {
  try {
    mark_run(site_.book(), run_key(key), static_cast<Status>(state), "by hand");
  } catch (const Error&) {
    return false;
  }
  tell(state == State::Done ? "mark done" : "mark failed", key.text());
  model_.marked(key, state);
  compare();
  return true;
}

void Trial::hold(int job, bool held) {
  tell(held ? "hold" : "release", job_name(job));
  set_hold(site_.book(), job, held ? std::optional<std::string>("held") : std::nullopt);
  model_.set_held(job, held);
}

std::vector<Trial::Root> Trial::why(Key key) {
  std::vector<Root> roots;
  const auto no_notes = [](const std::string&, Date) { return std::string(); };
  for (const std::vector<Cause>& chain : explain(site_.scheduler(), run_key(key), no_notes).chains) {
    Root root{model_key(chain.back().run), chain.back().kind, key.text() + " " + sentence(chain), key};
    for (const Cause& cause : chain) {
      if (site_.world().status(cause.run) == Status::Waiting) root.waiter = model_key(cause.run);
    }
    roots.push_back(std::move(root));
  }
  return roots;
}

}  // namespace etl::simulation
