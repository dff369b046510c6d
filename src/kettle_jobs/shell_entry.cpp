// The entry that runs a program or a script.

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/process.hpp"
#include "base/script_file.hpp"
#include "base/text.hpp"
#include "host/step_context.hpp"
#include "kettle_jobs/repeats.hpp"
#include "kettle_jobs/shell_script.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::kettle {
namespace {

// An inserted script is read from here, so that it, and any secret in it, is never on a disk.
constexpr int kScriptFd = 63;

// The words of the #! line, or else the shell.
std::vector<std::string> interpreter_of(std::string_view script) {
  if (!script.starts_with("#!")) return {"/bin/sh"};
  const std::vector<std::string_view> words = split_words(script.substr(2, script.find('\n') - 2));
  return {words.begin(), words.end()};
}

Fd prepare_inserted_script(const Entry& entry, Launch& launch) {
  std::string script = entry.xml.text("script");
  std::erase(script, '\r');
  launch.argv = interpreter_of(script);
  const bool for_shell = std::ranges::any_of(launch.argv, [](const std::string& word) { return word.ends_with("sh"); });
  Fd file = memory_file(for_shell ? expand_shell_script(script, entry.variables, launch.environment)
                                  : entry.variables.expand(script));
  launch.descriptors[kScriptFd] = file.get();
  launch.argv.push_back(fmt::format("/dev/fd/{}", kScriptFd));
  return file;
}

// As a shell would, this takes a file that is neither a program nor starts with #! for a shell script.
std::vector<std::string> command_for(const fs::path& file) {
  if (::access(file.c_str(), X_OK) != 0) fail_errno("cannot run {}", file.native());
  std::string head(2, '\0');
  const Fd opened(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (opened) read_some(opened.get(), head.data(), head.size(), file);
  if (!opened || head == "#!" || head[0] == '\x7F') return {file};
  return {"/bin/sh", file};
}

void log_output(const Entry& entry, const Fd& output, pid_t pid) {
  constexpr int kGlance = 100;
  constexpr std::size_t kLongestLine = 65536;
  std::string pending;
  std::string block(kLongestLine, '\0');
  for (pollfd watched{.fd = output.get(), .events = POLLIN};;) {
    if (data::is_cancelled()) return static_cast<void>(::kill(pid, SIGKILL));
    if (::poll(&watched, 1, kGlance) <= 0) continue;
    const ssize_t size = ::read(output.get(), block.data(), block.size());
    if (size == 0) break;
    if (size > 0) pending.append(block, 0, static_cast<std::size_t>(size));
    std::vector<std::string_view> lines = split(pending, '\n');
    const std::string_view unfinished = lines.back().size() < kLongestLine ? lines.back() : std::string_view();
    if (lines.back().size() < kLongestLine) lines.pop_back();
    for (const std::string_view line : lines) entry.log(Level::Basic, line);
    pending = std::string(unfinished);
  }
  if (!pending.empty()) entry.log(Level::Basic, pending);
}

void run_program_once(Entry& entry, const std::vector<std::string>& arguments) {
  Launch launch;
  for (const auto& [name, value] : entry.variables.all()) launch.environment[name] = value;
  Fd script;
  if (entry.xml.flag("insertScript")) {
    script = prepare_inserted_script(entry, launch);
  } else {
    launch.argv = command_for(entry.path("filename"));
  }
  launch.argv.insert(launch.argv.end(), arguments.begin(), arguments.end());
  if (!entry.word("work_directory").empty()) launch.folder = entry.path("work_directory");
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail_errno("cannot make a pipe");
  const Fd output(ends[0]);
  const Fd nothing = open_file("/dev/null", O_RDONLY);
  launch.descriptors.insert({{STDIN_FILENO, nothing.get()}, {STDOUT_FILENO, ends[1]}, {STDERR_FILENO, ends[1]}});
  const Aside aside(entry.job);
  const pid_t pid = [&, written = Fd(ends[1])] { return spawn(launch); }();
  log_output(entry, output, pid);
  const int status = wait_for(pid);
  data::throw_if_cancelled();
  entry.result.exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  if (status != 0 && !script) require_unix_script(entry.path("filename"));
  if (status != 0) fail("the script {}", describe_exit(status));
}

void run_shell(Entry& entry) {
  entry.job.session.step.witness.unknown(entry.xml.label() + " runs a program");
  const std::vector<ResultRow> rows = entry.result.rows;
  for_each_run(entry, [&](const ResultRow* row) {
    std::vector<std::string> arguments = arguments_of(entry, row);
    for (std::size_t i = 0; row == nullptr && entry.xml.flag("arg_from_previous") && i < rows.size(); ++i)
      std::ranges::move(arguments_of(entry, &rows[i]), std::back_inserter(arguments));
    run_program_once(entry, arguments);
  });
  entry.result.rows = rows;
}

void check_shell(const Element& xml) {
  const std::string file = to_lower(xml.word("filename"));
  const bool batch = xml.flag("insertScript")
                         ? to_lower(xml.word("script")).starts_with("@echo")
                         : file.ends_with(".bat") || file.ends_with(".cmd") || file.ends_with(".exe");
  if (batch) xml.unsupported("a script or program for Windows");
}

const EntryKinds kShellEntry{{"SHELL", "Shell", run_shell, {}, check_shell, "a script or program for Windows"}};

}  // namespace
}  // namespace etl::kettle
