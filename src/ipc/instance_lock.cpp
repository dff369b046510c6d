#include "ipc/instance_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <thread>

#include "base/error.hpp"
#include "base/process_state.hpp"
#include "base/text.hpp"
#include "base/time.hpp"

namespace etl {
namespace {

constexpr Millis kPause = 2;

fs::path lock_file(const Home& home, const std::string& name) { return home.lock() / (name + ".lock"); }

std::optional<int> announced_holder(const Home& home, const std::string& name) {
  if (!InstanceLock::is_held(home, name)) return std::nullopt;
  const auto pid = parse_integer(trim(read_file(lock_file(home, name))));
  return pid ? std::optional(static_cast<int>(*pid)) : std::nullopt;
}

bool is_dying(std::optional<int> pid) { return pid && process_state(*pid).value_or(ProcessState()).dying; }

}  // namespace

InstanceLock::InstanceLock(const Home& home, const std::string& name) {
  make_folders_durably(home.lock());
  file_ = open_file(lock_file(home, name), O_RDWR | O_CREAT);
  // The holder may only be looking, or be on its way out. One that was killed in a sync keeps the lock until that ends.
  for (Millis waited = 0, unexplained = 0; ::flock(file_.get(), LOCK_EX | LOCK_NB) != 0; waited += kPause) {
    if (errno != EWOULDBLOCK) fail_errno("cannot lock {}", lock_file(home, name).native());
    const std::optional<int> pid = announced_holder(home, name);
    if (!is_dying(pid)) unexplained += kPause;
    if (unexplained > kSecond || waited > kMinute) {
      fail("{} is already running in {}{}", name, home.root().native(),
           pid ? fmt::format(", as process {}", *pid) : "");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(kPause));
  }
  // Blanked rather than emptied, so that announcing needs no new block on a full disk.
  if (::pwrite(file_.get(), "          \n", 11, 0) != 11) fail_errno("cannot write {}", lock_file(home, name).native());
}

void InstanceLock::announce_ready() {
  const std::string line = fmt::format("{}\n", ::getpid());
  write_all(file_.get(), line, "the lock file");
  if (::ftruncate(file_.get(), static_cast<off_t>(line.size())) != 0) fail_errno("cannot write the lock file");
}

bool InstanceLock::is_held(const Home& home, const std::string& name) {
  const Fd file(::open(lock_file(home, name).c_str(), O_RDONLY | O_CLOEXEC));
  return file && ::flock(file.get(), LOCK_SH | LOCK_NB) != 0;
}

std::optional<int> InstanceLock::ready_holder(const Home& home, const std::string& name) {
  const std::optional<int> pid = announced_holder(home, name);
  return is_dying(pid) ? std::nullopt : pid;
}

}  // namespace etl
