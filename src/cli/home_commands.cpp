// init, up and ping.

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "base/json.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "home/owner.hpp"
#include "home/settings.hpp"
#include "ipc/ice_code.hpp"
#include "ipc/instance_lock.hpp"
#include "ipc/master_client.hpp"
#include "spool/move.hpp"
#include "store/schema.hpp"

namespace etl {
namespace {

constexpr const char* kFirstSettings = "{\n}\n";

std::vector<std::string> daemons_not_ready(const Home& home) {
  std::vector<std::string> names;
  for (const char* name : kDaemons) {
    if (!InstanceLock::ready_holder(home, name)) names.emplace_back(name);
  }
  return names;
}

// Without a master, whose lock file has the name of ETL Automation's: that system may still be at work in the home.
void create_store(const fs::path& file) {
  const fs::path draft = fmt::format("{}.{}.part", file.native(), ::getpid());
  open_store_for_writing(draft);
  if (::renameat2(AT_FDCWD, draft.c_str(), AT_FDCWD, file.c_str(), RENAME_NOREPLACE) != 0) {
    if (errno != EEXIST) fail_errno("cannot create {}", file.native());
    fs::remove(draft);
  }
  sync_path(file.parent_path());
}

bool is_up_to_date(const fs::path& store) try {
  return open_store_for_reading(store) != nullptr;
} catch (const std::runtime_error&) {
  return false;
}

// Keeps the daemons running until it is told to stop. Running jobs are left alone; the next master adopts them.
class DaemonKeeper {
 public:
  explicit DaemonKeeper(Home home) : home_(std::move(home)), lock_(home_, "up") {
    sigemptyset(&signals_);
    for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals_, signal);
    ::sigprocmask(SIG_BLOCK, &signals_, nullptr);
    std::signal(SIGPIPE, SIG_IGN);
    for (const char* name : kDaemons) children_.push_back({name});
    lock_.announce_ready();
  }
  DaemonKeeper(const DaemonKeeper&) = delete;
  DaemonKeeper& operator=(const DaemonKeeper&) = delete;

  ~DaemonKeeper() {
    std::erase_if(children_, [](const Child& child) { return child.pid == 0; });
    // In the other order, SIGCONT could cancel the stop by which a leak checker halts an exiting daemon.
    for (const int signal : {SIGCONT, SIGTERM}) {
      for (const Child& child : children_) ::kill(child.pid, signal);
    }
    for (const Child& child : children_) ::waitpid(child.pid, nullptr, 0);
  }

  void run() {
    for (int signal = 0; signal <= 0 || signal == SIGCHLD;) {
      reap();
      Millis pause = announced_ ? kHour : 5;
      for (Child& child : children_) {
        if (child.pid == 0 && child.start_at <= steady_clock()) start(child);
        if (child.pid == 0) pause = std::clamp<Millis>(child.start_at - steady_clock(), 1, pause);
      }
      const auto is_ready = [&](const Child& child) {
        return InstanceLock::ready_holder(home_, child.name) == child.pid;
      };
      if (!announced_ && std::ranges::all_of(children_, is_ready)) {
        announced_ = true;
        say(fmt::format("etlauto is up in {}; press Ctrl-C to stop it", home_.root().native()));
        offer_console();
      }
      const timespec limit{pause / kSecond, pause % kSecond * 1'000'000};
      signal = ::sigtimedwait(&signals_, nullptr, &limit);
    }
  }

 private:
  struct Child {
    std::string name;
    pid_t pid = 0;
    Millis start_at = 0;
    Millis delay = 0;
  };

  // It goes on even if no one reads what it says.
  static void say(const std::string& line) { std::fprintf(stderr, "%s\n", line.c_str()); }

  // Whoever reads the link first becomes an admin.
  static void keep_output_private() {
    struct stat output{};
    if (::fstat(STDERR_FILENO, &output) != 0 || !S_ISREG(output.st_mode) || (output.st_mode & (S_IRGRP | S_IROTH)) == 0)
      return;
    if (::fchmod(STDERR_FILENO, output.st_mode & S_IRWXU) != 0) fail("others can read this file; use `etlctl console`");
  }

