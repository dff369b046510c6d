#pragma once

#include <string>
#include <string_view>

namespace etl::test {

// These check a command line without running it, and return what is wrong with it, or nothing.

// For a line of etlctl, with or without that word; others have no fault. `etlctl --help` knows commands and options.
std::string fault_in_etlctl_line(std::string_view line);

// Those that build, test, measure or package the project. They cannot run inside its tests.
bool is_developers_line(std::string_view line);
// Its scripts, presets, targets, labels, test filters and variables must exist.
std::string fault_in_developers_line(std::string_view line);

}  // namespace etl::test
