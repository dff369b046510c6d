#pragma once

#include "flow/session.hpp"
#include "kettle_base/result.hpp"
#include "kettle_base/site.hpp"

namespace etl::kettle {

struct Run;

// Records on `root` all that stands in the way of running it, or the mappings that it calls.
void check_transformation(Site& site, flow::Session& session, const Element& root, const Call& call);

// Runs it, commits or rolls back the session, and writes its log tables. A failure of the run is in the result; it
// throws only if something is unsupported. `caller` is the transformation that executes this one, if any.
Result run_transformation(Site& site, flow::Session& session, const Element& root, const Call& call,
                          Run* caller = nullptr);

}  // namespace etl::kettle
