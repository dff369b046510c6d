#pragma once

#include <vector>

#include "command/spec.hpp"

namespace etl {

// Adds etlctl's commands for looking after a site. Call it last, so that completion knows all the others.
void add_ops_commands(std::vector<CliCommand>& commands);

int examine_home(const Invocation& invocation);
int back_up_store(const Invocation& invocation);
int restore_store(const Invocation& invocation);

}  // namespace etl
