#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "home/home.hpp"

namespace etl {

// Notices a daemon that stays down, or that keeps dying as soon as it is started.
class DaemonWatch {
 public:
  DaemonWatch(const Home& home, Millis patience) : home_(home), patience_(patience) {}

  // To be called every second or so. Returns the daemons that have now been down for too long, once for each outage.
  std::vector<std::string> look();

 private:
  struct Seen {
    std::optional<int> process;
    Millis last_up = steady_clock();
    bool reported = false;
  };

  const Home& home_;
  Millis patience_;
  std::map<std::string, Seen> seen_;
};

}  // namespace etl
