#pragma once

// Logs and scripts, as far as callers may reach them. No name leads out of its folder, not even by a symbolic link.

#include <string>
#include <string_view>

#include "api/gateway.hpp"

namespace etl {

// Throws NotFound unless there is such a file in the folder or below it, and another Error if it cannot be read.
Fd open_beneath(const fs::path& folder, const fs::path& name);

// Fewer bytes come only at the end of the file.
std::string read_range(const Fd& file, std::int64_t offset, std::int64_t length);

// `file` is SYS/YYYYMMDD/name.
Fd open_log(const Gateway& gateway, const std::string& file);
Fd open_script(const Gateway& gateway, const std::string& job, const std::string& name);
// Throws unless `script put` could write there.
fs::path script_path(Gateway& gateway, const std::string& job, const std::string& name);

Json read_log(Gateway& gateway, const Json& arguments);
Json list_scripts(Gateway& gateway, const Json& arguments);
Json get_script(Gateway& gateway, const Json& arguments);
Json put_script(Gateway& gateway, const Json& arguments);

}  // namespace etl
