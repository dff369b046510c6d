#include "legacy/import_command.hpp"

#include <unistd.h>

#include <cstdlib>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/machine.hpp"
#include "base/modules.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "home/owner.hpp"
#include "home/settings.hpp"
#include "home/settings_file.hpp"
#include "ipc/instance_lock.hpp"
#include "ipc/master_client.hpp"
#include "legacy/job_files.hpp"
#include "legacy/standing.hpp"
#include "legacy_copy/entry.hpp"
#include "model/catalog.hpp"
#include "store/import_table.hpp"
#include "store/schema.hpp"

namespace etl::legacy {
namespace {

// The repository's copy, which is removed with this. In a home, one that a crash left is replaced by the next.
class RepositoryCopy {
 public:
  explicit RepositoryCopy(const Home* home) {
    std::string name = home != nullptr ? home->tmp() / "import.db" : fs::temp_directory_path() / "etl-import-XXXXXX";
    if (home != nullptr) {
      fs::remove(name);
    } else if (!Fd(::mkstemp(name.data()))) {
      fail_errno("cannot create {}", name);
    }
    path_ = name;
  }
  RepositoryCopy(const RepositoryCopy&) = delete;
  RepositoryCopy& operator=(const RepositoryCopy&) = delete;
  ~RepositoryCopy() { ::unlink(path_.c_str()); }

  const fs::path& fill(const Invocation& invocation) const {
    module_function<decltype(etl_copy_repository)>("legacy_copy.so", "etl_copy_repository")(invocation, path_);
    return path_;
  }

 private:
  fs::path path_;
};

// A dry run also serves a home that is still ETL Automation's alone.
std::optional<Home> home_to_fill(const Invocation& invocation, bool dry_run) {
  if (!invocation.agent.empty()) throw UsageError("import works on this machine's home, and takes no --agent");
  if (invocation.home_option.empty() && environment_value("AUTO_HOME").empty()) return std::nullopt;
  return dry_run ? Home::locate(invocation.home_option) : invocation.home();
}

// The files as `apply` sends them, checked as it does.
Json checked_documents(const Texts& texts, const Settings& settings) {
  Json files = Json::array();
  for (const auto& [path, text] : texts) files.push_back({{"path", path}, {"document", parse_user_json(text, path)}});
  std::vector<JobFile> read;
  for (const Json& file : files) read.push_back({file["path"], file["document"]});
  Proposal proposal = Proposal::read(read, settings, 1);
  JobId next = 0;
  const Catalog catalog(
      std::move(proposal.definitions), settings, [&](const std::string&) { return next++; }, proposal.file_of_job);
  return files;
}

class Import {
 public:
  explicit Import(const Invocation& invocation)
      : invocation_(invocation),
        dry_run_(invocation.arguments.value("dry_run", false)),
        out_(invocation.arguments.at("out").get<std::string>()),
        home_(home_to_fill(invocation, dry_run_)) {}

  void run() {
    if (home_) act_as_owner(*home_);
    std::optional<InstanceLock> lock;
    if (carries()) lock.emplace(*home_, "import");
    const RepositoryCopy file(carries() ? &*home_ : nullptr);
    if (carries()) require_old_daemons_stopped(*home_);
    const Database copy(file.fill(invocation_), Database::Access::Read);
    OldSite site(copy, report_);
    read_timing(site);
    read_links(site);
    Json request = prepare(site);
    if (!dry_run_) write_files();
    if (carries() && imported_before_.empty()) {
      install_alerts();
      result_.update(ask_master(*home_, "import.site", request, true));
    }
    print(site);
  }

 private:
  bool carries() const { return home_ && !dry_run_; }

  Json prepare(OldSite& site) {
    const Settings settings = home_ ? Settings::load(*home_) : Settings();
    const Zone zone = Zone::named(settings.timezone);
    files_ = make_job_files(site);
    Json request{{"fingerprint", fingerprint_of(site)}, {"note", "imported from ETL Automation"}};
    if (home_ && fs::exists(home_->store_file())) imported_before_ = earlier_import(site, request["fingerprint"], zone);
    request["files"] = checked_documents(files_, settings);
    alerts_ = make_alerts(site);
    if (!alerts_.is_null()) files_["etl.json"] = dump_json({{"alerts", alerts_}}, 2) + "\n";
    for (const char* topic : {"events", "corrections", "reruns", "duplicates"}) report_.add(topic);
    refuse_to_overwrite();
    if (!imported_before_.empty()) return request;

    home_ ? check_scripts(site, home_->app()) : report_.add("no_home");
    const FoundDeliveries found = home_ ? find_deliveries(site, *home_) : FoundDeliveries();
    request["jobs"] = describe_standing(site, found, zone.day_of(wall_clock()));
    for (const auto& entry : found.adopted) {
      for (const Delivery& delivery : entry.second) result_["adopted"].push_back(escape_bytes(delivery.note.native()));
    }
    if (home_ && !alerts_.is_null() && !settings_with_alerts())
      report_.add("alerts_not_installed", (out_ / "etl.json").native());
    return request;
  }

