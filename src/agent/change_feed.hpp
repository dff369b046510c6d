#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <memory>

#include "agent/desk.hpp"

namespace etl {

// Tells clients when the store has changed. It looks only while someone waits, and once for all of them.
class ChangeFeed {
 public:
  using Tell = std::function<void(std::int64_t version)>;

  ChangeFeed(EventLoop& loop, Desk& desk);

  // Tells the version once it differs from `known`, or after a while in any case.
  void wait(std::int64_t known, Tell tell);

 private:
  struct Waiter {
    std::int64_t known;
    Millis until;
    Tell tell;
  };

  void look();
  void take(std::int64_t data_version);
  void look_again();

  Desk& desk_;
  Timer timer_;
  std::unique_ptr<Database> store_;
  std::list<Waiter> waiters_;
  std::int64_t data_version_ = 0;
  std::int64_t version_ = wall_clock();  // so that a restart is a change
  Millis looked_ = 0;
  bool looking_ = false;
};

}  // namespace etl
