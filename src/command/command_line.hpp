#pragma once

#include <string>
#include <vector>

#include "command/spec.hpp"

namespace etl {

// Parses the command line, runs the chosen command and reports its errors. Returns the exit code.
// A single command with no name makes a program without subcommands.
int run_command_line(const std::string& program, const std::string& summary, const std::vector<CliCommand>& commands,
                     int argc, char** argv);

}  // namespace etl
