#include "api/job_files.hpp"

#include <fcntl.h>

#include <algorithm>
#include <functional>
#include <set>

#include "api/home_files.hpp"
#include "base/json.hpp"
#include "base/process.hpp"
#include "base/saved_text.hpp"
#include "base/text.hpp"
#include "model/job_reader.hpp"
#include "step/protocol.hpp"

namespace etl {
namespace {

constexpr std::size_t kLargestAttachment = 16 << 20;

struct PluginStep {
  Json& job;
  Json& step;
  fs::path job_file;
  std::string system;
  std::string job_name;
  std::string where;

  // Empty if it names none.
  std::string file() const { return step.contains("file") && step["file"].is_string() ? step["file"] : ""; }
};

std::vector<Json*> items(Json& value) {
  if (!value.is_array()) return {&value};
  std::vector<Json*> all;
  for (Json& item : value) all.push_back(&item);
  return all;
}

bool has_text(const Json& object, const char* key) { return object.contains(key) && object[key].is_string(); }

void check_shape(const Json& files) {
  const auto is_file = [](const Json& file) { return has_text(file, "path") && file.contains("document"); };
  if (!files.is_array() || !std::ranges::all_of(files, is_file))
    throw UsageError(R"(files must be a list of {"path", "document"})");
}

void for_each_plugin_step(Json& files, const std::function<void(const PluginStep&)>& visit) {
  check_shape(files);
  for (Json& file : files) {
    const std::string path = file["path"];
    Json& document = file["document"];
    if (!document.contains("jobs") || !has_text(document, "system")) continue;
    const std::string system = to_upper(document["system"].get<std::string>());
    for (Json* job : items(document["jobs"])) {
      if (!job->contains("steps") || !has_text(*job, "name")) continue;
      const std::string name = to_upper((*job)["name"].get<std::string>());
      int number = 0;
      for (Json* step : items((*job)["steps"])) {
        ++number;
        if (step->contains("plugin"))
          visit({*job, *step, path, system, name, fmt::format("{}: job {}.{}: step {}", path, system, name, number)});
      }
    }
  }
}

std::string as_utf8(const Fd& file, const std::string& file_name, const PluginStep& at) {
  const Json encoding = at.step.value("file_encoding", Json("UTF-8"));
  const std::string name = encoding.is_string() ? encoding.get<std::string>() : encoding.dump();
  try {
    return decode_saved_text(read_all(file.get(), file_name, kLargestAttachment), name, file_name,
                             R"(save it as UTF-8, or name its encoding in the step's "file_encoding")");
  } catch (const Error& error) {
    fail("{}: {}", at.where, error.what());
  }
}

// It returns no descriptor to leave the file for later.
using FindFile = std::function<Fd(const std::string& name)>;

// Returns whether the job now has the file.
bool attach_one(const PluginStep& at, const std::string& name, const FindFile& find) {
  if (at.job.contains("attachments") && at.job["attachments"].contains(name)) return true;
  const Fd file = find(name);
  if (file) at.job["attachments"][name] = as_utf8(file, name, at);
  return static_cast<bool>(file);
}

// The plugin reports a flow that is malformed, or calls itself.
bool attach_subflows(const PluginStep& at, const Json& flow, const fs::path& folder, const FindFile& find,
                     std::set<std::string>& seen) {
  bool all = true;
  const Json& steps = flow.contains("steps") ? flow["steps"] : flow;
  for (const Json& step : steps) {
    if (!has_text(step, "subflow")) continue;
    const fs::path name = (folder / step["subflow"].get<std::string>()).lexically_normal();
    if (!seen.insert(name).second) continue;
    all = attach_one(at, name, find) && has_text(at.job["attachments"], name.c_str()) &&
          attach_subflows(at, parse_user_json(at.job["attachments"][name].get<std::string>(), name), name.parent_path(),
                          find, seen) &&
          all;
  }
  return all;
}

void attach(const PluginStep& at, const FindFile& find) {
  const fs::path name = at.file();
  if (at.job.contains("attachments") && !at.job["attachments"].is_object()) return;
  bool all = name.empty() || attach_one(at, name, find);
  if (std::set<std::string> seen; all && at.step["plugin"] == "flow") {
    const bool in_file =
        to_lower(name.extension().native()) == ".json" && has_text(at.job["attachments"], name.c_str());
    const Json flow = in_file ? parse_user_json(at.job["attachments"][name].get<std::string>(), name)
                              : at.step.value("steps", Json());
    all = attach_subflows(at, flow, name.parent_path(), find, seen);
  }
  if (all && !name.empty()) at.step.erase("file_encoding");
}

Fd open_in_job_folder(const Home& home, const PluginStep& at, const std::string& file) {
  const fs::path system = home.app() / read_name(at.system, at.where);
  const fs::path job = read_name(at.job_name, at.where);
  for (const fs::path& name : {job / file, job / "bin" / file}) {
    if (std::error_code absent; name.is_relative() && fs::is_regular_file(system / name, absent))
      return open_beneath(system, name);
  }
  fail(R"({}: "file" {} is neither beside the job file nor in {})", at.where, file, (system / job).native());
}

void ask_plugins(const Home& home, const std::vector<StepCheck>& checks, const std::vector<std::string>& places) {
  const Fd answers = memory_file();
  const Finished finished =
      run_program({.argv = {etlstep_program(), "check"}, .descriptors = {{kStepAnswerFd, answers.get()}}},
                  dump_json({{"home", home.root().native()}, {"steps", checks}}));
  const std::string lines = read_memory_file(answers);
  const std::vector<std::string_view> problems = split(lines, '\n');
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (i + 1 >= problems.size())
      fail("{}: its plugin {} while checking it. {}", places[i], describe_exit(finished.status), trim(finished.err));
    const std::string problem = Json::parse(problems[i]);
    if (!problem.empty()) fail("{}: {}", places[i], problem);
  }
}

}  // namespace

