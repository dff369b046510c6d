#pragma once

#include <functional>
#include <string>

#include "command/spec.hpp"
#include "daemon/event_loop.hpp"
#include "home/settings.hpp"
#include "ipc/instance_lock.hpp"

namespace etl {

// What every daemon has: its home, settings, log, single-instance lock, and a loop that SIGTERM and SIGINT end.
class Daemon {
 public:
  Daemon(std::string name, Home home);

  const Home& home() const { return home_; }
  const Settings& settings() const { return settings_; }
  EventLoop& loop() { return loop_; }
  // Reports that it is ready, and returns when it is told to stop.
  int serve();

 private:
  std::string name_;
  Home home_;
  Settings settings_;
  InstanceLock lock_;
  EventLoop loop_;
};

// The `main` of a daemon. What `run` throws is logged, and ends it with code 1.
int daemon_main(const CommandSpec& spec, const std::function<int(const Invocation&)>& run, int argc, char** argv);

}  // namespace etl
