#pragma once

// The files of the old system's unfinished runs. They are adopted where they lie, and move only when their run does.

#include <vector>

#include "legacy/old_site.hpp"
#include "spool/delivery.hpp"

namespace etl::legacy {

struct FoundDeliveries {
  std::map<std::pair<std::size_t, Date>, std::vector<Delivery>> adopted;  // by job and date
  std::set<std::pair<std::size_t, Date>> damaged;
};

// Looks in `queue`, `process` and `fail/error`. Reports each file of the first two that it leaves.
FoundDeliveries find_deliveries(const OldSite& site, const Home& home);

// Throws if one of ETL Automation's programs is at work in the home.
void require_old_daemons_stopped(const Home& home);

}  // namespace etl::legacy
