#include "api/console_commands.hpp"

#include "api/gateway.hpp"
#include "base/json.hpp"
#include "ipc/instance_lock.hpp"

namespace etl {
namespace {

// It needs no master, so it can tell that the master is down.
Json console_health(Gateway& gateway, const Json& /*arguments*/) {
  const Reports& reports = gateway.reports();
  // The console shows "99+", so counting stops there.
  const auto count = [&](const char* table, const char* condition) {
    return reports.store().number(fmt::format(
        "SELECT count(*) FROM (SELECT 1 FROM {} LEFT JOIN jobs j ON j.id = job_id WHERE {} AND {} LIMIT 100)", table,
        condition, reports.visible("j.system")));
  };
  Json health{
      {"now", reports.zone().format(wall_clock())},
      {"open_events", count("events", "severity != 'info' AND acknowledged IS NULL")},
      {"set_aside", count("deliveries", "set_aside IS NOT NULL AND received > 1000 * unixepoch('now', '-1 day')")}};
  for (const char* daemon : kDaemons) health["daemons"][daemon] = InstanceLock::is_held(gateway.home(), daemon);
  return health;
}

}  // namespace

PageWanted::PageWanted(const Json& arguments)
    : offset(arguments.value("offset", std::int64_t{0})), limit(arguments.value("limit", std::int64_t{100})) {
  constexpr std::int64_t kLongestPage = 500;
  if (offset < 0 || limit < 1 || limit > kLongestPage)
    throw UsageError(fmt::format("offset is 0 or more, and limit from 1 to {}", kLongestPage));
}

std::vector<OperatorCommand> console_commands() {
  using Kind = ArgumentKind;
  const Argument date{"date", Kind::Date, "The business date (default: the one being worked on)"};
  const Argument job{"job", Kind::Text, "The job, as SYS.JOB", true};
  const Argument run_date{"date", Kind::Date, "The business date", true};
  const Argument attempt{"attempt", Kind::Integer, "The attempt", true};
  const Argument filter{"filter", Kind::Text, "Only names that contain this"};
  const Argument state{"state", Kind::Text, "Only jobs in this state on the date"};
  const Argument offset{"offset", Kind::Integer, "The first row, from 0"};
  const Argument first_byte{"offset", Kind::Integer, "The byte to go on from"};
  const Argument limit{"limit", Kind::Integer, "At most this many rows (default 100, at most 500)"};
  const Argument kind{"kind", Kind::Text, "job, system or calendar", true};
  const Argument name{"name", Kind::Text, "Its name; a job's as SYS.JOB", true};

  const auto view = [](CommandSpec spec, CommandHandler from_store = nullptr) {
    const Place place = from_store ? Place::Store : Place::RunningMaster;
    return OperatorCommand{std::move(spec), Role::Viewer, place, Scope::BySystem, std::move(from_store), true};
  };
  return {
      view({"console health", "Tell which daemons run, and how much awaits an operator", {}}, console_health),
      view({"console overview", "Sum up a date: counts, predicted finish, deadlines and obstacles", {date}}),
      view({"console grid",
            "Give a page of jobs by dates",
            {date,
             {"to", Kind::Date, "The last column (default: the date)"},
             {"days", Kind::Integer, "The number of columns (default 31, at most 92)"},
             {"toggled", Kind::List, "Systems to fold, or in a large site to unfold"},
             filter,
             state,
             offset,
             limit}}),
      view({"console graph",
            "Give a job's neighbourhood, with states",
            {{"job", Kind::Text, "The job in the middle (default: the one in most trouble)"},
             date,
             {"expand", Kind::List, "<SYS.JOB adds more of its upstream jobs, >SYS.JOB of its dependants"}}}),
      view({"console timeline",
            "Give a page of a date's runs, with actual and predicted times",
            {date, {"critical", Kind::Flag, "Only the critical path"}, filter, state, offset, limit}}),
      view({"console run", "Give a run's state, reasons and links", {job, date}}),
      view({"console rejects",
            "Give a page of a step's rejected records",
            {job, run_date, attempt, {"step", Kind::Integer, "The step's number", true}, first_byte}},
           console_rejects),
      view({"console find",
            "Find the next line of a log that has a text, in a stretch of 64 MiB",
            {job,
             run_date,
             attempt,
             {"text", Kind::Text, "The text, in any letter case (default: words such as error)"},
             first_byte,
             {"skip_line", Kind::Flag, "Pass over the line at the offset"}}},
           console_find),
      view({"console names", "Give a page of the definitions' names", {kind, filter, offset, limit}}, console_names),
      view({"console definition",
            "Give a definition's text and history",
            {kind, name, {"version", Kind::Integer, "As it was at this version"}}},
           console_definition),
      {{"console edit",
        "Add, change or remove one definition",
        {kind,
         name,
         {"base_version", Kind::Integer, "The version that was read, or 0 for a new one; refused if outdated", true},
         {"definition", Kind::Document, "The new definition: an object, or its text"},
         {"attachments", Kind::Document, "The texts of the files that a job's steps name, by name"},
         {"remove", Kind::Flag, "Remove it"},
         {"reason", Kind::Text, "Why, kept with the version and in the audit trail"},
         {"dry_run", Kind::Flag, "Check it, and change nothing"}}},
       Role::Admin,
       Place::Master,
       Scope::BySystem,
       check_and_edit,
       true}};
}

}  // namespace etl
