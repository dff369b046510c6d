#include "attempt/process_tree.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <map>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace etl {
namespace {

struct Process {
  pid_t parent = 0;
  pid_t session = 0;
  bool live = false;
};

// Empty if the process has gone, or is not ours to read.
std::string read_proc(pid_t pid, const char* entry) {
  try {
    return read_file(fmt::format("/proc/{}/{}", pid, entry));
  } catch (const Error&) {
    return {};
  }
}

std::map<pid_t, Process> list_processes() {
  std::map<pid_t, Process> processes;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    const auto pid = static_cast<pid_t>(parse_integer(entry.path().filename().native()).value_or(0));
    const std::string stat = pid > 0 ? read_proc(pid, "stat") : "";
    // The name, in brackets, may hold anything.
    const auto fields = split_words(std::string_view(stat).substr(stat.rfind(')') + 1));
    if (fields.size() < 18) continue;
    const auto number = [&](std::size_t field) { return static_cast<pid_t>(parse_integer(fields[field]).value_or(0)); };
    // A zombie's other threads may still be writing.
    processes[pid] = {number(1), number(3), fields[0] != "Z" || number(17) > 1};
  }
  return processes;
}

}  // namespace

int signal_tree(const TreeMarks& marks, int signal) {
  const std::map<pid_t, Process> processes = list_processes();
  const auto descends = [&](pid_t pid) {
    for (auto each = processes.find(pid); each != processes.end(); each = processes.find(each->second.parent)) {
      if (each->second.parent == marks.ancestor) return true;
    }
    return false;
  };
  const auto is_marked = [&](pid_t pid) {
    return ('\0' + read_proc(pid, "environ")).find('\0' + marks.environment + '\0') != std::string::npos;
  };
  int count = 0;
  for (const auto& [pid, process] : processes) {
    if (!process.live || pid == ::getpid()) continue;
    const bool belongs = (marks.session != 0 && process.session == marks.session) ||
                         (marks.ancestor != 0 && descends(pid)) || (!marks.environment.empty() && is_marked(pid));
    if (belongs && ::kill(pid, signal) == 0) ++count;
  }
  return count;
}

}  // namespace etl
