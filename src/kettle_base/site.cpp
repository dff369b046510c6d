#include "kettle_base/site.hpp"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/machine.hpp"
#include "base/text.hpp"
#include "home/kettle_settings.hpp"
#include "host/step_context.hpp"
#include "kettle_base/paths.hpp"

namespace etl::kettle {
namespace {

ParameterMap jvm_properties() {
  const passwd* account = ::getpwuid(::geteuid());
  std::error_code problem;
  const fs::path temporary = fs::temp_directory_path(problem);
  return {{"java.io.tmpdir", problem ? "/tmp" : temporary.native()},
          {"user.dir", fs::current_path(problem)},
          {"user.home", environment_value("HOME")},
          {"user.name", account != nullptr ? account->pw_name : ""},
          {"os.name", "Linux"},
          {"file.separator", "/"},
          {"path.separator", ":"},
          {"line.separator", "\n"},
          {"file.encoding", "UTF-8"},
          {"Internal.Kettle.Version", "8.2.0.7"},
          {"Internal.Cluster.Size", "1"},
          {"Internal.Slave.Transformation.Number", "0"},
          {"Internal.Step.CopyNr", "0"},
          {"Internal.Step.Partition.Number", "0"},
          {"Internal.Step.Unique.Count", "1"},
          {"Internal.Step.Unique.Number", "0"}};
}

fs::path properties_file(const KettleSettings& settings, const fs::path& home) {
  if (!settings.properties.empty()) return settings.properties;
  std::error_code problem;
  for (const fs::path& folder : {home.empty() ? fs::path(".") : home / "etc", kettle_folder()}) {
    if (fs::exists(folder / "kettle.properties", problem)) return folder / "kettle.properties";
  }
  return {};
}

// A file that was exported from a repository says where in it it was, which tells where the repository's top is.
fs::path implied_repository(const Element& root) {
  const fs::path inside = fs::path(root.word("directory", root.word("info/directory"))).relative_path();
  fs::path top = root.file().parent_path();
  for (auto part = inside.end(); part != inside.begin(); top = top.parent_path()) {
    if (!same_name((--part)->native(), top.filename().native())) return root.file().parent_path();
  }
  return top;
}

}  // namespace

std::optional<Level> find_level(std::string_view code) {
  constexpr std::array kCodes{"Nothing", "Error", "Minimal", "Basic", "Detailed", "Debug", "Rowlevel"};
  const auto* found = std::ranges::find_if(kCodes, [&](const char* each) { return same_name(each, trim(code)); });
  return found == kCodes.end() ? std::nullopt : std::optional(static_cast<Level>(found - kCodes.begin()));
}

fs::path kettle_folder() {
  const std::string home = environment_value("KETTLE_HOME");
  return fs::path(home.empty() ? environment_value("HOME") : home) / ".kettle";
}

Site::Site(data::StepContext& context) : context_(context), variables_(std::make_shared<Variables>(jvm_properties())) {
  repository = settings().repository;
  if (const fs::path file = properties_file(settings(), context.request.home); !file.empty()) {
    for (const auto& [name, value] : parse_properties(read_file(file, kLargestFile), file))
      variables_->set(name, value);
  }
  for (const auto& [name, value] : context.parameters.values()) variables_->set(name, value);
}

const KettleSettings& Site::settings() const {
  static const KettleSettings none;
  return context_.settings.kettle ? *context_.settings.kettle : none;
}

std::shared_ptr<Variables> Site::outer_scope(const Element& root, const ParameterMap& given) const {
  ParameterMap values = given;
  values.insert(context_.parameters.values().begin(), context_.parameters.values().end());
  return Variables::of(root, variables_, values);
}

fs::path Site::path(std::string_view name) const { return map_path(name, settings().paths); }

fs::path Site::called_file(const Element& caller, std::string_view name_tag, std::string_view extension,
                           const Variables& variables) const {
  const std::string filename = variables.expand(caller.word("filename"));
  const std::string name = variables.expand(caller.word(name_tag));
  const fs::path beside = caller.file().parent_path();
  const fs::path top = repository.empty() ? implied_repository(caller.root()) : repository;
  std::vector<fs::path> places;
  if (!name.empty() && (filename.empty() || caller.word("specification_method").starts_with("rep_"))) {
    const std::string directory = variables.expand(caller.word("directory", caller.word("directory_path")));
    const fs::path folder = directory.starts_with("file:") ? path(directory) : top / path(directory).relative_path();
    places = {folder / name};
    if (repository.empty()) places.push_back(beside / name);
  } else if (!filename.empty()) {
    const fs::path file = path(filename);
    places = {file, file.is_absolute() ? top / file.relative_path() : beside / file};
  } else {
    fail("no {} file is named", extension);
  }
  for (const fs::path& place : places) {
    for (const fs::path& file : {in_any_case(place), in_any_case(place.native() + std::string(extension))}) {
      if (std::error_code problem; fs::is_regular_file(file, problem)) return file;
    }
  }
  fail("there is no file {}{}", places[0].native(), places[0].extension() == extension ? "" : extension);
}

void Site::log(Level at, std::string_view subject, std::string_view text) const {
  const std::string line = fmt::format("{} - {}{}", subject, at == Level::Error ? "ERROR: " : "", text);
  const std::lock_guard lock(log_mutex_);
  if (at <= level) context_.reporter.log(line);
  for (const Listener* listener : listeners_) {
    if (at <= listener->level_) listener->hear_(line);
  }
}

Site::Listener::Listener(const Site& site, Level level, std::function<void(std::string_view)> hear)
    : site_(site), level_(level), hear_(std::move(hear)) {
  const std::lock_guard lock(site_.log_mutex_);
  site_.listeners_.push_back(this);
}

Site::Listener::~Listener() {
  const std::lock_guard lock(site_.log_mutex_);
  site_.listeners_.remove(this);
}

}  // namespace etl::kettle
