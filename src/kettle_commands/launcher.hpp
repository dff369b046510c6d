#pragma once

#include "kettle_commands/flags.hpp"

namespace etl::kettle {

// pan and kitchen. Returns Kettle's exit code.
int launch(Tool tool, int argc, char** argv);

}  // namespace etl::kettle
