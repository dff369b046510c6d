#pragma once

#include <functional>
#include <string>
#include <vector>

#include "rig/live_site.hpp"
#include "support/timing.hpp"

namespace etl::bench {

// Jobs J0 to J<count - 1> of the system T, each running /bin/true after those that `upstreams` gives.
struct Graph {
  int count = 0;
  std::function<std::vector<int>(int)> upstreams;

  std::string jobs() const;
  std::string makefile() const;
  // From asking for the first job until the last is done.
  double run(const test::LiveSite& site, Date date) const;
};

Graph chain(int length);

void compare_with_make();
void measure_idle();
void measure_latency();
void measure_drop_to_complete();
void measure_burst();
void measure_large_site();
void measure_huge_site();

}  // namespace etl::bench
