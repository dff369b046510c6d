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

bool looks_like_flow(const Json& document) {
  return document.is_array() || (document.contains("steps") && !document.contains("system"));
}

// The files that the jobs' steps name, once they are attached.
std::set<fs::path> attached_files(const Json& files) {
  std::set<fs::path> paths;
  for (const Json& file : files) {
    if (!file["document"].contains("jobs")) continue;
    const fs::path folder = fs::path(file["path"].get<std::string>()).parent_path();
    const auto add = [&](const Json& job) {
      if (!job.contains("attachments")) return;
      for (const auto& item : job["attachments"].items()) paths.insert(fs::weakly_canonical(folder / item.key()));
    };
    const Json& jobs = file["document"]["jobs"];
    if (jobs.is_array()) std::ranges::for_each(jobs, add);
    if (jobs.is_object()) add(jobs);
  }
  return paths;
}

// Flows lie beside the job files, and end in .json too.
void leave_out_flows(Json& files) {
  const auto is_flow = [](const Json& file) { return looks_like_flow(file["document"]); };
  if (std::ranges::none_of(files, is_flow)) return;
  const std::set<fs::path> attached = attached_files(files);
  for (const Json& file : files) {
    const std::string path = file["path"];
    if (is_flow(file) && !attached.contains(fs::weakly_canonical(path)))
      fail(R"({} is not a job file, which has "system" and "jobs", nor a flow that a job's step names)", path);
  }
  std::erase_if(files.get_ref<Json::array_t&>(), is_flow);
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
  leave_out_flows(arguments["files"]);
  return call_and_print("apply", std::move(arguments), invocation);
}

}  // namespace etl
