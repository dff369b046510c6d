#include "runner/supervisor.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <sys/stat.h>
#include <algorithm>
#include <csignal>

#include "attempt/process_tree.hpp"

namespace etl {
namespace {

// Time for a step to cancel its statement and roll back.
constexpr Millis kTimeToCleanUp = 5 * kSecond;

sigset_t watched_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, signal);
  return signals;
}

// Collects every child that has ended, and returns the status of `wanted` if it is among them.
std::optional<int> reap(pid_t wanted) {
  std::optional<int> result;
  int status = 0;
  for (pid_t pid = 0; (pid = ::waitpid(-1, &status, WNOHANG)) > 0;) {
    if (pid == wanted) result = status;
  }
  return result;
}

}  // namespace

Supervisor::Supervisor(Millis timeout) {
  if (timeout > 0) deadline_ = steady_clock() + timeout;
  take_charge();
}

sigset_t Supervisor::take_charge() {
  const sigset_t signals = watched_signals();
  ::sigprocmask(SIG_BLOCK, &signals, nullptr);
  // Orphans come to us, so a process cannot leave the tree by forking twice.
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  return signals;
}

void Supervisor::await_signal(std::optional<Millis> until) {
  const sigset_t signals = watched_signals();
  const Millis left = until ? std::max<Millis>(0, *until - steady_clock()) : 0;
  const timespec limit{left / kSecond, left % kSecond * 1'000'000};
  const int signal = ::sigtimedwait(&signals, nullptr, until ? &limit : nullptr);
  if (stop_ != Stop::None) return;
  if (signal > 0 && signal != SIGCHLD) stop_ = Stop::Signal;
  if (deadline_ && steady_clock() >= *deadline_) stop_ = Stop::Timeout;
  if (struct stat log{}; ::fstat(log_, &log) == 0 && log.st_size > kLongestLog) stop_ = Stop::LongLog;
}

Supervisor::Stop Supervisor::stop() {
  await_signal(0);
  return stop_;
}

int Supervisor::run(const Launch& launch, const std::function<void()>& meanwhile) {
  const Millis tick = meanwhile ? kSecond / 5 : kSecond;
  const pid_t pid = spawn(launch);
  while (stop_ == Stop::None) {
    await_signal(std::min(deadline_.value_or(INT64_MAX), steady_clock() + tick));
    if (meanwhile) meanwhile();
    if (const auto status = reap(pid)) {
      // A signal to the whole process group reaches the step and us together.
      signalled_ = *status != 0 && stop() == Stop::Signal;
      return *status;
    }
  }
  signalled_ = true;
  signal_tree({.ancestor = ::getpid()}, SIGTERM);
  signal_tree({.ancestor = ::getpid()}, SIGCONT);
  for (const Millis patience = steady_clock() + kTimeToCleanUp; steady_clock() < patience; await_signal(patience)) {
    if (const auto status = reap(pid)) return *status;
  }
  ::kill(pid, SIGKILL);
  return wait_for(pid);
}

void Supervisor::end_all() {
  const sigset_t signals = watched_signals();
  const timespec pause{0, 10'000'000};
  while (signal_tree({.ancestor = ::getpid()}, SIGKILL) > 0) {
    ::sigtimedwait(&signals, nullptr, &pause);
    reap(0);
  }
}

}  // namespace etl
