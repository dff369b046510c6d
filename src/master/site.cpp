#include "master/site.hpp"

#include <algorithm>
#include <array>

#include "api/caller.hpp"
#include "base/json.hpp"
#include "daemon/log.hpp"
#include "home/alert_settings.hpp"
#include "store/definition_table.hpp"
#include "store/schema.hpp"

namespace etl {
namespace {

World restore_world(const Database& store, const Settings& settings, JobIds& ids) {
  World world{.states = read_job_states(store, ids), .zone = Zone::named(settings.timezone), .now = wall_clock()};
  Definitions definitions;
  read_definitions(store, std::nullopt, [&](const Definition& each) { definitions.add(each, settings); });
  world.catalog = std::make_shared<Catalog>(std::move(definitions), settings,
                                            [&](const std::string& name) { return ids.at(name); });
  return world;
}

std::string_view severity_of(std::string_view kind) {
  constexpr std::array<std::string_view, 5> kRoutine{"accepted", "waiting", "retry", "applied", "precheck_passed"};
  constexpr std::array<std::string_view, 5> kUrgent{"failed", "corrupt", "deadline_missed", "move_failed",
                                                    "precheck_failed"};
  return std::ranges::count(kRoutine, kind) > 0 ? "info" : std::ranges::count(kUrgent, kind) > 0 ? "error" : "warning";
}

}  // namespace

Site::Site(Home home_folder, Settings home_settings)
    : home(std::move(home_folder)),
      settings(std::move(home_settings)),
      store(open_store_for_writing(home.store_file())),
      home_id(read_home_id(*store)),
      archive_(*store),
      scheduler(std::make_unique<Scheduler>(restore_world(*store, settings, job_ids), settings.slots, archive_)) {}

void Site::record_event(std::string_view kind, std::optional<JobId> job, std::optional<Date> date,
                        const std::string& message) {
  const std::string_view severity = severity_of(kind);
  store->write("INSERT INTO events (at, kind, severity, job_id, date, message) VALUES (?, ?, ?, ?, ?, ?)", world().now,
               kind, severity, job, date, message);
  write_log(severity == "info" ? LogLevel::Info : LogLevel::Warning, fmt::format("{}: {}", kind, message));
  announce(kind, job, date, message);
}

void Site::record_audit(const Caller& caller, std::string_view command, const Json& arguments,
                        std::string_view system) {
  store->write("INSERT INTO audit (at, actor, command, arguments, via, system) VALUES (?, ?, ?, ?, ?, ?)", world().now,
               caller.name, command, dump_json(arguments), caller.via, system);
}

void Site::announce(std::string_view kind, std::optional<JobId> job, std::optional<Date> date,
                    const std::string& message) {
  if (settings.alerts->rules.empty()) return;
  const std::string name = job && catalog().has(*job) ? catalog().job(*job).name : "";
  enqueue(settings.alerts->destinations(kind, name), kind, name, date, message);
}

void Site::enqueue(const std::set<Destination>& destinations, std::string_view kind, std::string_view job,
                   std::optional<Date> date, const std::string& message) {
  for (const Destination& each : destinations) {
    store->write("INSERT INTO outbox (at, user, channel, kind, job, date, message) VALUES (?, ?, ?, ?, ?, ?, ?)",
                 world().now, each.user, each.channel, kind, job, date, message);
  }
}

void Site::record(const Decisions& decisions) {
  for (const JobId id : decisions.jobs) write_job_state(*store, id, world().states[id]);
  for (const auto& [key, run] : decisions.runs) write_run(*store, key.job, run, world().now);
  for (const Notice& notice : decisions.notices)
    record_event(notice.kind, notice.run.job, notice.run.date, notice.message);
  if (settings.alerts->rules.empty()) return;
  for (const auto& [key, run] : decisions.runs) {
    if (run.status == Status::Done) announce("done", key.job, key.date, world().label(key) + " is done");
  }
}

}  // namespace etl
