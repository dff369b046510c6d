#pragma once

#include "attempt/work_order.hpp"
#include "master/site.hpp"

namespace etl {

// "LOG/BIL/20240602/BIL_FEES_20240601.1.log"
fs::path log_path(const World& world, RunKey key);
// How the paths of a run's rejects files begin, after their dated folder.
std::string rejects_prefix(const Job& job, Date date);

// For the attempt that the run is now making.
WorkOrder make_work_order(const Site& site, RunKey key, const fs::path& log);

}  // namespace etl
