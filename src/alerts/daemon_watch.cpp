#include "alerts/daemon_watch.hpp"

#include <utility>

#include "ipc/instance_lock.hpp"

namespace etl {

std::vector<std::string> DaemonWatch::look() {
  std::vector<std::string> down;
  for (const char* name : kDaemons) {
    Seen& seen = seen_[name];
    const std::optional<int> before = std::exchange(seen.process, InstanceLock::ready_holder(home_, name));
    if (seen.process && seen.process == before) {
      seen = {.process = before};
    } else if (!seen.process && steady_clock() - seen.last_up >= patience_ && !std::exchange(seen.reported, true)) {
      down.emplace_back(name);
    }
  }
  return down;
}

}  // namespace etl
