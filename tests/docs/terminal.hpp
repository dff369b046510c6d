#pragma once

#include <string>
#include <vector>

#include "rig/live_site.hpp"

namespace etl::test {

// One bash that writes to a terminal, as a reader's does. It starts in the site's scratch folder, which is its HOME,
// and the site ends all that it starts.
class Terminal {
 public:
  struct Typed {
    std::string output;
    std::vector<int> failures;  // the exit code of each command that failed
  };

  explicit Terminal(const LiveSite& site);
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  // Returns when the commands have ended, and throws if they hang.
  Typed type(const std::string& commands);

 private:
  std::string read_to_prompt() const;

  const TempFolder folder_;
  Fd screen_;
  Fd keyboard_;
  pid_t shell_ = 0;
};

}  // namespace etl::test
