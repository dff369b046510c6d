// The caller's half of `apply`: read the job files, and the SQL beside them.

#include <algorithm>
#include <set>

#include "api/job_files.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"

namespace etl {
namespace {

std::vector<fs::path> find_job_files(const std::vector<std::string>& paths) {
  std::vector<fs::path> files;
  std::set<fs::path> seen;
  for (const fs::path path : paths) {
    std::set<fs::path> found;
    if (!fs::is_directory(path)) found.insert(path);
    for (auto each = found.empty() ? fs::recursive_directory_iterator(path) : fs::recursive_directory_iterator();
         each != fs::end(each); ++each) {
      const std::string name = to_lower(each->path().filename().native());
      if (name.starts_with('.')) {
        each.disable_recursion_pending();
      } else if (name.ends_with(".json") && !name.ends_with(".schema.json") && name != "etl.json") {
        found.insert(each->path());
      }
    }
    if (found.empty()) fail("{} has no job files (*.json)", path.native());
    std::ranges::copy_if(found, std::back_inserter(files),
                         [&](const fs::path& file) { return seen.insert(fs::weakly_canonical(file)).second; });
  }
  return files;
}

}  // namespace

int apply_job_files(const Invocation& invocation) {
  Json arguments = invocation.arguments;
  arguments.erase("paths");
  for (const fs::path& file : find_job_files(invocation.arguments["paths"])) {
    Json& entry = arguments["files"].emplace_back(Json::object());
    entry["path"] = file.native();
    entry["document"] = parse_user_json(read_file(file), file);
  }
  attach_neighbouring_files(arguments["files"]);
  return call_and_print("apply", arguments, invocation);
}

}  // namespace etl
