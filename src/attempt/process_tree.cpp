#include "attempt/process_tree.hpp"

#include <unistd.h>

#include <csignal>
#include <map>

#include "base/files.hpp"
#include "base/process_state.hpp"
#include "base/text.hpp"

namespace etl {
namespace {

std::map<pid_t, ProcessState> list_processes() {
  std::map<pid_t, ProcessState> processes;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    const auto pid = static_cast<pid_t>(parse_integer(entry.path().filename().native()).value_or(0));
    if (const auto state = pid > 0 ? process_state(pid) : std::nullopt) processes[pid] = *state;
  }
  return processes;
}

enum class Mark : std::uint8_t { Absent, Present, Hidden };

Mark find_mark(pid_t pid, const std::string& mark) {
  const auto has_mark = [&](const std::optional<std::string>& environment) {
    return environment && ('\0' + *environment).find('\0' + mark + '\0') != std::string::npos;
  };
  const std::optional<std::string> environment = process_environment(pid);
  if (environment != "") return has_mark(environment) ? Mark::Present : Mark::Absent;
  if (process_state(pid).value_or(ProcessState()).starting) return Mark::Hidden;
  // It may have been starting a moment ago.
  return has_mark(process_environment(pid)) ? Mark::Present : Mark::Absent;
}

}  // namespace

int signal_tree(const TreeMarks& marks, int signal) {
  const std::map<pid_t, ProcessState> processes = list_processes();
  const auto descends = [&](pid_t pid) {
    for (auto each = processes.find(pid); each != processes.end(); each = processes.find(each->second.parent)) {
      if (each->second.parent == marks.ancestor) return true;
    }
    return false;
  };
  int count = 0;
  for (const auto& [pid, process] : processes) {
    if (!process.live || pid == ::getpid()) continue;
    const bool related =
        (marks.session != 0 && process.session == marks.session) || (marks.ancestor != 0 && descends(pid));
    const Mark mark = related                     ? Mark::Present
                      : marks.environment.empty() ? Mark::Absent
                                                  : find_mark(pid, marks.environment);
    if (mark == Mark::Hidden || (mark == Mark::Present && ::kill(pid, signal) == 0)) ++count;
  }
  return count;
}

}  // namespace etl
