#pragma once

#include <map>
#include <string>
#include <string_view>

#include "kettle_base/variables.hpp"

namespace etl::kettle {

// Expands the variables of a shell script so that no value becomes the shell's syntax: one that could is added to
// `environment`, and the script refers to it there.
std::string expand_shell_script(std::string_view script, const Variables& variables,
                                std::map<std::string, std::string>& environment);

}  // namespace etl::kettle
