#include <map>
#include "base/error.hpp"
#include "base/text.hpp"
#include "master/requests.hpp"
#include "master/run_limit.hpp"
#include "schedule/actions.hpp"

namespace etl {
namespace {

Json one_run(const Request& request, RunKey key, std::string_view action) {
  Json run = run_object(request.site.world(), key);
  run["action"] = action;
  return {{"runs", Json::array({run})}};
}

// A name without a dot is a whole system.
std::vector<JobId> named_jobs(const Request& request) {
  const Catalog& catalog = request.site.catalog();
  const std::string system = to_upper(request.text("job"));
  if (!catalog.definitions().systems.contains(system)) return {request.job()};
  std::vector<JobId> ids = catalog.in_order();
  std::erase_if(ids, [&](JobId id) { return catalog.job(id).system != system; });
  return ids;
}

Json change_holds(const Request& request, const std::optional<std::string>& reason) {
  Json names = Json::array();
  for (const JobId id : named_jobs(request)) {
    if (!reason && !request.site.world().states[id].hold_reason) continue;
    names.push_back(request.site.catalog().job(id).name);
    if (!request.flag("dry_run")) set_hold(request.site.book(), id, reason);
  }
  return {{"jobs", names}};
}

}  // namespace

Json request_skip(const Request& request) {
  const JobId id = request.job();
  const auto [first, last] = request.dates();
  // Trying it on a copy shows exactly how far it spreads.
  RunBook trial(request.site.world(), request.site.book().archive());
  std::map<RunKey, Status> changed;
  for (Date date = first; date <= last; ++date) {
    skip_dates(trial, id, date, date, "");
    for (const auto& [key, run] : trial.take_decisions().runs) changed[key] = run.status;
    check_run_count(changed.size());
  }
  Json runs = Json::array();
  for (const auto& [key, status] : changed) {
    if (status != Status::Skipped) continue;
    request.reach(key.job);
    runs.emplace_back(run_object(trial.world(), key))["action"] = "skip";
  }
  if (!request.flag("dry_run")) skip_dates(request.site.book(), id, first, last, request.attribution("skipped"));
  return {{"runs", runs}};
}

Json request_mark(const Request& request) {
  const std::string status = request.text("status");
  if (status != "done" && status != "failed")
    throw UsageError(fmt::format("a run can be marked done or failed, not {}", status));
  const RunKey key = request.run();
  mark_run(request.site.book(), key, status == "done" ? Status::Done : Status::Failed,
           request.attribution("marked " + status));
  return one_run(request, key, "mark " + status);
}

Json request_kill(const Request& request) {
  const World& world = request.site.world();
  const JobId id = request.job();
  const std::optional<Date> running = world.states[id].running;
  if (!running && !request.arguments.contains("date")) fail("{} is not running", world.job(id).name);
  const RunKey key{id, request.arguments.contains("date") ? request.date() : *running};
  const Run* run = world.run(key);
  if (running == key.date) {
    request.attempts->kill(key, request.attribution("killed"));
  } else if (run != nullptr && run->status == Status::Waiting && run->not_before != 0) {
    mark_run(request.site.book(), key, Status::Failed, request.attribution("killed before its retry"));
  } else {
    fail("{} is not running; `etlctl hold` or `skip` keeps it from starting", world.label(key));
  }
  return one_run(request, key, "kill");
}

Json request_hold(const Request& request) { return change_holds(request, request.attribution("held")); }
Json request_release(const Request& request) { return change_holds(request, std::nullopt); }

}  // namespace etl
