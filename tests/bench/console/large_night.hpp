#pragma once

#include <string>

#include "rig/live_site.hpp"

namespace etl::bench {

// Where to look in the site.
struct Night {
  Date date;
  std::string failed_job;
  std::string waiting_job;
  fs::path failed_log;
};

// Starts a site in the middle of a night: real daemons on a store whose past is written with SQL, because running it
// would take a year. A few jobs have failed, some are running, and a delivery is late.
Night stage_night(test::LiveSite& site, int jobs, int past_dates);

}  // namespace etl::bench
