#pragma once

#include <string>
#include <vector>

#include "flow/session.hpp"
#include "formats/compression.hpp"

namespace etl::flow {

// The files that paths with wildcards name, each pattern's sorted. "delivery" stands for the job's delivered files.
// A pattern that matches nothing is an Error.
std::vector<fs::path> choose_files(const Context& context, const std::vector<std::string>& patterns);
// By the name's ending.
data::Compression compression_for(const fs::path& path);

}  // namespace etl::flow
