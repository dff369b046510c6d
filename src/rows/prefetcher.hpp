#pragma once

#include <array>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace etl::data {

// Fills items on a thread of its own, a few ahead of the consumer. The items are reused, so memory is bounded.
template <typename Item>
class Prefetcher {
 public:
  // `fill` returns false when there is nothing more. What it throws reaches the consumer after the items before it.
  explicit Prefetcher(std::function<bool(Item&)> fill) : fill_(std::move(fill)), thread_([this] { produce(); }) {}
  Prefetcher(const Prefetcher&) = delete;
  Prefetcher& operator=(const Prefetcher&) = delete;
  ~Prefetcher() {
    change([&] { abandoned_ = true; });
    thread_.join();
  }

  // Null at the end. The item is the caller's until the next call.
  Item* next() {
    std::unique_lock lock(mutex_);
    released_ = taken_;
    // Waking the producer for every item would cost the consumer, which is the bottleneck, a system call each time.
    if (filled_ - released_ <= kDepth / 2) changed_.notify_all();
    changed_.wait(lock, [&] { return filled_ > taken_ || ended_; });
    if (filled_ > taken_) return &items_[taken_++ % kDepth];
    if (error_) std::rethrow_exception(error_);
    return nullptr;
  }

 private:
  static constexpr std::size_t kDepth = 6;

  template <typename Change>
  void change(Change apply) {
    const std::lock_guard lock(mutex_);
    apply();
    changed_.notify_all();
  }

  bool wait_for_room() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return filled_ - released_ < kDepth || abandoned_; });
    return !abandoned_;
  }

  void produce() {
    try {
      while (wait_for_room() && fill_(items_[filled_ % kDepth])) change([&] { ++filled_; });
    } catch (...) {
      error_ = std::current_exception();
    }
    change([&] { ended_ = true; });
  }

  std::function<bool(Item&)> fill_;
  std::array<Item, kDepth> items_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t filled_ = 0;
  std::size_t taken_ = 0;
  std::size_t released_ = 0;
  bool ended_ = false;
  bool abandoned_ = false;
  std::exception_ptr error_;
  std::thread thread_;
};

}  // namespace etl::data
