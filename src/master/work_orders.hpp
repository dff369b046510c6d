#pragma once

#include "attempt/work_order.hpp"
#include "master/site.hpp"

namespace etl {

// "LOG/BIL/20240602/BIL_FEES_20240601.1.log". For scripts it has the .dir file's head, and ends in the session.
fs::path log_path(const Site& site, RunKey key, std::int64_t session);
// The name of the .dir file of the attempt that the run is now making.
std::string listing_name(const Site& site, RunKey key);
// How the paths of a run's rejects files begin, after their dated folder.
std::string rejects_prefix(const Job& job, Date date);

// Adds to a run's own those of its job, system and home, and the built-in ones.
void add_parameters(const Site& site, const Job& job, Date date, const std::string& source, ParameterMap& parameters);
// For the attempt that the run is now making.
WorkOrder make_work_order(const Site& site, RunKey key, const fs::path& log, std::int64_t session);

}  // namespace etl
