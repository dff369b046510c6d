#include "master/requests.hpp"

#include "api/job_files.hpp"
#include "base/error.hpp"
#include "master/console_views.hpp"
#include "master/intake_requests.hpp"
#include "master/lineage_records.hpp"

namespace etl {

JobId Request::job() const {
  constexpr std::size_t kLongestName = 200;
  const std::string name = text("job").substr(0, kLongestName);
  try {
    return site.catalog().id(name);
  } catch (const Error& error) {
    // The nearest name may be another system's.
    throw NotFound(caller.limited() ? "there is no job " + name : error.what());
  }
}

Date Request::date(const char* name) const {
  if (!arguments.contains(name)) throw UsageError(fmt::format("--{} is required", name));
  const Date value = arguments[name];
  if (value < kEarliestDate || value > kLatestDate) {
    throw UsageError(fmt::format("a business date lies between {} and {}", kEarliestDate.iso(), kLatestDate.iso()));
  }
  return value;
}

std::pair<Date, Date> Request::dates() const {
  constexpr int kLongestRange = 3660;
  const bool ranged = arguments.contains("from");
  if (ranged && arguments.contains("date")) throw UsageError("give --date or --from, not both");
  const Date first = date(ranged ? "from" : "date");
  const Date last = ranged || arguments.contains("to") ? date("to") : first;
  if (last < first) throw UsageError(fmt::format("the range ends on {}, before it starts", last.iso()));
  if (last - first > kLongestRange) throw UsageError(fmt::format("a range has at most {} days", kLongestRange));
  return {first, last};
}

std::string Request::attribution(std::string_view verb) const {
  return fmt::format("{} by {}{}{}", verb, actor, text("reason").empty() ? "" : ": ", text("reason"));
}

Json run_object(const World& world, RunKey key) {
  Json object;
  object["system"] = world.job(key.job).system;
  object["job"] = world.job(key.job).short_name();
  object["date"] = key.date;
  return object;
}

namespace {

Json apply_within_scope(const Request& request) {
  check_job_file_scope(request.caller, request.arguments.at("files"));
  return apply_jobs(request);
}

Json view_arriving(const Request& request) {
  Json shown = Json::array();
  for (const Json& delivery : request.desk.waiting()) {
    const auto job = request.site.catalog().job_of_source(delivery["source"]);
    if (job ? request.sees(*job) : !request.caller.limited()) shown.push_back(delivery);
  }
  return shown;
}

std::map<std::string, RequestHandler> make_handlers() {
  std::map<std::string, RequestHandler> handlers{
      {"apply", apply_within_scope},
      // It comes here only to be audited.
      {"script put", [](const Request&) { return Json(); }},
      {"run", request_run},
      {"rerun", request_rerun},
      {"backfill", request_backfill},
      {"skip", request_skip},
      {"mark", request_mark},
      {"kill", request_kill},
      {"hold", request_hold},
      {"release", request_release},
      {"accept", [](const Request& request) { return request.desk.accept(request.arguments, request.caller); }},
      {"why", view_why},
      {"graph", view_graph},
      {"forecast", view_forecast},
      {"arriving", view_arriving},

      {"master.ping", [](const Request&) { return Json(); }},
      {"intake.sources", [](const Request& request) { return request.desk.describe_sources(request.arguments); }},
      {"intake.admit", [](const Request& request) { return request.desk.admit(request.arguments); }},
      {"intake.report", [](const Request& request) { return request.desk.report(request.arguments); }},
      {"import.site", carry_over_site},
      {"lineage.record", record_derived},
      {"clean.folders", release_folders},
      {"clean.history", remove_history},
      {"clean.ledger", confirm_ledger_cleaned}};
  handlers.merge(account_handlers());
  handlers.merge(console_handlers());
  handlers.merge(alert_handlers());
  handlers.merge(intake_handlers());
  return handlers;
}

}  // namespace

const std::map<std::string, RequestHandler>& request_handlers() {
  static const std::map<std::string, RequestHandler> kHandlers = make_handlers();
  return kHandlers;
}

}  // namespace etl
