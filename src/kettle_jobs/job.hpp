#pragma once

#include "flow/session.hpp"
#include "kettle_base/result.hpp"
#include "kettle_base/site.hpp"

namespace etl::kettle {

// Records on `root` all that stands in the way of running it. The files that it calls are not read.
void check_job(const Element& root);

// Runs it, and writes its log tables. Each entry commits by itself. A failure of the run is in the result; it throws
// only if something is unsupported.
Result run_job(Site& site, flow::Session& session, const Element& root, const Call& call);

// The manual's table of entries, in Markdown.
std::string entry_support_table();

}  // namespace etl::kettle
