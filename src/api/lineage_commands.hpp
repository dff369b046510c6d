#pragma once

#include <vector>

#include "api/commands.hpp"

namespace etl {

// The user and the channel of OpenLineage events in the outbox.
inline constexpr const char* kOpenLineage = "openlineage";

fs::path etllineage_program();
std::vector<OperatorCommand> lineage_commands();

}  // namespace etl
