#pragma once

#include <csignal>
#include <functional>
#include <optional>

#include "base/process.hpp"
#include "base/time.hpp"

namespace etl {

// Runs an attempt's processes one at a time, and ends them, with all they started, on a timeout, a signal or
// a log that is too long.
class Supervisor {
 public:
  enum class Stop { None, Timeout, LongLog, Signal };

  // A step that prints without end would fill the disk that the store is on.
  static constexpr std::int64_t kLongestLog = std::int64_t{10} << 30;

  // 0 is no limit.
  explicit Supervisor(Millis timeout);

  void watch_log(const Fd& log) { log_ = log.get(); }
  // Whether the attempt should end; once so, it stays so.
  Stop stop();
  // Returns the status as waitpid gives it. `meanwhile` is called several times a second.
  int run(const Launch& launch, const std::function<void()>& meanwhile = {});
  // Whether the last process was told to stop, so that its exit code says nothing of its work.
  bool stop_before_exit() const { return signalled_; }
  // Makes orphans ours, and holds back the signals that it returns, to be waited for.
  static sigset_t take_charge();
  // Returns when nothing that was started is alive.
  static void end_all();

 private:
  void await_signal(std::optional<Millis> until);

  std::optional<Millis> deadline_;
  int log_ = -1;
  Stop stop_ = Stop::None;
  bool signalled_ = false;
};

}  // namespace etl
