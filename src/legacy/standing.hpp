#pragma once

#include "legacy/old_spool.hpp"

namespace etl::legacy {

// Where each job stands, with its unfinished runs, as the master takes it in master/import_request.cpp.
Json describe_standing(OldSite& site, const FoundDeliveries& found, Date today);

// Differs once the old system has run or changed anything.
std::string fingerprint_of(const OldSite& site);

}  // namespace etl::legacy
