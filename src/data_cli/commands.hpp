#pragma once

#include <vector>

#include "command/spec.hpp"

namespace etl {

// `etlctl load` and `etlctl sql`.
std::vector<CliCommand> data_commands();

}  // namespace etl
