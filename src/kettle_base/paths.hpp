#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/files.hpp"

namespace etl::kettle {

// The file that Kettle's name for it means here. Understands file: names and backslashes, and replaces the longest
// start that `mapping` has. Throws for a drive or a share that it lacks, and for other schemes.
fs::path map_path(std::string_view name, const std::map<std::string, fs::path>& mapping);
// "ftp" for ftp://..., "zip" for zip:file:...; empty for a name on this machine.
std::string foreign_scheme(std::string_view name);
// As Kettle writes it: file:///...
std::string file_uri(const fs::path& path);
// Files written on Windows often spell a name in another letter case. Returns `path` if it exists or nothing else fits.
fs::path in_any_case(const fs::path& path);

}  // namespace etl::kettle
