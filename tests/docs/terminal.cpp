#include "docs/terminal.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "base/error.hpp"
#include "base/text.hpp"
#include "docs/page.hpp"

namespace etl::test {
namespace {

constexpr std::string_view kPrompt = "[the commands have ended]";
constexpr int kLongestSilenceMillis = 120'000;

}  // namespace

Terminal::Terminal(const LiveSite& site) : screen_(::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)) {
  std::array<int, 2> ends{};
  if (!screen_ || ::unlockpt(screen_.get()) != 0 || ::pipe2(ends.data(), O_CLOEXEC) != 0)
    fail_errno("cannot make a terminal");
  const Fd input(ends[0]);
  keyboard_ = Fd(ends[1]);
  const Fd output = open_file(::ptsname(screen_.get()), O_RDWR | O_NOCTTY);
  Launch launch{.argv = {"bash", "-E", "-o", "pipefail"},
                .environment = site.environment,
                .descriptors = {{0, input.get()}, {1, output.get()}, {2, output.get()}},
                .folder = site.scratch().path()};
  launch.environment["HOME"] = site.scratch().path();
  launch.environment["AUTO_HOME"] = site.home().root();
  launch.environment["SOURCE_TREE"] = source_tree();
  launch.environment["BUILD_TREE"] = install_prefix();
  launch.environment["PATH"] = "/usr/bin:/bin";
  shell_ = spawn(launch);
  write_all(keyboard_.get(), fmt::format("trap 'echo $? >>\"{}/failures\"' ERR\n", folder_.path().native()), "bash");
}

Terminal::~Terminal() {
  ::kill(shell_, SIGKILL);
  wait_for(shell_);
}

Terminal::Typed Terminal::type(const std::string& commands) {
  const fs::path failures = folder_.write("failures", "");
  // The last failure would otherwise count again, as that of `source`.
  const fs::path script = folder_.write("commands", commands + "\ntrue\n");
  write_all(keyboard_.get(), fmt::format("source '{}' </dev/null; printf '{}'\n", script.native(), kPrompt), "bash");
  Typed typed{.output = read_to_prompt()};
  const std::string codes = read_file(failures);
  for (const std::string_view code : split_words(codes))
    typed.failures.push_back(static_cast<int>(parse_integer(code).value()));
  return typed;
}

std::string Terminal::read_to_prompt() const {
  std::string output;
  std::array<char, 4096> buffer{};
  while (output.find(kPrompt) == std::string::npos) {
    pollfd ready{.fd = screen_.get(), .events = POLLIN};
    if (::poll(&ready, 1, kLongestSilenceMillis) != 1) fail("the commands hang, after:\n{}", output);
    const ssize_t size = ::read(screen_.get(), buffer.data(), buffer.size());
    if (size <= 0) fail("the shell has ended, after:\n{}", output);
    output.append(buffer.data(), static_cast<std::size_t>(size));
  }
  // A terminal shows no byte order mark.
  for (const std::string_view unseen : {kPrompt, std::string_view("\r"), std::string_view("\xEF\xBB\xBF")})
    output = replaced(output, unseen, "");
  return output;
}

}  // namespace etl::test
