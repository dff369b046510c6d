#pragma once

#include <functional>
#include <list>

namespace etl::data {

// From now on SIGTERM and SIGINT cancel the work in hand instead of ending the process.
void cancel_on_signals();
bool is_cancelled();
void throw_if_cancelled();

// While it lives, a cancellation calls `interrupt` from another thread, again and again, since a request that reaches
// a server just before its statement does is lost.
class Interruptible {
 public:
  explicit Interruptible(std::function<void()> interrupt);
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;
  ~Interruptible();

 private:
  std::list<std::function<void()>>::iterator entry_;
};

// While it lives, statements run to their end though the work is cancelled: the clean-up must not be cut short.
class Uninterrupted {
 public:
  Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted();
};

}  // namespace etl::data
