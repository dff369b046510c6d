#pragma once

#include "step/protocol.hpp"
#include "warehouse/connection.hpp"

namespace etl::data {

// A changed table may be why a step failed. These facts have no actions, only the tables that its options name as they
// are now. Never throws; null if they cannot be had.
Json facts_of_failure(const StepRequest& request, Connection& connection);

}  // namespace etl::data
