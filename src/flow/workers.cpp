#include "flow/workers.hpp"

#include <sched.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace etl::flow {
namespace {

class WorkQueue {
 public:
  // The thread that posts makes up the last core.
  WorkQueue() {
    for (std::size_t i = 1; i < core_count(); ++i) std::thread([this] { serve(); }).detach();
  }

  void post(std::function<void()> task) {
    {
      const std::lock_guard lock(mutex_);
      tasks_.push_back(std::move(task));
    }
    posted_.notify_one();
  }

  bool run_one(bool wait) {
    std::unique_lock lock(mutex_);
    if (wait) posted_.wait(lock, [&] { return !tasks_.empty(); });
    if (tasks_.empty()) return false;
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
    return true;
  }

 private:
  [[noreturn]] void serve() {
    while (true) run_one(true);
  }

  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> tasks_;
};

// Never destroyed, as its threads outlive main.
WorkQueue& work_queue() {
  static auto* const only = new WorkQueue;
  return *only;
}

}  // namespace

void post_work(std::function<void()> task) { work_queue().post(std::move(task)); }
bool help_with_work() { return work_queue().run_one(false); }

std::size_t core_count() {
  // More would only wait for the one thread that pushes the rows.
  static constexpr int kMostCores = 8;
  static const std::size_t count = [] {
    cpu_set_t allowed;
    return ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? std::min(CPU_COUNT(&allowed), kMostCores) : 1;
  }();
  return count;
}

}  // namespace etl::flow
