#include "clean/cleaner.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "home/settings.hpp"
#include "ipc/master_client.hpp"
#include "schedule/run_book.hpp"
#include "step/protocol.hpp"
#include "store/definition_table.hpp"
#include "store/schema.hpp"

namespace etl {
namespace {

// Small enough that the master's other work is not held up.
constexpr std::size_t kRowsPerRequest = 2000;

std::vector<fs::path> children(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code not_a_folder;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, not_a_folder)) paths.push_back(entry.path());
  std::ranges::sort(paths);
  return paths;
}

class Cleaner {
 public:
  Cleaner(const Home& home, Instant now, bool dry_run, const std::atomic<bool>& stopping)
      : home_(home),
        settings_(Settings::load(home)),
        zone_(Zone::named(settings_.timezone)),
        today_(zone_.day_of(now)),
        dry_run_(dry_run),
        stopping_(stopping),
        store_(open_store_for_reading(home.store_file())) {
    for (Query row = store_->query("SELECT name, body FROM definitions WHERE kind = 'system' AND retired IS NULL");
         row.next();) {
      definitions_.add({Definition::Kind::System, row.text(0), row.text(1)}, settings_);
    }
  }

  Json run() {
    clean_folders();
    clean_daemon_logs();
    clean_scratch();
    clean_history();
    if (!dry_run_) clean_ledger();
    return std::move(report_);
  }

 private:
  Retention keep(const std::string& system) const {
    const auto found = definitions_.systems.find(system);
    return found == definitions_.systems.end() ? settings_.keep : found->second.keep;
  }

  bool expired(std::string_view digits, int days) const {
    const auto day = all_digits(digits) ? Date::try_parse(digits) : std::nullopt;
    return days > 0 && day && *day < today_ - days;
  }

  Json ask(const std::string& request, Json arguments) const {
    arguments["dry_run"] = dry_run_;
    return ask_master(home_, request, arguments, true);
  }

  std::string relative(const fs::path& path) const {
    return escape_bytes(path.lexically_relative(home_.root()).native());
  }

  // Only folders named for a day are ours to remove.
  std::vector<fs::path> expired_folders() const {
    std::vector<fs::path> found;
    const auto search = [&](const fs::path& parent, int days) {
      for (const fs::path& folder : children(parent)) {
        if (expired(folder.filename().native(), days) && fs::is_directory(fs::symlink_status(folder)))
          found.push_back(folder);
      }
    };
    for (const Area area : {Area::Complete, Area::Bypass, Area::Corrupt, Area::Duplicate, Area::Error}) {
      for (const fs::path& system : children(home_.area(area))) search(system, keep(system.filename()).data);
    }
    search(home_.area(Area::Unknown), settings_.keep_unknown);
    for (const fs::path& system : children(home_.log())) search(system, keep(system.filename()).logs);
    return found;
  }

  void clean_folders() {
    const std::vector<fs::path> folders = expired_folders();
    constexpr std::size_t kFoldersPerRequest = 50;
    for (std::size_t first = 0; first < folders.size() && !stopping_; first += kFoldersPerRequest) {
      const auto some = std::span(folders).subspan(first, std::min(kFoldersPerRequest, folders.size() - first));
      Json arguments;
      for (const fs::path& folder : some) arguments["folders"].push_back(relative(folder));
      const Json needed = ask("clean.folders", arguments);
      needed_files_ = needed["files"].get<std::set<std::string>>();
      needed_rejects_ = needed["rejects"].get<std::set<std::string>>();
      for (const fs::path& folder : some) remove_and_report(folder);
    }
  }

  void clean_daemon_logs() {
    for (const fs::path& file : children(home_.log())) {
      const std::string name = file.stem();
      const bool ours = name.starts_with("etl") && file.extension() == ".log";
      if (ours && expired(name.substr(name.rfind('_') + 1), settings_.keep_daemon_logs)) remove_and_report(file);
    }
  }

  // A killed Teradata loader leaves its tmp/load-<start>-<pid>, and a killed Kettle step its append-<start>-<name>.
  void clean_scratch() {
    constexpr int kLongestLoadByHand = 7;
    const Instant before = store_->number(
        "SELECT min(coalesce(min(started), ?1), ?1) FROM runs r INDEXED BY runs_unfinished CROSS JOIN attempts USING "
        "(job_id, date) WHERE r.status IN ('waiting', 'running', 'failed') AND ended IS NULL",
        zone_.at(today_ - kLongestLoadByHand));
    for (const fs::path& folder : children(home_.tmp())) {
      const std::string name = folder.filename();
      const auto words = split(name, '-');
      if (words.size() != 3 || words[1].size() != 13) continue;
      const bool ours = words[0] == "load" ? all_digits(words[2]) : words[0] == "append" && words[2].size() == 16;
      if (ours && parse_integer(words[1]).value_or(before) < before) remove_and_report(folder);
    }
  }

  bool is_needed(const fs::path& file) const {
    const std::string name = file.filename();
    const std::string system = file.parent_path().parent_path().filename();
    return needed_files_.contains(relative(file)) ||
           needed_rejects_.contains(system + "/" + name.substr(0, name.find('.') + 1));
  }

  struct Tally {
    std::int64_t files = 0, bytes = 0, kept = 0;
  };

  void remove(const fs::path& path, Tally& tally) {
    const fs::file_status status = fs::symlink_status(path);
    const std::int64_t kept_before = tally.kept;
    if (fs::is_directory(status)) {
      for (const fs::path& child : children(path)) remove(child, tally);
    } else if (is_needed(path)) {
      ++tally.kept;
    } else {
      ++tally.files;
      tally.bytes += fs::is_regular_file(status) ? static_cast<std::int64_t>(fs::file_size(path)) : 0;
    }
    if (!dry_run_ && tally.kept == kept_before) fs::remove(path);
  }

