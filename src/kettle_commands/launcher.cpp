#include "kettle_commands/launcher.hpp"

#include <fcntl.h>

#include <csignal>
#include <set>

#include "base/machine.hpp"
#include "base/text.hpp"
#include "home/owner.hpp"
#include "host/step_context.hpp"
#include "kettle/transformation.hpp"
#include "kettle_base/clock.hpp"
#include "kettle_base/paths.hpp"
#include "kettle_jobs/job.hpp"
#include "version.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::kettle {
namespace {

enum ExitCode : std::uint8_t {
  kSucceeded = 0,
  kHadErrors = 1,
  kUnexpected = 2,
  kNotInitialised = 3,
  kShowedVersion = 6,
  kNotLoaded = 7,
  kShowedUsage = 9
};

// Those of Kettle's own list that are folders.
std::map<std::string, std::string> file_repositories() {
  std::map<std::string, std::string> folders;
  const fs::path list = kettle_folder() / "repositories.xml";
  for (const Element& each : fs::exists(list) ? Element::load(list).list("repository") : std::vector<Element>()) {
    if (each.has("base_directory")) folders[each.word("name")] = each.word("base_directory");
  }
  return folders;
}

class Launcher {
 public:
  Launcher(Tool tool, const Flags& flags)
      : is_pan_(tool == Tool::Pan), ending_(is_pan_ ? ".ktr" : ".kjb"), flags_(flags) {
    if (environment_value("AUTO_HOME").empty()) return;
    const Home home = Home::open({});
    act_as_owner(home);
    settings_ = Settings::load(home);
    request_.home = home.root();
    request_.parameters = settings_.params;
    request_.parameters["AUTO_HOME"] = home.root();
  }

  int run() {
    const std::string log_name = flags_.get(flags_.values.contains("logfile") ? "logfile" : "log");
    const Fd log_file = log_name.empty() ? Fd() : open_file(log_name, O_WRONLY | O_CREAT | O_APPEND);
    const auto log = [&](std::string_view line) {
      const std::string stamped = stamped_line(line);
      std::fwrite(stamped.data(), 1, stamped.size(), stdout);
      std::fflush(stdout);
      if (log_file) write_all(log_file.get(), stamped, log_name);
    };
    data::StepContext step(request_, settings_, {log, [](std::int64_t, double) {}});
    Site site(step);
    site.level = find_level(flags_.get("level")).value_or(Level::Basic);
    take_java_options(site);
    flow::Session session(step, flow::Purpose::Run);
    Element root;
    Call call;
    try {
      choose_repository(site);
      if (list(site)) return is_pan_ ? kSucceeded : kNotLoaded;
      root = Element::load(chosen_file(site));
      if (flags_.is_on("listparam")) return list_parameters(root), kNotLoaded;
      call = {site.outer_scope(root, declared_only(site, root)), flags_.arguments};
      is_pan_ ? check_transformation(site, session, root, call) : check_job(root);
      root.require_supported();
    } catch (const std::exception& error) {
      fmt::print(stderr, "ERROR: cannot load the {}: {}\n", is_pan_ ? "transformation" : "job", error.what());
      return kNotLoaded;
    }
    data::cancel_on_signals();
    return report(site, call,
                  is_pan_ ? run_transformation(site, session, root, call) : run_job(site, session, root, call));
  }

 private:
  // Scripts pass variables to Kettle as -DNAME=VALUE in these.
  static void take_java_options(Site& site) {
    const std::string options = environment_value("PENTAHO_DI_JAVA_OPTIONS") + " " + environment_value("OPT");
    for (const std::string_view word : split_words(options)) {
      const std::size_t equals = word.find('=');
      if (word.starts_with("-D") && equals != std::string_view::npos)
        site.variables()->set(std::string(word.substr(2, equals - 2)), std::string(word.substr(equals + 1)));
    }
  }

  void choose_repository(Site& site) const {
    const std::string name =
        flags_.values.contains("rep") ? flags_.get("rep") : site.variables()->get("KETTLE_REPOSITORY");
    if (flags_.is_on("norep")) return site.repository.clear();
    if (name.empty() || !site.repository.empty()) return;
    const auto known = file_repositories();
    const fs::path folder = site.path(known.contains(name) ? known.at(name) : name);
    if (fs::is_directory(folder)) {
      site.repository = fs::absolute(folder);
    } else if (flags_.get("file").empty()) {
      fail(R"(no folder stands in for the repository {}; give one as -rep, or as "kettle": {{"repository": ...}})",
           name);
    }
  }

