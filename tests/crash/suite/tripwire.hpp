#pragma once

#include <string>
#include <vector>

#include "crash/shim/board.hpp"
#include "rig/live_site.hpp"

namespace etl::test {

// The `nth` time that a program passes a point, from 1.
struct Stop {
  std::string point;
  int nth = 1;

  std::string text() const { return point + " #" + std::to_string(nth); }
};

// The test's side of the shim, which it puts into every program that the site starts from now on.
class Tripwire {
 public:
  explicit Tripwire(LiveSite& site);
  Tripwire(const Tripwire&) = delete;
  Tripwire& operator=(const Tripwire&) = delete;
  ~Tripwire();

  // Only while no program runs.
  void reset(Sabotage sabotage);
  // Counts from now.
  void arm(const Stop& stop);
  // The process that stands at the stop, or 0.
  pid_t halted() const { return board_->halted; }
  void release() { board_->halted = 0; }

  // Every stop passed since it was armed.
  std::vector<Stop> trace() const;
  int refused_writes() const { return board_->refused_writes; }

 private:
  Board* board_ = nullptr;
};

}  // namespace etl::test
