#pragma once

#include "attempt/shared_folder.hpp"
#include "base/time.hpp"

namespace etl {

// etlslave as a cluster's batch job: claims the attempt, runs it, and sees to it that nothing it started outlives it.
// It waits up to `file_delay` to see what the master wrote. Returns the exit code.
int run_on_node(const SharedFolder& folder, Millis file_delay);

}  // namespace etl
