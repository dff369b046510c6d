#pragma once

#include <vector>

#include "command/spec.hpp"

namespace etl {

// Gives the lineage commands, which are already in the list, their forms for a terminal.
void dress_lineage_commands(std::vector<CliCommand>& commands);

void print_trace(const Json& trace);
void print_trace_as_dot(const Json& trace);

}  // namespace etl
