#pragma once

#include <string>
#include <vector>

#include "rig/live_site.hpp"
#include "soak/suite/size.hpp"

namespace etl::test {

// A job that ends in a command. That adds the job's name to the file `effects/<date>` beside the home, unless the file
// `faults/<job>.<date>` makes it fail once.
struct CommandJob {
  std::string name;
  int weekday = 0;    // from 1, if it is weekly
  int month_day = 0;  // if it is monthly; -1 is the last

  bool due(Date date) const;
};

// The jobs of a made-up site. Each area is a system that loads four sources and transforms them; commands, virtual
// jobs and periodic jobs hang below those in a deep and wide graph.
class Estate {
 public:
  explicit Estate(const SoakSize& size);

  // Creates the tables and the scripts, and applies the jobs.
  void install(const LiveSite& site) const;
  // Applies them again with another description, which makes a new version of each.
  void apply(const LiveSite& site, const std::string& description) const;
  const std::vector<CommandJob>& commands() const { return commands_; }

 private:
  std::vector<Json> jobs_;  // by area
  std::vector<CommandJob> commands_;
};

}  // namespace etl::test
