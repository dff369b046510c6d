#include "kettle_jobs/file_work.hpp"

#include <algorithm>

#include "host/step_context.hpp"
#include "kettle_base/clock.hpp"
#include "kettle_files/file_list.hpp"

namespace etl::kettle {

std::vector<fs::path> files_in(const fs::path& folder, const Wildcard& wildcard, bool subfolders) {
  std::vector<fs::path> files;
  for (auto each = fs::recursive_directory_iterator(folder); each != fs::recursive_directory_iterator(); ++each) {
    if (!subfolders) each.disable_recursion_pending();
    if (each->is_regular_file() && wildcard.takes(each->path().filename().native())) files.push_back(each->path());
  }
  std::ranges::sort(files);
  return files;
}

std::vector<fs::path> files_at(const fs::path& path, const Wildcard& wildcard, bool subfolders) {
  if (fs::is_directory(path)) return files_in(path, wildcard, subfolders);
  return fs::exists(path) ? std::vector{path} : std::vector<fs::path>();
}

std::vector<fs::path> folders_in(const fs::path& folder) {
  std::vector<fs::path> folders;
  for (const fs::directory_entry& each : fs::recursive_directory_iterator(folder)) {
    if (each.is_directory() && !each.is_symlink()) folders.push_back(each.path());
  }
  std::ranges::sort(folders);
  return folders;
}

void require_folder(const fs::path& folder, bool may_create) {
  if (!may_create && !fs::is_directory(folder)) fail("there is no folder {}", folder.native());
  make_folders_durably(folder);
}

void copy_whole(const fs::path& source, const fs::path& target) {
  if (fs::exists(target) && fs::equivalent(source, target)) fail("{} would be copied onto itself", source.native());
  transfer_file(source, target, false);
}

void move_whole(const fs::path& source, const fs::path& target) {
  make_folders_durably(target.parent_path());
  transfer_file(source, target, true);
}

fs::path unused_name(const fs::path& path, std::string_view mask, bool before_extension) {
  const std::string ending = before_extension ? path.extension().native() : "";
  const std::string start = path.native().substr(0, path.native().size() - ending.size()) + clock_text(mask);
  fs::path name = start + ending;
  for (int count = 2; fs::exists(name); ++count) name = fmt::format("{}_{}{}", start, count, ending);
  return name;
}

void require_deletable(const Entry& entry, const fs::path& folder) {
  const fs::path real = fs::canonical(folder);
  const fs::path& home = entry.job.session.step.request.home;
  for (const fs::path& kept : {fs::path("/"), home, fs::path(entry.variables.get("user.home"))}) {
    if (kept.empty()) continue;
    const fs::path whole = fs::weakly_canonical(kept);
    if (std::ranges::mismatch(real, whole).in1 == real.end())
      fail("it will not empty {}, which is or holds {}", folder.native(), kept.native());
  }
}

}  // namespace etl::kettle
