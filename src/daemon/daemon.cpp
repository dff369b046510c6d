#include "daemon/daemon.hpp"

#include <dlfcn.h>
#include <sys/prctl.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "base/error.hpp"
#include "base/text.hpp"
#include "command/command_line.hpp"
#include "daemon/log.hpp"
#include "home/owner.hpp"
#include "version.hpp"

namespace etl {
namespace {

// A daemon left behind by a killed `etlctl up` would keep the next one from starting.
void end_with_supervisor() {
  const char* supervisor = std::getenv(kSupervisorVariable);
  if (supervisor == nullptr) return;
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (parse_integer(supervisor) != ::getppid()) fail("`etlctl up` has ended");
  ::unsetenv(kSupervisorVariable);
}

// libsystemd brings five libraries with it, so it is loaded only when systemd is listening.
void notify_systemd(const char* state) {
  if (std::getenv("NOTIFY_SOCKET") == nullptr) return;
  static void* const library = ::dlopen("libsystemd.so.0", RTLD_NOW);
  if (library == nullptr) fail("cannot load libsystemd.so.0 to report to systemd");
  reinterpret_cast<decltype(&sd_notify)>(::dlsym(library, "sd_notify"))(0, state);
}

Home entered(Home home) {
  act_as_owner(home);
  return home;
}

}  // namespace

Daemon::Daemon(std::string name, Home home)
    : name_(std::move(name)), home_(entered(std::move(home))), settings_(Settings::load(home_)), lock_(home_, name_) {
  end_with_supervisor();
  std::signal(SIGPIPE, SIG_IGN);
  home_.create_folders();
  start_log(name_, home_.log());
  for (const int signal : {SIGTERM, SIGINT}) loop_.on_signal(signal, [this] { loop_.stop(); });
  loop_.on_signal(SIGHUP, [] {});
}

int Daemon::serve() {
  lock_.announce_ready();
  log_info("etlauto " ETL_VERSION " is ready in {}", home_.root().native());
  // The watchdog is fed from the loop itself, so systemd restarts a daemon that hangs.
  const char* limit = std::getenv("WATCHDOG_USEC");
  const std::int64_t watchdog_micros = parse_integer(limit != nullptr ? limit : "").value_or(0);
  Timer watchdog(loop_, [&] {
    notify_systemd("WATCHDOG=1");
    watchdog.ring_within(watchdog_micros / 4000);
  });
  if (watchdog_micros > 0) watchdog.ring_within(0);
  notify_systemd("READY=1");
  loop_.run();
  notify_systemd("STOPPING=1");
  log_info("stopped");
  return 0;
}

int daemon_main(const CommandSpec& spec, const std::function<int(const Invocation&)>& run, int argc, char** argv) {
  const auto logged = [&](const Invocation& invocation) {
    try {
      return run(invocation);
    } catch (const std::exception& error) {
      if (!write_log(LogLevel::Error, error.what())) throw;
      return 1;
    }
  };
  return run_command_line(spec.name, spec.summary, {{{"", spec.summary, spec.arguments}, logged}}, argc, argv);
}

}  // namespace etl
