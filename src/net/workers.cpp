#include "net/workers.hpp"

#include <malloc.h>

#include <thread>

#include "daemon/log.hpp"

namespace etl {

void Workers::run(Work work) {
  const std::lock_guard lock(mutex_);
  queue_.push_back(std::move(work));
  if (queue_.size() > idle_ && threads_ < most_threads_) {
    std::thread([this] { serve(); }).detach();
    ++threads_;
  }
  work_waits_.notify_one();
}

void Workers::serve() {
  constexpr std::chrono::seconds kLongestIdle{5};
  std::unique_lock lock(mutex_);
  for (;;) {
    ++idle_;
    const bool has_work = work_waits_.wait_for(lock, kLongestIdle, [this] { return !queue_.empty(); });
    --idle_;
    if (!has_work) break;
    Work work = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    perform(std::move(work));
    lock.lock();
  }
  --threads_;
  lock.unlock();
  ::malloc_trim(0);
}

void Workers::perform(Work work) {
  EventLoop::Handler next;
  try {
    next = work();
  } catch (const std::exception& error) {
    log_warning("{}", error.what());
  }
  // The work goes back too: it may hold the last reference to a connection, which only the loop may destroy.
  loop_.post([work = std::move(work), next = std::move(next)] {
    if (next) next();
  });
}

}  // namespace etl
