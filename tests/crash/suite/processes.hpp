#pragma once

#include <string>
#include <vector>

#include "rig/live_site.hpp"

namespace etl::test {

// One of a site's own processes, held by a descriptor so that a signal can never reach another with its number.
struct OwnProcess {
  pid_t pid = 0;
  std::string program;
  std::string attempt;  // empty for a daemon
  Fd handle;

  bool signal(int number) const;
};

std::vector<OwnProcess> processes_of(const LiveSite& site);

}  // namespace etl::test
