#include "alerts/postmaster.hpp"

#include <algorithm>

#include "alerts/channels.hpp"
#include "alerts/message.hpp"
#include "api/daily_report.hpp"
#include "api/lineage_commands.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "daemon/log.hpp"
#include "home/lineage_settings.hpp"
#include "ipc/master_client.hpp"
#include "lineage/questions.hpp"
#include "store/schema.hpp"

namespace etl {
namespace {

constexpr Millis kBetweenLooks = kSecond;
constexpr Millis kLongestPause = kMinute;
constexpr int kFailuresWorthAnEvent = 3;
constexpr std::size_t kEventsInOneGo = 200;
constexpr int kMostAlertsInMessage = 5000;

// A report makes a message of its own, after whatever else waits.
Json next_alerts(const Reports& reports, const Destination& destination, const std::set<std::int64_t>& left_out) {
  Json alerts = Json::array();
  for (Query row = reports.store().query(
           "SELECT id, at, kind, job, date, message FROM outbox WHERE sent IS NULL AND user = ? AND channel = ? AND id "
           "NOT IN (SELECT value FROM json_each(?)) ORDER BY kind = 'report', id LIMIT ?",
           destination.user, destination.channel, dump_json(left_out), kMostAlertsInMessage);
       row.next() && (alerts.empty() || row.text(2) != "report");) {
    alerts.emplace_back(row.object())["at"] = reports.zone().format(row.integer(1));
  }
  return alerts;
}

}  // namespace

Postmaster::Postmaster(EventLoop& loop, const Home& home, const Settings& settings)
    : home_(home),
      settings_(settings),
      alerts_(*settings.alerts),
      workers_(loop, 3 * alerts_.users.size() + 2 + (settings.lineage->url.empty() ? 0 : 1)),
      timer_(loop, [this] { look(); }),
      daemons_(home, alerts_.down_after) {
  if (!alerts_.users.empty() || !settings.lineage->url.empty()) timer_.ring_within(0);
}

Reports Postmaster::open_reports() const {
  return {open_store_for_reading(home_.store_file()), Zone::named(settings_.timezone)};
}

bool Postmaster::tell_master(const char* request, const Json& arguments) const {
  try {
    MasterClient(home_).exchange(request_line(request, arguments), 10 * kSecond);
    return true;
  } catch (const MasterUnavailable&) {
    return false;
  }
}

void Postmaster::look() {
  workers_.run([this] {
    std::set<Destination> waiting;
    Millis pause = kBetweenLooks;
    std::vector<std::string> down;
    try {
      down = daemons_.look();
      waiting = read_waiting();
    } catch (const std::exception& error) {
      log_warning("cannot read the outbox: {}", error.what());
      reports_.reset();
      pause = 10 * kSecond;
    }
    return [this, waiting, down, pause] {
      for (const std::string& daemon : down) note_outage(daemon);
      for (const auto& [destination, route] : routes_) {
        if (!route.busy && !(route.outages.empty() && route.new_outages.empty())) start(destination);
      }
      for (const Destination& destination : waiting) start(destination);
      timer_.ring_within(pause);
    };
  });
}

std::set<Destination> Postmaster::read_waiting() {
  if (!reports_) reports_ = open_reports();
  queue_report_if_due(*reports_);
  std::set<Destination> waiting;
  for (Query row = reports_->store().query("SELECT DISTINCT user, channel FROM outbox WHERE sent IS NULL"); row.next();)
    waiting.insert({row.text(0), row.text(1)});
  return waiting;
}

void Postmaster::note_outage(const std::string& daemon) {
  const std::string message = fmt::format("{0} has been down for {1}; see LOG/{0}_<day>.log, and `etlctl doctor`",
                                          daemon, format_duration(alerts_.down_after));
  log_warning("{}", message);
  const Instant now = wall_clock();
  last_outage_ = std::max(now, last_outage_ + 1);
  for (const Destination& destination : alerts_.destinations("daemon_down", {})) {
    routes_[destination].new_outages.push_back({{"id", last_outage_},
                                                {"at", Zone::named(settings_.timezone).format(now)},
                                                {"kind", "daemon_down"},
                                                {"job", ""},
                                                {"date", nullptr},
                                                {"message", message}});
  }
}

void Postmaster::queue_report_if_due(const Reports& reports) {
  const Instant now = wall_clock();
  const Date today = reports.zone().day_of(now);
  if (alerts_.report_to.empty() || reported_ == today || now < reports.zone().at(today, {alerts_.report_minute}))
    return;
  if (!MasterClient(home_).connect()) return;
  // It takes up where the last one left off, however long ago that was.
  const Instant last = reports.store().number("SELECT max(at) FROM outbox WHERE kind = 'report'");
  const std::string text = daily_report(reports, last == 0 ? now - kDay : last, now);
  if (tell_master("alerts.report", {{"date", today}, {"until", now}, {"text", text}})) reported_ = today;
}

void Postmaster::start(const Destination& destination) {
  Route& route = routes_[destination];
  if (route.busy || route.not_before > steady_clock()) return;
  route.busy = true;
  for (Json& alert : std::exchange(route.new_outages, {})) route.outages.push_back(std::move(alert));
  workers_.run([this, destination, &route] {
    Millis pause = kLongestPause;
    try {
      pause = !route.outages.empty()                ? serve_outages(destination, route)
              : destination.channel == kOpenLineage ? serve_lineage(destination, route)
                                                    : serve(destination, route);
    } catch (const std::exception& error) {
      log_warning("cannot serve the alerts of {}: {}", destination.user, error.what());
    }
    return [&route, pause] {
      route.busy = false;
      route.not_before = steady_clock() + pause;
    };
  });
}

Millis Postmaster::serve(const Destination& destination, Route& route) const {
  const Reports reports = open_reports();
  const Json alerts = next_alerts(reports, destination, route.unrecorded);
  if (!alerts.empty()) {
    try {
      deliver(home_, alerts_, destination, compose_message(alerts, read_home_id(reports.store())));
    } catch (const Error& error) {
      return note_failure(destination, route, error.what());
    }
    log_info("sent {} to {} by {}", counted(std::ssize(alerts), "alert"), destination.user, destination.channel);
    route.failures = 0;
    for (const Json& alert : alerts) route.unrecorded.insert(alert["id"].get<std::int64_t>());
  }
  record_sent(route);
  return alerts.empty() || alerts[0]["kind"] == "report" ? 0 : alerts_.spacing;
}

// It does without the store, which may be why the master is down.
Millis Postmaster::serve_outages(const Destination& destination, Route& route) const {
  try {
    deliver(home_, alerts_, destination, compose_message(route.outages, "down"));
  } catch (const Error& error) {
    return note_failure(destination, route, error.what());
  }
  route.failures = 0;
  route.outages.clear();
  return 0;
}

// One event a request, in order. An attempt's end waits until its steps' mappings are derived.
Millis Postmaster::serve_lineage(const Destination& destination, Route& route) const {
  const Reports reports = open_reports();
  const Database& store = reports.store();
  for (const Json& entry : next_alerts(reports, destination, route.unrecorded)) {
    const std::int64_t attempt = parse_integer(entry["message"].get<std::string>()).value_or(0);
    const bool start = entry["kind"] == "run_started";
    if (!start &&
        store.number(
            "SELECT count(*) FROM attempts a JOIN lineage_pending p USING (job_id) WHERE a.id = ? AND p.at <= started",
            attempt) > 0)
      break;
    try {
      const Json event = lineage::openlineage_event(store, attempt, start, settings_.lineage->name_space);
      if (!event.is_null()) deliver_lineage(*settings_.lineage, alerts_, event);
    } catch (const Error& error) {
      return note_failure(destination, route, error.what());
    }
    route.failures = 0;
    route.unrecorded.insert(entry["id"].get<std::int64_t>());
    if (route.unrecorded.size() % kEventsInOneGo == 0) break;
  }
  record_sent(route);
  return 0;
}

void Postmaster::record_sent(Route& route) const {
  if (!route.unrecorded.empty() && tell_master("alerts.sent", {{"ids", route.unrecorded}})) route.unrecorded.clear();
}

Millis Postmaster::note_failure(const Destination& destination, Route& route, const std::string& problem) const {
  if (++route.failures == 1) log_warning("cannot alert {} by {}: {}", destination.user, destination.channel, problem);
  record_sent(route);
  tell_master("alerts.problem", {{"user", destination.user},
                                 {"channel", destination.channel},
                                 {"problem", problem},
                                 {"lasting", route.failures == kFailuresWorthAnEvent}});
  return std::min(kLongestPause, (kSecond / 4) << std::min(route.failures, 10));
}

}  // namespace etl
