#include <algorithm>

#include "base/error.hpp"
#include "master/requests.hpp"
#include "master/run_limit.hpp"
#include "schedule/links.hpp"
#include "schedule/plan.hpp"

namespace etl {
namespace {

RunOptions options_of(const Request& request) {
  RunOptions options{.forced = request.flag("force")};
  for (const std::string& assignment : request.arguments.value("param", std::vector<std::string>{})) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos) throw UsageError(fmt::format("--param takes NAME=VALUE, not \"{}\"", assignment));
    check_parameter_name(assignment.substr(0, equals));
    options.params[assignment.substr(0, equals)] = assignment.substr(equals + 1);
  }
  return options;
}

// A run that waits holds its job's later dates, so the operator should know beforehand.
void note_missing_upstreams(const World& world, Plan& plan) {
  constexpr std::size_t kMostNotes = 10;
  std::set<RunKey> planned;
  for (const Plan::Item& item : plan.items) planned.insert(item.key);
  for (const RunKey key : planned) {
    for (const Edge& edge : world.node(key.job).upstreams) {
      const auto unmet = edge.link->holds ? first_unmet(world, edge, {.date = key.date, .again = true}) : std::nullopt;
      if (!unmet || edge.link->one_of_several || plan.notes.size() >= kMostNotes) continue;
      const RunKey upstream{edge.upstream, *unmet};
      const Status status = world.status(upstream);
      if (!planned.contains(upstream) && (status == Status::Absent || status == Status::Failed)) {
        plan.notes.push_back(fmt::format("{} will wait for {}, which {}", world.label(key), world.label(upstream),
                                         status == Status::Absent ? "has no run" : "failed"));
      }
    }
  }
}

Json plan_and_run(const Request& request, const std::vector<RunKey>& runs, const RunOptions& options,
                  const std::vector<std::string>& notes = {}) {
  const World& world = request.site.world();
  check_run_count(runs.size());
  Plan plan = plan_runs(request.site.book(), runs, {.force = options.forced, .resume = request.flag("resume")});
  for (const Plan::Item& item : plan.items) request.reach(item.key.job);
  if (!options.forced) note_missing_upstreams(world, plan);
  plan.notes.insert(plan.notes.end(), notes.begin(), notes.end());
  Json items = Json::array();
  for (const Plan::Item& item : plan.items)
    items.emplace_back(run_object(world, item.key))["action"] = action_name(item.action);
  if (!request.flag("dry_run")) carry_out(request.site.book(), plan, options);
  return {{"runs", std::move(items)}, {"notes", plan.notes}};
}

}  // namespace

Json request_run(const Request& request) { return plan_and_run(request, {request.run()}, options_of(request)); }

Json request_rerun(const Request& request) {
  const World& world = request.site.world();
  const bool filtered = request.flag("failed") || request.flag("stale");
  if (!filtered && request.text("job").empty())
    throw UsageError("name a job, or choose among all with --failed or --stale");
  const auto [first, last] = request.dates();
  std::vector<RunKey> runs;
  for (const JobId id : request.text("job").empty() ? world.catalog->in_order() : std::vector{request.job()}) {
    if (!request.sees(id)) continue;
    for (RunKey key{id, first}; key.date <= last; ++key.date) {
      const Status status = world.status(key);
      if (status != Status::Absent && (status != Status::Skipped || first == last)) runs.push_back(key);
    }
  }
  if (runs.empty() && !filtered)
    fail("{} has no run for that date; `etlctl run` or `backfill` asks for one", world.job(request.job()).name);
  if (request.flag("downstream")) runs = with_downstream(world, std::move(runs));
  std::erase_if(runs, [&](RunKey key) {
    const bool failed = request.flag("failed") && world.status(key) == Status::Failed;
    const bool stale =
        request.flag("stale") && world.status(key) == Status::Done && world.states[key.job].stale.contains(key.date);
    return filtered && !failed && !stale;
  });
  return plan_and_run(request, runs, options_of(request));
}

Json request_backfill(const Request& request) {
  constexpr int kDefaultCap = 2;
  const World& world = request.site.world();
  const JobId id = request.job();
  const auto [first, last] = request.dates();
  RunOptions options = options_of(request);
  options.backfill = request.site.store->number("SELECT max(id) FROM audit") + 1;
  const std::int64_t cap = request.arguments.value("cap", std::int64_t{kDefaultCap});
  if (cap < 1) throw UsageError("--cap must be at least 1");
  options.backfill_cap = static_cast<int>(std::min<std::int64_t>(cap, request.site.settings.slots));

  std::vector<RunKey> runs;
  std::vector<Date> undelivered;
  for (RunKey key{id, first}; key.date <= last; ++key.date) {
    const Status status = world.status(key);
    const bool finished = status == Status::Done || status == Status::Skipped;
    if (status == Status::Absent ? !world.due(key) : status != Status::Failed && !(finished && request.flag("all")))
      continue;
    const bool lacks_files = world.job(id).needs_delivery() && (status == Status::Absent || status == Status::Skipped);
    lacks_files ? undelivered.push_back(key.date) : runs.push_back(key);
  }
  std::vector<std::string> notes;
  if (!undelivered.empty()) {
    notes.push_back(
        fmt::format("{} of the dates, from {} to {}, are left out for want of a delivery; send and accept those",
                    undelivered.size(), undelivered.front().iso(), undelivered.back().iso()));
  }
  return plan_and_run(request, request.flag("downstream") ? with_downstream(world, runs) : runs, options, notes);
}

}  // namespace etl
