#pragma once

#include "command/spec.hpp"

namespace etl::legacy {

// `etlctl import`.
CliCommand import_command();

}  // namespace etl::legacy
