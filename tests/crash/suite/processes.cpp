#include "crash/suite/processes.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "attempt/work_order.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace etl::test {

bool OwnProcess::signal(int number) const {
  return ::syscall(SYS_pidfd_send_signal, handle.get(), number, nullptr, 0) == 0;
}

std::vector<OwnProcess> processes_of(const LiveSite& site) {
  const std::string mark = "ETL_TEST_SITE=" + site.scratch().path().native();
  const std::string attempt = std::string(kAttemptVariable) + "=";
  std::vector<OwnProcess> found;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    const auto pid = static_cast<pid_t>(parse_integer(entry.path().filename().native()).value_or(0));
    Fd handle(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)));
    if (!handle) continue;
    try {
      const std::string name(trim(read_file(entry.path() / "comm")));
      const std::string environment = name.starts_with("etl") ? read_file(entry.path() / "environ") : "";
      const auto variables = split(environment, '\0');
      if (std::ranges::count(variables, mark) == 0) continue;
      const auto own = std::ranges::find_if(variables, [&](auto each) { return each.starts_with(attempt); });
      found.push_back({pid, name, own != variables.end() ? std::string(*own) : "", std::move(handle)});
    } catch (const Error&) {
      continue;  // It has ended, or is another user's.
    }
  }
  return found;
}

}  // namespace etl::test
