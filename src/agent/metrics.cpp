#include "agent/pages.hpp"
#include "base/json.hpp"
#include "ipc/instance_lock.hpp"
#include "version.hpp"

namespace etl {
namespace {

// Label values are names of systems and words of our own, so they need no escaping.
class Exposition {
 public:
  explicit Exposition(const Database& store) : store_(store) {}

  void family(std::string_view name, std::string_view help, std::string_view type = "gauge") {
    name_ = fmt::format("etlauto_{}", name);
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help, type);
  }
  void sample(std::int64_t value, const std::string& labels = "") {
    text += fmt::format("{}{} {}\n", name_, labels.empty() ? "" : "{" + labels + "}", value);
  }
  // Each row is a value and a system.
  void by_system(const std::string& sql, const std::string& more_labels = "") {
    for (Query row = store_.query(sql); row.next();)
      sample(row.integer(0), fmt::format("system=\"{}\"{}", row.text(1), more_labels));
  }

  std::string text;

 private:
  const Database& store_;
  std::string name_;
};

void describe_systems(Exposition& page, const Reports& reports) {
  // Every system has a sample, also when it is 0.
  const auto counts = [&](const std::string& rows) {
    return fmt::format(
        "SELECT coalesce(c.n, 0), s.name FROM definitions s LEFT JOIN (SELECT count(*) AS n, j.system FROM {} GROUP BY "
        "j.system) c ON c.system = s.name WHERE s.kind = 'system' AND s.retired IS NULL AND {} ORDER BY s.name",
        rows, reports.visible("s.name"));
  };
  const std::string unfinished =
      "runs r INDEXED BY runs_unfinished CROSS JOIN jobs j ON j.id = r.job_id WHERE r.status IN ('waiting', 'running', "
      "'failed')";
  const std::string defined = "definitions d JOIN jobs j ON j.name = d.name WHERE d.kind = 'job' AND d.retired IS NULL";
  page.family("jobs", "Jobs that are defined.");
  page.by_system(counts(defined));
  page.family("jobs_held", "Jobs that an operator holds.");
  page.by_system(counts(defined + " AND j.hold_reason IS NOT NULL"));
  page.family("runs", "Unfinished runs.");
  for (const char* status : {"waiting", "running", "failed"})
    page.by_system(counts(fmt::format("{} AND r.status = '{}'", unfinished, status)),
                   fmt::format(",status=\"{}\"", status));
  page.family("oldest_unfinished_date_seconds",
              "The oldest business date with an unfinished run, as its midnight in UTC.");
  page.by_system(fmt::format("SELECT unixepoch(min(r.date)), j.system FROM {} AND {} GROUP BY j.system", unfinished,
                             reports.visible("j.system")));
  page.family("deliveries_set_aside", "Deliveries that lie in a fail folder.");
  page.sample(reports.store().number(
      "SELECT count(*) FROM deliveries WHERE set_aside IS NOT NULL AND NOT cleaned AND " + reports.visible("system")));
  page.family("events_open", "Events that nobody has acknowledged.");
  for (const char* severity : {"warning", "error"}) {
    page.sample(
        reports.store().number("SELECT count(*) FROM events e LEFT JOIN jobs j ON j.id = e.job_id WHERE e.severity "
                               "!= 'info' AND e.acknowledged IS NULL AND e.severity = ? AND " +
                                   reports.visible("j.system"),
                               severity),
        fmt::format("severity=\"{}\"", severity));
  }
}

}  // namespace

HttpResponse health(const Desk& desk) {
  Json down = Json::array();
  for (const char* name : kDaemons) {
    if (!InstanceLock::ready_holder(desk.home, name)) down.push_back(name);
  }
  try {
    desk.open_store();
  } catch (const StoreError&) {
    down.push_back("store");
  }
  return {.status = down.empty() ? 200 : 503, .body = dump_json({{"ok", down.empty()}, {"down", down}}) + "\n"};
}

HttpResponse metrics(const Desk& desk, Gateway& gateway, const std::map<std::string, int>& connections) {
  const Database& store = gateway.reports().store();
  Exposition page(store);
  page.family("build_info", "The version that runs.");
  page.sample(1, "version=\"" ETL_VERSION "\"");
  page.family("daemon_up", "Whether the daemon is ready.");
  for (const char* name : kDaemons)
    page.sample(InstanceLock::ready_holder(desk.home, name) ? 1 : 0, fmt::format("daemon=\"{}\"", name));
  page.family("slots", "Attempts that may run at once.");
  page.sample(desk.settings.slots);
  describe_systems(page, gateway.reports());
  page.family("alerts_unsent", "Alerts that wait in the outbox.");
  page.sample(store.number("SELECT count(*) FROM outbox WHERE sent IS NULL"));
  page.family("alerts_oldest_unsent_seconds", "How long the oldest of them has waited.");
  page.sample(store.number("SELECT (? - min(at)) / 1000 FROM outbox WHERE sent IS NULL", wall_clock()));
  page.family("disk_free_bytes", "Space left on the file system of the delivery folders.");
  page.sample(static_cast<std::int64_t>(fs::space(desk.home.area(Area::Receive)).available));
  page.family("agent_connections", "Open connections.");
  for (const auto& [port, count] : connections) page.sample(count, fmt::format("port=\"{}\"", port));
  page.family("agent_requests_total", "Requests on both ports.", "counter");
  page.sample(desk.requests);
  page.family("agent_denials_total", "Requests refused for want of a token, a password or a role.", "counter");
  page.sample(desk.denials);
  return {.type = "text/plain; version=0.0.4; charset=utf-8", .body = std::move(page.text)};
}

}  // namespace etl
