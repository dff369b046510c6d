#pragma once

#include <string>
#include <string_view>

#include "base/files.hpp"

namespace etl {

// Why, for the log.
inline constexpr std::string_view kLeftover = "it looks like a lock, a backup or an unfinished copy";

// Whether a wildcard passes over this name, as a lock, backup or unfinished copy that a tool left in the folder. A
// pattern that itself spells out what marks the name, such as *.part, takes it.
bool is_leftover_name(const std::string& name, std::string_view pattern);
// Also a.csv.bak and a.csv.orig, if a.csv is there too.
bool is_leftover(const fs::path& file, std::string_view pattern);

}  // namespace etl
