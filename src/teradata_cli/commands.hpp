#pragma once

#include <vector>

#include "command/spec.hpp"

namespace etl {

// Adds `etlctl logon` and `etlctl validate`.
void add_teradata_commands(std::vector<CliCommand>& commands);

int write_logon(const Invocation& invocation);
int convert_logons(const Invocation& invocation);
int validate_delivery(const Invocation& invocation);

}  // namespace etl
