#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

#include "daemon/event_loop.hpp"

namespace etl {

// Threads for blocking work, which come with the work and go when it stops. They are never joined, so this must last as
// long as the process.
class Workers {
 public:
  // Runs on a worker, and returns what the loop is to do next. If it throws, that is logged and nothing follows.
  using Work = std::function<EventLoop::Handler()>;

  Workers(EventLoop& loop, std::size_t most_threads) : loop_(loop), most_threads_(most_threads) {}

  void run(Work work);

 private:
  void serve();
  void perform(Work work);

  EventLoop& loop_;
  const std::size_t most_threads_;
  std::mutex mutex_;
  std::condition_variable work_waits_;
  std::deque<Work> queue_;
  std::size_t threads_ = 0;
  std::size_t idle_ = 0;
};

}  // namespace etl
