#pragma once

#include <array>
#include <optional>
#include <string>

#include "home/home.hpp"

namespace etl {

inline constexpr std::array kDaemons{"etlmaster", "etlrecv", "etlagent", "etlclean"};
// `etlctl up` puts its process id here.
inline constexpr const char* kSupervisorVariable = "ETL_SUPERVISOR";

// An flock on lock/<name>.lock. The kernel drops it with the process, so it cannot go stale.
class InstanceLock {
 public:
  // Throws if another process has it.
  InstanceLock(const Home& home, const std::string& name);
  // Writes the process id into the file.
  void announce_ready();

  static bool is_held(const Home& home, const std::string& name);
  // The holder's process id, from when it is ready until it is killed or ends.
  static std::optional<int> ready_holder(const Home& home, const std::string& name);

 private:
  Fd file_;
};

}  // namespace etl
