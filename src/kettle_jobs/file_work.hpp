#pragma once

// What the entries do with files. A file appears whole or not at all, and a source goes only once its copy is synced.

#include <vector>

#include "kettle_jobs/entry.hpp"

namespace etl::kettle {

// The files in a folder whose names the wildcard takes, sorted. Links to folders are not followed.
std::vector<fs::path> files_in(const fs::path& folder, const Wildcard& wildcard, bool subfolders);
// The same for a folder; a file stands for itself, and what is not there for nothing.
std::vector<fs::path> files_at(const fs::path& path, const Wildcard& wildcard, bool subfolders);
std::vector<fs::path> folders_in(const fs::path& folder);

// Throws unless it is there, or may be made.
void require_folder(const fs::path& folder, bool may_create);
// Both make the target's folder and replace the target.
void copy_whole(const fs::path& source, const fs::path& target);
void move_whole(const fs::path& source, const fs::path& target);
// The path with the time added to its name, so that no file has it.
fs::path unused_name(const fs::path& path, std::string_view mask, bool before_extension);
// Throws for the root, the home or the user's folder, or one around them, as an empty variable may have led there.
void require_deletable(const Entry& entry, const fs::path& folder);

}  // namespace etl::kettle
