#pragma once

#include <vector>

#include "legacy/old_site.hpp"

namespace etl::legacy {

// Finds the link or adds one that neither triggers nor holds.
NewLink& link_to(OldJob& job, std::size_t upstream, int offset = 0);

// Leaves out a link of each cycle, and returns the jobs so that each comes after its upstreams.
std::vector<std::size_t> order_without_cycles(OldSite& site);

// What follows from the links as a whole: which children trigger a head, which jobs cannot run, and which loads wait
// for their readers.
void settle_links(OldSite& site, const std::vector<std::size_t>& order);

}  // namespace etl::legacy
