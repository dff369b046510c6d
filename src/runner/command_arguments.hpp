#pragma once

#include <string>
#include <vector>

#include "base/parameters.hpp"
#include "base/process.hpp"

namespace etl {

// Fills in a command step's ${...}. An argument that is just ${FILES} becomes one argument for each file.
// In the script of `sh -c` a value goes through the environment, so the shell never parses it.
Launch prepare_command(const std::vector<std::string>& command, const Parameters& parameters,
                       const std::vector<std::string>& files);

}  // namespace etl