  void remove_and_report(const fs::path& path) {
    Tally tally;
    try {
      remove(path, tally);
    } catch (const fs::filesystem_error& error) {
      report_["problems"].push_back(error.what());
    }
    report_["folders"].push_back(
        {{"path", relative(path)}, {"files", tally.files}, {"bytes", tally.bytes}, {"kept", tally.kept}});
  }

  void remove_rows(const char* kind, Json& rows, std::size_t at_least) {
    if (rows.size() < at_least) return;
    const Json removed = ask("clean.history", {{kind, std::exchange(rows, Json::array())}});
    report_[kind] = report_[kind].get<std::int64_t>() + removed.value(kind, 0);
  }

  // Job by job, so that no long read keeps the store's log from being folded in.
  void clean_history() {
    std::vector<std::pair<std::optional<std::int64_t>, int>> owners{{std::nullopt, settings_.keep.history}};
    for (Query job = store_->query("SELECT id, system FROM jobs"); job.next();)
      owners.emplace_back(job.integer(0), keep(job.text(1)).history);
    std::map<const char*, Json> rows;
    const auto collect = [&](const char* kind, std::string_view sql, std::optional<std::int64_t> job, Instant before) {
      std::vector<Json> found;
      for (Query row = store_->query(sql, job, before); row.next();) found.push_back(Json::parse(row.text(0)));
      for (Json& each : found) {
        rows[kind].push_back(std::move(each));
        remove_rows(kind, rows[kind], kRowsPerRequest);
      }
    };
    for (const auto& [job, days] : owners) {
      if (days == 0 || stopping_) continue;
      const Instant before = zone_.at(today_ - days);
      collect("runs",
              "SELECT json_array(job_id, date, updated) FROM runs WHERE job_id = ? AND updated < ? AND status IN "
              "('done', 'skipped')",
              job, before);
      collect("deliveries", "SELECT id FROM deliveries WHERE job_id IS ? AND received < ? AND set_aside IS NOT NULL",
              job, before);
      collect(
          "events",
          "SELECT id FROM events e WHERE job_id IS ? AND at < ? AND NOT EXISTS (SELECT 1 FROM runs r WHERE r.job_id = "
          "e.job_id AND r.date = e.date AND r.status IN ('waiting', 'running', 'failed'))",
          job, before);
    }
    for (auto& [kind, rest] : rows) remove_rows(kind, rest, 1);
  }

  // A connection that fails is not tried again in this pass, and holds up no other's ledger.
  void clean_ledger() {
    Json failed = Json::object();
    for (Json last = Json::array({-1, ""}); !stopping_;) {
      Json runs;
      Json keys;
      for (Query row = store_->query("SELECT job_id, name, date FROM cleaned_runs JOIN jobs ON id = job_id WHERE "
                                     "(job_id, date) > (?, ?) ORDER BY job_id, date LIMIT ?",
                                     last[0].get<std::int64_t>(), last[1].get<std::string>(), kRowsPerRequest);
           row.next();) {
        keys.push_back(Json::array({row.integer(0), row.text(2)}));
        runs.push_back({{"job", row.text(1)}, {"date", row.text(2)}});
      }
      if (keys.empty() || !forget(runs, failed)) break;
      // Otherwise the runs stay listed, so the next pass tries again.
      if (failed.empty()) ask("clean.ledger", {{"runs", keys}});
      last = keys.back();
    }
    for (const auto& [name, problem] : failed.items())
      report_["problems"].push_back(fmt::format("connection {}: {}", name, problem.get<std::string>()));
  }

  // Adds to `failed`, which has a problem for each connection. False if etlstep gave no answer.
  bool forget(const Json& runs, Json& failed) {
    // One of these dates may have been rerun since it was listed, and that run's generation tells when it began.
    const Json request{{"home", home_.root().native()},
                       {"home_id", read_home_id(*store_)},
                       {"runs", runs},
                       {"generation_limit", kFirstGenerationAfterCleaning + zone_.at(today_ - 1) + kHour},
                       {"left_out", failed}};
    const Fd answer = memory_file();
    const Finished step = run_program(
        {.argv = {etlstep_program(), "forget"}, .descriptors = {{kStepAnswerFd, answer.get()}}}, dump_json(request));
    const Json result = Json::parse(read_memory_file(answer), nullptr, false);
    if (result.is_discarded()) {
      report_["problems"].push_back("etlstep " + describe_exit(step.status) + ": " + step.err);
      return false;
    }
    report_["ledger_rows"] = report_["ledger_rows"].get<std::int64_t>() + result["removed"].get<std::int64_t>();
    failed.update(result["problems"]);
    return true;
  }

  const Home& home_;
  Settings settings_;
  Zone zone_;
  Date today_;
  bool dry_run_;
  const std::atomic<bool>& stopping_;
  std::unique_ptr<Database> store_;
  Definitions definitions_;
  std::set<std::string> needed_files_;
  std::set<std::string> needed_rejects_;
  Json report_ =
      Json::parse(R"({"folders": [], "runs": 0, "deliveries": 0, "events": 0, "ledger_rows": 0, "problems": []})");
};

}  // namespace

Json clean_home(const Home& home, Instant now, bool dry_run, const std::atomic<bool>& stopping) {
  return Cleaner(home, now, dry_run, stopping).run();
}

}  // namespace etl
