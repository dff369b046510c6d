#include "master/local_executor.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "attempt/process_tree.hpp"
#include "base/error.hpp"
#include "base/process.hpp"

namespace etl {
namespace {

constexpr Millis kPollInterval = 20;

}  // namespace

LocalExecutor::LocalExecutor(EventLoop& loop, const Home& home, std::string home_id, OnEnd on_end)
    : folder_(home.attempts()),
      home_(home.root()),
      program_(install_prefix() / "bin/etlslave"),
      home_id_(std::move(home_id)),
      on_end_(std::move(on_end)),
      poll_timer_(loop, [this] { poll(); }) {
  loop.on_signal(SIGCHLD, [this] { reap_children(); });
}

// A copy of a home has the same id, so the path is part of the mark.
std::string LocalExecutor::mark_of(std::int64_t attempt) const {
  return fmt::format("{}:{}:{}", home_id_, attempt, home_.native());
}

void LocalExecutor::start(std::int64_t attempt, const std::string& title, WorkOrder order) {
  order.progress_file = progress_of(attempt);
  // The slave inherits the lock, so there is no moment at which it lives and another master could think otherwise.
  const Fd journal = open_file(journal_of(attempt), O_WRONLY | O_CREAT | O_EXCL | O_APPEND);
  if (::flock(journal.get(), LOCK_EX | LOCK_NB) != 0) fail_errno("cannot lock {}", journal_of(attempt).native());
  const Fd input = memory_file(order.serialise());
  const Fd nothing = open_file("/dev/null", O_WRONLY);
  children_[spawn(
      {.argv = {program_, title},
       .environment = {{kAttemptVariable, mark_of(attempt)}, {"AUTO_HOME", home_}},
       .descriptors = {{0, input.get()}, {1, nothing.get()}, {2, nothing.get()}, {kJournalFd, journal.get()}},
       .folder = home_,
       .new_session = true})] = attempt;
}

Journal LocalExecutor::read(std::int64_t attempt) const {
  Journal journal = Journal::read(journal_of(attempt));
  journal.add_progress(progress_of(attempt));
  return journal;
}

void LocalExecutor::forget(std::int64_t attempt) {
  ::unlink(progress_of(attempt).c_str());
  ::unlink(journal_of(attempt).c_str());
}

void LocalExecutor::adopt(std::int64_t attempt) {
  watched_[attempt];
  poll_timer_.ring_within(0);
}

bool LocalExecutor::is_locked(std::int64_t attempt) const {
  if (!fs::exists(journal_of(attempt))) return false;
  return ::flock(open_file(journal_of(attempt), O_RDONLY).get(), LOCK_SH | LOCK_NB) != 0;
}

void LocalExecutor::signal(std::int64_t attempt, int signal) {
  const auto child = std::ranges::find_if(children_, [&](const auto& entry) { return entry.second == attempt; });
  const pid_t pid = child != children_.end() ? child->first : Journal::read(journal_of(attempt)).pid;
  if (pid == 0 || !is_locked(attempt)) return;
  ::kill(pid, signal);
  ::kill(pid, SIGCONT);
}

void LocalExecutor::reap_children() {
  int status = 0;
  // Other threads wait for their own children.
  for (pid_t pid = 0; (pid = ::waitpid(-1, &status, WNOHANG | __WNOTHREAD)) > 0;) {
    const auto child = children_.extract(pid);
    if (child.empty()) continue;
    if (status == 0) {
      on_end_(child.mapped());
    } else {
      watched_[child.mapped()] = {pid, true};
      poll_timer_.ring_within(0);
    }
  }
}

void LocalExecutor::poll() {
  std::vector<std::int64_t> ended;
  for (auto& [attempt, slave] : watched_) {
    if (!slave.gone && is_locked(attempt)) {
      if (slave.session == 0) slave.session = Journal::read(journal_of(attempt)).pid;
      continue;
    }
    slave.gone = true;
    // A slave that ended in order has dealt with its own processes.
    const TreeMarks marks{.session = slave.session,
                          .environment = fmt::format("{}={}", kAttemptVariable, mark_of(attempt))};
    if (Journal::read(journal_of(attempt)).ending || signal_tree(marks, SIGKILL) == 0) ended.push_back(attempt);
  }
  for (const std::int64_t attempt : ended) {
    watched_.erase(attempt);
    on_end_(attempt);
  }
  if (!watched_.empty()) poll_timer_.ring_within(kPollInterval);
}

}  // namespace etl