void attach_neighbouring_files(Json& files) {
  for_each_plugin_step(files, [](const PluginStep& at) {
    attach(at, [&](const std::string& name) {
      const fs::path path = at.job_file.parent_path() / name;
      if (!fs::is_regular_file(path)) return Fd();
      // Kettle's files name each other through variables, so those that this one calls are found only as it runs.
      const std::string ending = to_lower(path.extension().native());
      if ((ending == ".kjb" || ending == ".ktr") && !at.step.contains("folder")) {
        at.step["folder"] = fs::absolute(at.job_file).parent_path().lexically_normal();
      }
      return open_file(path, O_RDONLY);
    });
  });
}

void check_job_steps(const Home& home, Json& files) {
  std::set<std::string> seen;
  std::vector<StepCheck> checks;
  std::vector<std::string> places;
  for_each_plugin_step(files, [&](const PluginStep& at) {
    attach(at, [&](const std::string& name) { return open_in_job_folder(home, at, name); });
    StepCheck check;
    if (const std::string name = at.file(); !name.empty()) {
      if (!has_text(at.job["attachments"], name.c_str())) return;
      check.attachments[name] = at.job["attachments"][name];
    }
    const Step parsed = read_step(at.step, at.where);
    if (parsed.plugin == "flow" && at.job.contains("attachments")) {
      for (const auto& item : at.job["attachments"].items()) {
        if (item.value().is_string()) check.attachments[item.key()] = item.value();
      }
    }
    check.plugin = parsed.plugin;
    check.options = Json::parse(parsed.options);
    if (!seen.insert(dump_json(check)).second) return;
    checks.push_back(check);
    places.push_back(at.where);
  });
  if (!checks.empty()) ask_plugins(home, checks, places);
}

void check_job_file_scope(const Caller& caller, const Json& files) {
  check_shape(files);
  for (const Json& file : files) {
    const Json& document = file["document"];
    if (caller.limited() && document.contains("calendars"))
      throw Forbidden(fmt::format("all systems share calendars, and {} is limited to some", caller.name));
    caller.require_system(has_text(document, "system") ? to_upper(document["system"].get<std::string>()) : "");
  }
}

Json check_and_apply(Gateway& gateway, Json& arguments) {
  check_job_file_scope(gateway.caller(), arguments["files"]);
  check_job_steps(gateway.home(), arguments["files"]);
  return gateway.forward("apply", arguments);
}

}  // namespace etl
