#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>

#include "api/reports.hpp"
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
  };

  void look();
  std::set<Destination> read_waiting();
  void queue_report_if_due(const Reports& reports);
  void start(const Destination& destination);
  // These return how long to leave the destination alone.
  Millis serve(const Destination& destination, Route& route) const;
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
};

}  // namespace etl
