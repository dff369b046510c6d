// The outbox's bookkeeping. The master fills it (Site::announce); etlagent sends, and reports here.

#include "home/alert_settings.hpp"
#include "master/requests.hpp"

namespace etl {
namespace {

constexpr Millis kSentAlertsKept = 30 * kDay;

// {ids}
Json note_sent(const Request& request) {
  Database& store = *request.site.store;
  const Instant now = request.site.world().now;
  store.write("UPDATE outbox SET sent = ?, problem = NULL WHERE id IN (SELECT value FROM json_each(?))", now,
              dump_json(request.arguments.at("ids")));
  store.write("DELETE FROM outbox WHERE sent < ?", now - kSentAlertsKept);
  return nullptr;
}

// {user, channel, problem, lasting}
Json note_problem(const Request& request) {
  const std::string user = request.text("user");
  const std::string channel = request.text("channel");
  request.site.store->write(
      "UPDATE outbox SET problem = ?3 WHERE sent IS NULL AND user = ?1 AND channel = ?2 AND problem IS NOT ?3", user,
      channel, request.text("problem"));
  if (request.flag("lasting")) {
    request.site.record_event("alert_failed", {}, {},
                              fmt::format("{} cannot be alerted by {}: {}", user, channel, request.text("problem")));
  }
  return nullptr;
}

// {date, until, text}. A day's report is queued once, however often the agent restarts.
Json queue_report(const Request& request) {
  Site& site = request.site;
  const Date day = request.date();
  const Instant until = request.arguments.at("until");
  const std::string text = request.arguments.at("text");
  if (site.store->number("SELECT count(*) FROM outbox WHERE kind = 'report' AND date = ?", day) > 0) return nullptr;
  site.enqueue(site.settings.alerts->report_to, "report", "", day, text);
  site.store->write("UPDATE outbox SET at = ? WHERE kind = 'report' AND date = ?", until, day);
  return nullptr;
}

std::set<Destination> ways_to(const Request& request) {
  const std::string name = request.text("user");
  const auto& users = request.site.settings.alerts->users;
  const auto user = users.find(name);
  if (user == users.end())
    throw NotFound(fmt::format("etlmaster knows no alert user {}; it reads etc/etl.json when it starts", name));
  return user->second.destinations(name);
}

Json queue_test(const Request& request) {
  const std::set<Destination> ways = ways_to(request);
  request.site.enqueue(ways, "test", "", {}, request.attribution("a test, sent"));
  return {{"queued", ways.size()}};
}

Json drop_unsent(const Request& request) {
  Database& store = *request.site.store;
  const std::int64_t count =
      store.number("SELECT count(*) FROM outbox WHERE sent IS NULL AND user = ?", request.text("user"));
  store.write("UPDATE outbox SET sent = ?, problem = ? WHERE sent IS NULL AND user = ?", request.site.world().now,
              request.attribution("dropped"), request.text("user"));
  return {{"dropped", count}};
}

}  // namespace

std::map<std::string, RequestHandler> alert_handlers() {
  return {{"alerts test", queue_test},
          {"alerts drop", drop_unsent},
          {"alerts.sent", note_sent},
          {"alerts.problem", note_problem},
          {"alerts.report", queue_report}};
}

}  // namespace etl