  fs::path chosen_folder(const Site& site) const {
    if (site.repository.empty()) fail("give -file, or -rep with -dir and -{}", is_pan_ ? "trans" : "job");
    return in_any_case(site.repository / site.path(flags_.get("dir")).relative_path());
  }

  fs::path chosen_file(const Site& site) const {
    const std::string name = flags_.get(is_pan_ ? "trans" : "job");
    if (!flags_.get("file").empty() && (name.empty() || site.repository.empty()))
      return fs::path(flags_.get("initialDir")) / site.path(flags_.get("file"));
    return in_any_case(chosen_folder(site) / (name + ending_));
  }

  bool list(const Site& site) const {
    std::set<std::string> names;
    const bool files = flags_.is_on(is_pan_ ? "listtrans" : "listjobs");
    if (flags_.is_on("listrep")) {
      if (!site.repository.empty()) names.insert(site.repository);
      for (const auto& [name, folder] : file_repositories()) names.insert(fmt::format("{} : {}", name, folder));
    } else if (files || flags_.is_on("listdir")) {
      for (const fs::directory_entry& each : fs::directory_iterator(chosen_folder(site))) {
        if (files ? each.path().extension() == ending_ : each.is_directory())
          names.insert(files ? each.path().stem() : each.path().filename());
      }
    } else {
      return false;
    }
    for (const std::string& name : names) fmt::print("{}\n", name);
    return true;
  }

  void list_parameters(const Element& root) const {
    for (const Element& each :
         root.list(same_name(root.tag(), "job") ? "parameters/parameter" : "info/parameters/parameter")) {
      const auto given = flags_.parameters.find(each.word("name"));
      fmt::print("Parameter: {}={}{} : {}\n", each.word("name"), given != flags_.parameters.end() ? given->second : "",
                 each.has("default_value") ? ", default=" + each.text("default_value") : "", each.text("description"));
    }
  }

  ParameterMap declared_only(const Site& site, const Element& root) const {
    const ParameterMap declared = declared_parameters(root);
    ParameterMap given;
    for (const auto& [name, value] : flags_.parameters) {
      if (declared.contains(name)) {
        given[name] = value;
      } else {
        site.log(Level::Minimal, name_of(root),
                 fmt::format("-param:{} is ignored, as no such parameter is declared", name));
      }
    }
    return given;
  }

  int report(const Site& site, const Call& call, const Result& result) const {
    const char* tool = is_pan_ ? "Pan" : "Kitchen";
    for (std::size_t i = 0; is_pan_ && i < result.steps.size(); ++i) {
      const LineCounts& lines = result.steps[i].lines;
      site.log(Level::Basic, result.steps[i].name,
               fmt::format("Finished processing (I={}, O={}, R={}, W={}, U={}, E={})", lines.input, lines.output,
                           lines.read, lines.written, lines.updated, lines.rejected));
    }
    site.log(Level::Minimal, tool, "Finished!");
    if (result.errors == 0) return kSucceeded;
    site.log(Level::Error, tool, "Finished with errors: " + result.message);
    if (!is_pan_) return kHadErrors;
    if (result.steps.empty()) return kNotInitialised;
    return static_cast<int>(parse_integer(call.variables->get("KETTLE_TRANS_PAN_JVM_EXIT_CODE")).value_or(kHadErrors));
  }

  bool is_pan_;
  std::string ending_;
  const Flags& flags_;
  Settings settings_;
  StepRequest request_;
};

}  // namespace

int launch(Tool tool, int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  try {
    const Flags flags(tool, std::span(argv, static_cast<std::size_t>(argc)).subspan(1));
    if (argc == 1 || (flags.values.empty() && flags.arguments == std::vector<std::string>{"--help"})) {
      fmt::print("{}", usage_of(tool));
      return kShowedUsage;
    }
    if (flags.is_on("version")) {
      fmt::print("etlauto {}, which runs the files of Kettle 8.2\n", ETL_VERSION);
      if (flags.values.size() == 1) return kShowedVersion;
    }
    return Launcher(tool, flags).run();
  } catch (const UsageError& error) {
    fmt::print(stderr, "ERROR: {}\n{}", error.what(), usage_of(tool));
    return kShowedUsage;
  } catch (const std::exception& error) {
    fmt::print(stderr, "ERROR: {}\n", error.what());
    return kUnexpected;
  }
}

}  // namespace etl::kettle
