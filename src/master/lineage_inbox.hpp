#pragma once

#include "base/json_fwd.hpp"
#include "daemon/event_loop.hpp"
#include "master/site.hpp"

namespace etl {

// Takes the facts that steps report. Those that differ from the step's last wait in the store for etllineage, which
// parses them in a process of its own and hands back the mapping.
class LineageInbox {
 public:
  LineageInbox(Site& site, EventLoop& loop);

  void started(std::int64_t attempt, RunKey key);
  // Removes the facts from the steps' reports.
  void ended(std::int64_t attempt, RunKey key, Json& steps);

 private:
  void take(std::int64_t attempt, RunKey key, const Json& step);
  void queue_event(const char* kind, std::int64_t attempt, RunKey key);
  void start_deriving();

  Site& site_;
  Timer timer_;
};

}  // namespace etl