  // When this very state was imported, if it was. Throws if the home cannot take it.
  std::string earlier_import(const OldSite& site, const std::string& fingerprint, const Zone& zone) const {
    const auto store = open_store_for_reading(home_->store_file());
    if (const auto at = time_of_import(*store, fingerprint)) return zone.format(*at);
    std::set<std::string> systems;
    std::set<std::string> jobs;
    for (const auto& entry : site.systems) systems.insert(entry.first);
    for (const OldJob& job : site.jobs) jobs.insert(job.name);
    require_room_for_import(*store, systems, jobs);
    return {};
  }

  // After the import, the files are the site's to edit.
  void refuse_to_overwrite() const {
    for (const auto& [path, text] : files_) {
      if (imported_before_.empty() && fs::exists(out_ / path) && read_file(out_ / path) != text)
        fail("{} exists and differs; import to an empty folder", (out_ / path).native());
    }
  }

  void write_files() const {
    for (const auto& [path, text] : files_) {
      make_folders_durably(fs::absolute(out_ / path).parent_path());
      if (!fs::exists(out_ / path)) write_file_durably(fs::absolute(out_ / path), text);
    }
    if (imported_before_.empty()) write_file_durably(fs::absolute(out_ / "report.txt"), report_.text());
  }

  // Nothing if that would replace the home's own alerts, or lose its comments.
  std::optional<nlohmann::ordered_json> settings_with_alerts() const {
    auto settings = editable_settings(*home_);
    if (!settings || (settings->contains("alerts") && Json(settings->at("alerts")) != alerts_)) return std::nullopt;
    (*settings)["alerts"] = alerts_;
    return settings;
  }

  void install_alerts() const {
    if (alerts_.is_null()) return;
    if (const auto settings = settings_with_alerts()) save_settings(*home_, *settings);
  }

  std::string outcome() const {
    if (!imported_before_.empty())
      return "This repository was imported at " + imported_before_ + "; the home is unchanged.";
    const std::string adopted = counted(static_cast<std::int64_t>(result_["adopted"].size()), "control file");
    if (dry_run_) return fmt::format("This is a dry run, and nothing is written. It would adopt {}.", adopted);
    if (!home_) return "The job files are in " + out_.native() + ".";
    return fmt::format("The job files are in {}, and are applied. Carried over: {}, {} and {}.", out_.native(),
                       counted(result_["attempts"], "past attempt"),
                       counted(result_["received_files"], "received file"), adopted + " of unfinished runs");
  }

  void print(const OldSite& site) {
    if (!invocation_.json) {
      return fmt::print("Read {} in {}. {}\n{}", counted(static_cast<std::int64_t>(site.jobs.size()), "job"),
                        counted(static_cast<std::int64_t>(site.systems.size()), "system"), outcome(), report_.text());
    }
    result_.update({{"systems", site.systems.size()},
                    {"jobs", site.jobs.size()},
                    {"dry_run", dry_run_},
                    {"already_imported", !imported_before_.empty()},
                    {"findings", report_.json()}});
    for (const auto& entry : files_) result_["files"].push_back(out_ / entry.first);
    fmt::print("{}\n", dump_json(result_, 2));
  }

  const Invocation& invocation_;
  bool dry_run_;
  fs::path out_;
  std::optional<Home> home_;
  Report report_;
  Texts files_;
  Json alerts_;
  std::string imported_before_;
  Json result_{{"adopted", Json::array()}, {"attempts", 0}, {"received_files", 0}};
};

int run_import(const Invocation& invocation) {
  if (!invocation.arguments.contains("odbc") && !invocation.arguments.contains("connection"))
    throw UsageError("name the repository with --odbc or --connection");
  Import(invocation).run();
  return 0;
}

}  // namespace

CliCommand import_command() {
  using Kind = ArgumentKind;
  return {{"import",
           "Take over the jobs, state and queue of ETL Automation",
           {{"odbc", Kind::Text, "Its repository, as an ODBC connection string; $ETL_PASSWORD gives the password"},
            {"connection", Kind::Text, "Its repository, as a connection of etc/etl.json"},
            {"out", Kind::Text, "The folder for the job files and the report", true},
            {"schema", Kind::Text, "The schema or database of its tables (default: $AUTO_DB, none, or ETL)"},
            {"encoding", Kind::Text, "Of its text, where the driver does not give UTF-8"},
            {"dry_run", Kind::Flag, "Only report"}}},
          run_import};
}

}  // namespace etl::legacy
