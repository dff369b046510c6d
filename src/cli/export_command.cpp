#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"

namespace etl {
namespace {

using Files = std::map<fs::path, std::string>;

// One member to a line, with `first` at the top, and the items of `spread` each on their own.
std::string layout(const Json& object, const std::string& first, const std::string& spread, const std::string& indent) {
  std::vector<std::string> lines;
  for (const auto& [key, value] : object.items()) {
    if (key != spread)
      lines.insert(key == first ? lines.begin() : lines.end(), dump_json(key) + ": " + dump_json(value));
  }
  if (object.contains(spread)) {
    std::vector<std::string> items;
    for (const Json& item : object[spread].is_array() ? object[spread] : Json::array({object[spread]})) {
      items.push_back("\n    " + indent +
                      (spread == "jobs" ? layout(item, "name", "steps", indent + "    ") : dump_json(item)));
    }
    lines.push_back(fmt::format("\"{}\": [{}\n  {}]", spread, join(items, ","), indent));
  }
  return fmt::format("{{\n  {0}{1}\n{0}}}", indent, join(lines, ",\n  " + indent));
}

// An attachment whose name would leave the folder, or is taken by other text, stays inside the job file.
void detach_files(Json& job, const fs::path& folder, Files& files) {
  if (!job.contains("attachments")) return;
  Json kept = Json::object();
  for (const auto& [name, text] : job["attachments"].items()) {
    const fs::path path(name);
    const bool inside = path.is_relative() && path == path.lexically_normal() && *path.begin() != ".." &&
                        !to_lower(name).ends_with(".json");
    if (!inside || files.emplace(folder / path, text).first->second != text.get<std::string>()) kept[name] = text;
  }
  job.erase("attachments");
  if (!kept.empty()) job["attachments"] = kept;
}

}  // namespace

int export_job_files(const Invocation& invocation) {
  Json arguments = invocation.arguments;
  const fs::path root = arguments["folder"].get<std::string>();
  arguments.erase("folder");
  Json applied = Client(invocation).call("jobs export", arguments);

  Files files;
  if (!applied["calendars"].empty())
    files[root / "calendars.json"] = dump_json({{"calendars", applied["calendars"]}}, 2) + "\n";
  for (const auto& [name, system] : applied["systems"].items()) {
    for (Json& job : system["jobs"]) detach_files(job, root / name, files);
    files[root / name / "jobs.json"] = layout(system, "system", "jobs", "") + "\n";
  }
  std::vector<std::string> paths;
  for (const auto& [path, text] : files) {
    if (fs::exists(path) && read_file(path) != text)
      fail("{} exists and differs; export to an empty folder", path.native());
    paths.push_back(path);
  }
  for (const auto& [path, text] : files) {
    fs::create_directories(path.parent_path());
    write_file(path, text);
  }
  fmt::print("{}\n", invocation.json ? dump_json(paths, 2) : join(paths, "\n"));
  return 0;
}

}  // namespace etl
