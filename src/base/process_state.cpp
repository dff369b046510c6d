#include "base/process_state.hpp"

#include <csignal>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace etl {
namespace {

// As proc(5) numbers the fields of `stat`.
enum StatField : std::uint8_t {
  State = 3,
  Parent = 4,
  Session = 6,
  Flags = 9,
  Threads = 20,
  PendingSignals = 31,
  EnvironmentEnd = 51
};
constexpr std::int64_t kExitingOrSignalled = 0x4 | 0x400;
constexpr std::int64_t kKernelThread = 0x200000;

std::optional<std::string> read_proc(pid_t pid, const char* entry) try {
  return read_file(fmt::format("/proc/{}/{}", pid, entry));
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace

std::optional<ProcessState> process_state(pid_t pid) {
  const std::string stat = read_proc(pid, "stat").value_or("");
  // The name, in brackets, may hold anything.
  const auto fields = split_words(std::string_view(stat).substr(stat.rfind(')') + 1));
  if (fields.size() <= EnvironmentEnd - State) return std::nullopt;
  const auto number = [&](StatField field) { return parse_integer(fields[field - State]).value_or(0); };
  ProcessState state{.parent = static_cast<pid_t>(number(Parent)), .session = static_cast<pid_t>(number(Session))};
  state.live = fields[0] != "Z" || number(Threads) > 1;
  state.dying = (number(Flags) & kExitingOrSignalled) != 0 || (number(PendingSignals) >> (SIGKILL - 1) & 1) != 0;
  // Another user's process shows no addresses either.
  state.starting = number(EnvironmentEnd) == 0 && !state.dying && (number(Flags) & kKernelThread) == 0 &&
                   process_environment(pid).has_value();
  return state;
}

std::optional<std::string> process_environment(pid_t pid) { return read_proc(pid, "environ"); }

}  // namespace etl
