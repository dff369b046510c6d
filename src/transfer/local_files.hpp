#pragma once

#include <functional>
#include <string>
#include <vector>

#include "transfer/access.hpp"

namespace etl::transfer {

// Makes `path` from what `fetch` gives to its sink, and syncs it. Returns what `fetch` does.
bool receive_file(const fs::path& path, const std::function<bool(const Sink&)>& fetch);
bool same_content(const fs::path& left, const fs::path& right);

bool is_pattern(std::string_view text);
// With *, ? and [...], none of which matches a dot in front.
bool matches_pattern(const std::string& pattern, const std::string& name);
// The files that a path with such a pattern as its last part stands for, sorted.
std::vector<fs::path> matching_files(const fs::path& pattern);

}  // namespace etl::transfer
