#pragma once

#include <deque>
#include <functional>
#include <future>
#include <memory>

namespace etl::flow {

// Runs the task on one of the process's worker threads. A task must not wait for another.
void post_work(std::function<void()> task);
// Runs a waiting task on this thread, if there is one.
bool help_with_work();
std::size_t core_count();

// Tasks that run side by side, and whose results are taken in the order they were added. The thread that waits for one
// works too. Destroying it waits for those under way, so declare it after what they use.
template <typename Result>
class OrderedWork {
 public:
  OrderedWork() = default;
  OrderedWork(const OrderedWork&) = delete;
  OrderedWork& operator=(const OrderedWork&) = delete;
  ~OrderedWork() {
    for (const auto& result : results_) await(result);
  }

  template <typename Task>
  void add(Task task) {
    auto packaged = std::make_shared<std::packaged_task<Result()>>(std::move(task));
    results_.push_back(packaged->get_future());
    post_work([packaged] { (*packaged)(); });
  }
  bool empty() const { return results_.empty(); }
  // Enough to keep all cores busy.
  bool full() const { return results_.size() >= 3 * core_count(); }
  // Throws what the task threw.
  Result take() {
    std::future<Result> result = std::move(results_.front());
    results_.pop_front();
    await(result);
    return result.get();
  }

 private:
  static void await(const std::future<Result>& result) {
    while (result.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
      if (!help_with_work()) result.wait();
    }
  }

  std::deque<std::future<Result>> results_;
};

}  // namespace etl::flow
