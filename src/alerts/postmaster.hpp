#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>

#include "alerts/daemon_watch.hpp"
#include "api/reports.hpp"
#include "base/json.hpp"
#include "home/alert_settings.hpp"
#include "home/settings.hpp"
#include "net/workers.hpp"

namespace etl {

// Empties the outbox, and asks for the daily report. An alert counts as sent only after its receiver has taken it, so a
// crash can repeat one but not lose it. Each destination goes at its own pace, and none waits for another.
class Postmaster {
 public:
  Postmaster(EventLoop& loop, const Home& home, const Settings& settings);

 private:
  // While it is busy, it belongs to a worker.
  struct Route {
    bool busy = false;
    Millis not_before = 0;
    int failures = 0;
    std::set<std::int64_t> unrecorded;  // sent, while the master was not there to be told
    Json outages = Json::array();       // not in the outbox, which only a living master can write
    Json new_outages;                   // belongs to the loop, also while the route is busy
  };

  void look();
  std::set<Destination> read_waiting();
  void note_outage(const std::string& daemon);
  void queue_report_if_due(const Reports& reports);
  void start(const Destination& destination);
  // These return how long to leave the destination alone.
  Millis serve(const Destination& destination, Route& route) const;
  Millis serve_outages(const Destination& destination, Route& route) const;
  Millis note_failure(const Destination& destination, Route& route, const std::string& problem) const;
  Millis serve_lineage(const Destination& destination, Route& route) const;
  void record_sent(Route& route) const;
  bool tell_master(const char* request, const Json& arguments) const;
  Reports open_reports() const;

  const Home& home_;
  const Settings& settings_;
  const AlertSettings& alerts_;
  Workers workers_;
  Timer timer_;
  std::optional<Reports> reports_;
  std::optional<Date> reported_;
  std::map<Destination, Route> routes_;
  DaemonWatch daemons_;
  std::int64_t last_outage_ = 0;  // its alert's id: a time, and so unlike any in the outbox
};

}  // namespace etl
