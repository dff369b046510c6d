#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <string>

#include "daemon/event_loop.hpp"
#include "home/home.hpp"
#include "master/executor.hpp"

namespace etl {

// Starts, finds and stops etlslave processes on this machine.
class LocalExecutor : public Executor {
 public:
  // Called once for each attempt, when its slave and all that it started are gone.
  using OnEnd = std::function<void(std::int64_t attempt)>;

  LocalExecutor(EventLoop& loop, const Home& home, std::string home_id, OnEnd on_end);

  // Watches an attempt that an earlier master started, or meant to.
  void adopt(std::int64_t attempt);

  void start(std::int64_t attempt, const std::string& title, WorkOrder order) override;
  void signal(std::int64_t attempt, int signal) override;
  Journal read(std::int64_t attempt) const override;
  AttemptEnd conclude(std::int64_t /*attempt*/, const Journal& journal) const override {
    return end_of(journal, journal.unrepeatable.empty() ? "etlslave ended without a result" : "etlslave ended");
  }
  void forget(std::int64_t attempt) override;

 private:
  struct Watched {
    pid_t session = 0;  // known only if we saw the slave alive; otherwise the number may be someone else's by now
    bool gone = false;
  };

  fs::path journal_of(std::int64_t attempt) const { return folder_ / std::to_string(attempt); }
  fs::path progress_of(std::int64_t attempt) const { return folder_ / (std::to_string(attempt) + ".progress"); }
  std::string mark_of(std::int64_t attempt) const;
  bool is_locked(std::int64_t attempt) const;
  void reap_children();
  void poll();

  fs::path folder_;
  fs::path home_;
  fs::path program_;
  std::string home_id_;
  OnEnd on_end_;
  std::map<pid_t, std::int64_t> children_;
  std::map<std::int64_t, Watched> watched_;
  Timer poll_timer_;
};

}  // namespace etl
