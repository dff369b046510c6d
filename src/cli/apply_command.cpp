// The caller's half of `apply`: read the files, attach the SQL they name, and let the plugins check their steps.

#include <iconv.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "model/job_reader.hpp"
#include "step/protocol.hpp"

namespace etl {
namespace {

constexpr std::size_t kLargestAttachment = 16 << 20;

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

std::string read_as_utf8(const fs::path& file, const std::string& encoding, const std::string& where) {
  std::string bytes = read_file(file, kLargestAttachment);
  iconv_t converter = ::iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) fail("{}: there is no encoding \"{}\"", where, encoding);
  std::string text(4 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  ::iconv(converter, &in, &in_left, &out, &out_left);
  ::iconv_close(converter);
  text.resize(text.size() - out_left);
  if (in_left > 0 || text.find('\0') != std::string::npos) {
    fail(R"({}: line {} of {} is not {}; save it as UTF-8, or name its encoding in the step's "file_encoding")", where,
         in_left > 0 ? std::ranges::count(text, '\n') + 1 : 1, file.native(), encoding);
  }
  return std::string(without_bom(text));
}

// What is malformed in other ways is passed over here, and reported by the master.
class Preparer {
 public:
  explicit Preparer(Home home) : home_(std::move(home)) {}

  Json read(const fs::path& file) {
    Json document = parse_user_json(read_file(file), file);
    if (!document.contains("jobs") || !document.contains("system") || !document["system"].is_string()) return document;
    const std::string system = to_upper(document["system"].get<std::string>());
    for (Json* job : items(document["jobs"])) {
      if (!job->contains("steps") || !job->contains("name") || !(*job)["name"].is_string()) continue;
      const std::string name = to_upper((*job)["name"].get<std::string>());
      int number = 0;
      for (Json* step : items((*job)["steps"])) {
        ++number;
        if (!step->contains("plugin")) continue;
        const fs::path app = home_.app() / system / name;
        prepare(*job, *step, {file.parent_path(), app, app / "bin"},
                fmt::format("{}: job {}.{}: step {}", file.native(), system, name, number));
      }
    }
    return document;
  }

  void check_steps() const {
    if (checks_.empty()) return;
    const Fd answers = memory_file();
    const Finished finished =
        run_program({.argv = {etlstep_program(), "check"}, .descriptors = {{kStepAnswerFd, answers.get()}}},
                    dump_json({{"home", home_.root().native()}, {"steps", checks_}}));
    const std::string lines = read_memory_file(answers);
    const std::vector<std::string_view> problems = split(lines, '\n');
    for (std::size_t i = 0; i < places_.size(); ++i) {
      if (i + 1 >= problems.size())
        fail("{}: its plugin {} while checking it. {}", places_[i], describe_exit(finished.status), trim(finished.err));
      const std::string problem = Json::parse(problems[i]);
      if (!problem.empty()) fail("{}: {}", places_[i], problem);
    }
  }

 private:
  static std::vector<Json*> items(Json& value) {
    if (!value.is_array()) return {&value};
    std::vector<Json*> all;
    for (Json& item : value) all.push_back(&item);
    return all;
  }

  void prepare(Json& job, Json& step, const std::vector<fs::path>& folders, const std::string& where) {
    StepCheck check;
    if (step.contains("file") && step["file"].is_string()) {
      const std::string name = step["file"];
      const Json encoding = step.value("file_encoding", Json("UTF-8"));
      step.erase("file_encoding");
      Json& attachments = job["attachments"];
      if (!attachments.is_null() && !attachments.is_object()) return;
      if (!attachments.contains(name)) {
        const auto folder =
            std::ranges::find_if(folders, [&](const fs::path& each) { return fs::is_regular_file(each / name); });
        if (folder == folders.end())
          fail(R"({}: "file" {} is neither beside the job file nor in {})", where, name, folders[1].native());
        attachments[name] =
            read_as_utf8(*folder / name, encoding.is_string() ? encoding.get<std::string>() : encoding.dump(), where);
      }
      if (attachments[name].is_string()) check.attachments[name] = attachments[name];
    }
    const Step parsed = read_step(step, where);
    check.plugin = parsed.plugin;
    check.options = Json::parse(parsed.options);
    if (!seen_.insert(dump_json(check)).second) return;
    checks_.push_back(check);
    places_.push_back(where);
  }

  Home home_;
  std::set<std::string> seen_;
  std::vector<StepCheck> checks_;
  std::vector<std::string> places_;
};

}  // namespace

int apply_job_files(const Invocation& invocation) {
  Preparer preparer(invocation.home());
  Json arguments = invocation.arguments;
  arguments.erase("paths");
  for (const fs::path& file : find_job_files(invocation.arguments["paths"])) {
    Json& entry = arguments["files"].emplace_back(Json::object());
    entry["path"] = file.native();
    entry["document"] = preparer.read(file);
  }
  preparer.check_steps();
  return call_and_print("apply", arguments, invocation);
}

}  // namespace etl
