#pragma once

#include "api/gateway.hpp"

namespace etl {

// {"status"}: done, failed or skipped; empty while the run may still change.
Json run_outcome(Gateway& gateway, const Json& arguments);

}  // namespace etl