  void offer_console() const {
    try {
      keep_output_private();
      say("the console is at " + sign_in_link(home_) + "\nthat link works once; `etlctl console` prints another");
    } catch (const Error& error) {
      say(fmt::format("there is no link to the console: {}", error.what()));
    }
  }

  void start(Child& child) {
    child.start_at = steady_clock();
    child.pid = spawn({.argv = {install_prefix() / "bin" / child.name, "--home", home_.root()},
                       .environment = {{kSupervisorVariable, std::to_string(::getpid())}}});
  }

  void reap() {
    int status = 0;
    for (pid_t pid = 0; (pid = ::waitpid(-1, &status, WNOHANG)) > 0;) {
      const auto child = std::ranges::find(children_, pid, &Child::pid);
      if (child == children_.end()) continue;
      child->pid = 0;
      const bool gave_up = WIFEXITED(status) && WEXITSTATUS(status) != 0;
      if (gave_up && !announced_) fail("{} could not start", child->name);
      // One that was killed comes back at once; one that keeps failing by itself, ever more slowly.
      const bool killed =
          status == 0 || (WIFSIGNALED(status) && (WTERMSIG(status) == SIGKILL || WTERMSIG(status) == SIGTERM));
      const bool short_lived = steady_clock() - child->start_at < 10 * kSecond;
      child->delay = !killed && short_lived ? std::clamp<Millis>(2 * child->delay, 50, 2 * kSecond) : 0;
      child->start_at = steady_clock() + child->delay;
      say(fmt::format("{} {}; starting it again", child->name, describe_exit(status)));
    }
  }

  Home home_;
  InstanceLock lock_;
  sigset_t signals_{};
  std::vector<Child> children_;
  bool announced_ = false;
};

}  // namespace

int init_home(const Invocation& invocation) {
  if (!invocation.agent.empty()) throw UsageError("init makes a home on this machine, and takes no --agent");
  const Home home = Home::locate(invocation.home_option);
  act_as_owner(home);
  home.create_folders();
  provide_ice_code(home);
  if (!fs::exists(home.settings_file())) write_file_durably(home.settings_file(), kFirstSettings);
  Settings::load(home);
  check_one_file_system(home);
  if (!fs::exists(home.store_file())) create_store(home.store_file());
  if (!is_up_to_date(home.store_file())) ask_master(home, "master.ping", Json::object(), true);
  const std::string root = home.root();
  fmt::print("{}\n", invocation.json ? dump_json({{"home", root}}) : root + " is ready; start it with: etlctl up");
  return 0;
}

int run_daemons(const Invocation& invocation) {
  const Home home = invocation.home();
  act_as_owner(home);
  Settings::load(home);
  DaemonKeeper(home).run();
  return 0;
}

int ping_daemons(const Invocation& invocation) {
  if (!invocation.agent.empty()) {
    ask_agent(invocation.agent, "QUERY");
    fmt::print("{}\n", invocation.json ? dump_json({{"ready", true}}) : "the agent answers");
    return 0;
  }
  const Home home = invocation.home();
  const auto patience = static_cast<Millis>(std::min(invocation.arguments.value("timeout", 3.0), 1e9) * kSecond);
  std::vector<std::string> missing;
  for (const Millis began = steady_clock();
       !(missing = daemons_not_ready(home)).empty() && steady_clock() - began < patience;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  if (invocation.json) {
    Json pids;
    for (const char* name : kDaemons) {
      const auto pid = InstanceLock::ready_holder(home, name);
      pids[name] = pid ? Json(*pid) : Json();
    }
    fmt::print("{}\n", dump_json({{"ready", missing.empty()}, {"daemons", pids}}, 2));
  }
  if (!missing.empty()) fail("not running: {}", join(missing, ", "));
  if (!invocation.json) fmt::print("ready\n");
  return 0;
}

}  // namespace etl
