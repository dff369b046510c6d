// The master's half of `etlctl import`: the definitions, state and history of a whole site enter in one transaction.
// legacy/standing.cpp describes the jobs; their history is read from the repository's copy in tmp.

#include <algorithm>

#include "base/text.hpp"
#include "master/import_history.hpp"
#include "master/requests.hpp"
#include "store/delivery_table.hpp"
#include "store/import_table.hpp"

namespace etl {
namespace {

struct CarriedCounts {
  std::int64_t attempts = 0;
  std::int64_t received_files = 0;
};

class CarriedJob {
 public:
  CarriedJob(Site& site, const Database& copy, const Json& entry, CarriedCounts& counts)
      : site_(site),
        entry_(entry),
        counts_(counts),
        id_(site.job_ids.at(entry["job"])),
        job_(site.catalog().job(id_)),
        state_(site.book().change(id_)),
        history_(site, copy, id_) {}

  void carry() {
    add_last_session();
    for (OldSession& session : history_.sessions) dates_[session.date].sessions.push_back(&session);
    for (const Json& run : entry_.value("runs", Json::array())) dates_[run["date"]].unfinished = run;
    for (auto& [date, past] : dates_) carry_date(date, past);
    for (auto& entry : history_.loose_deliveries) store(entry.second, source_name(0));
    set_marks();
  }

 private:
  struct Past {
    std::vector<OldSession*> sessions;
    Json unfinished;
  };

  bool ended_done(Date date) const {
    return entry_.contains("last") && entry_["last"]["status"] == "DONE" && entry_["last"]["date"] == date.iso();
  }

  // The history may have been purged, and has no row for a run that never ended.
  void add_last_session() {
    if (!entry_.contains("last")) return;
    const Json& last = entry_["last"];
    const Date date = last["date"];
    const bool running = last["status"] == "RUNNING";
    if (ended_done(date)) dates_.try_emplace(date);
    const auto started = history_.instant(last["start"].get<std::string>());
    const bool has_row = std::ranges::count(history_.sessions, date, &OldSession::date) > 0;
    if (!started || (!running && (has_row || (!ended_done(date) && last["status"] != "FAILED")))) return;
    const std::int64_t id = std::max<std::int64_t>(0, entry_["session"].get<std::int64_t>() - (running ? 0 : 1));
    if (std::ranges::count(history_.sessions, id, &OldSession::id) > 0) return;
    const Instant ended = std::max(*started, history_.instant(last["end"].get<std::string>()).value_or(0));
    OldSession& session = history_.sessions.emplace_back(OldSession{id, date, *started, ended, ended_done(date)});
    if (auto found = history_.loose_deliveries.extract(id)) {
      session.delivery = std::move(found.mapped());
      session.delivery->date = date;
    }
  }

  // The repository does not say which source brought a file.
  std::string source_name(std::size_t part, const Run* run = nullptr) const {
    if (job_.sources.empty()) return {};
    const auto unused = std::ranges::find_if(job_.sources, [&](const Source& source) {
      return run != nullptr && std::ranges::count(run->parts, source.name, &Part::source) == 0;
    });
    return (unused != job_.sources.end() ? *unused : job_.sources[part % job_.sources.size()]).name;
  }

  void store(Delivery& delivery, const std::string& source) {
    history_.store_delivery(delivery, source);
    counts_.received_files += static_cast<std::int64_t>(delivery.files.size());
  }

  void adopt(const Json& found, Past& past, Run& run) {
    const auto bytes = [&](const char* key) { return unescape_bytes(found[key].get<std::string>()); };
    Delivery delivery{.date = run.date,
                      .listing = bytes("listing"),
                      .received = site_.world().now,
                      .files = found["files"],
                      .area = found["area"],
                      .folder = bytes("folder"),
                      .note = bytes("note")};
    // It takes the place of the repository's record of the same files.
    const auto is_same = [&](const Delivery& other) {
      const bool same =
          !delivery.files.empty() && std::ranges::count(other.files, delivery.files[0].name, &DeliveredFile::name) > 0;
      if (same) delivery.received = other.received;
      return same;
    };
    std::erase_if(history_.loose_deliveries, [&](const auto& entry) { return is_same(entry.second); });
    std::vector<OldSession*> tried_it;
    std::ranges::copy_if(past.sessions, std::back_inserter(tried_it),
                         [&](const OldSession* session) { return session->delivery && is_same(*session->delivery); });
    store(delivery, found["source"]);
    for (OldSession* session : tried_it) session->delivery = delivery;
    run.parts.push_back(as_part(delivery));
  }

  // The files of the sessions that succeeded, or else of the last one that had any, are what a rerun takes back.
  void add_past_deliveries(const Past& past, Run& run) {
    const bool adopted = !run.parts.empty();
    const bool takes_several = job_.expected_deliveries() != 1;
    const Delivery* last = nullptr;
    for (OldSession* session : past.sessions) {
      if (!session->delivery || session->delivery->id != 0) continue;
      store(*session->delivery, source_name(run.parts.size(), &run));
      last = session->done ? nullptr : &*session->delivery;
      if (!session->done || (run.status != Status::Done && !takes_several)) continue;
      run.parts.insert(run.parts.end() - (adopted ? 1 : 0), as_part(*session->delivery))->processed = true;
    }
    if (last != nullptr && (run.status == Status::Failed ? !adopted : run.status == Status::Done && run.parts.empty()))
      run.parts.emplace_back(as_part(*last)).processed = run.status == Status::Done;
  }

  Run run_for(Date date, const Past& past) const {
    Run run{.date = date, .origin = kImported, .attempt = static_cast<int>(past.sessions.size()), .begun = true};
    const bool was_reset = entry_.contains("done_through") && date > entry_["done_through"].get<Date>();
    if (!past.unfinished.is_null()) {
      run.message = past.unfinished.value("failure", "");
      run.begun = !run.message.empty();
      run.status = run.begun ? Status::Failed : Status::Waiting;
      run.as_is = past.unfinished.value("as_is", false);
    } else if (!was_reset && (ended_done(date) || std::ranges::any_of(past.sessions, &OldSession::done))) {
      run.status = Status::Done;
    } else {
      // Only a record: the date is not among those that the job has skipped, so it can still come.
      run.status = Status::Skipped;
      run.message =
          was_reset ? "ETL Automation was reset to before it" : "it failed under ETL Automation, which went on";
    }
    return run;
  }

  void carry_date(Date date, Past& past) {
    Run run = run_for(date, past);
    const bool unfinished = !past.unfinished.is_null();
    if (unfinished) {
      for (const Json& found : past.unfinished.value("deliveries", Json::array())) adopt(found, past, run);
    }
    add_past_deliveries(past, run);
    int number = 0;
    for (const OldSession* session : past.sessions) history_.store_attempt(*session, ++number);
    counts_.attempts += number;

    if (run.status != Status::Skipped && !state_.first) state_.first = date;
    if (run.status == Status::Done || run.status == Status::Failed) state_.holds = date;
    if (run.status == Status::Done) state_.done.insert(date);
    if (unfinished) {
      state_.open[date] = std::move(run);
      site_.book().save({id_, date});
    } else {
      write_run(*site_.store, id_, run, past.sessions.empty() ? site_.world().now : past.sessions.back()->ended);
    }
  }

  void set_marks() {
    if (state_.first) {
      // Only the dates from the last one on can still be missing.
      state_.complete_through = entry_.contains("done_through") ? entry_["done_through"].get<Date>()
                                                                : state_.done.last().value_or(*state_.first - 1);
    }
    if (entry_.contains("fired_through")) state_.fired_through = entry_["fired_through"].get<Date>();
    if (entry_.contains("hold")) state_.hold_reason = "held by the import: " + entry_["hold"].get<std::string>();
    std::int64_t next_session = entry_["session"];
    for (const OldSession& session : history_.sessions) {
      next_session = std::max(next_session, session.id + 1);
      const Millis took = session.ended - session.started;
      if (session.done)
        state_.typical_duration = state_.typical_duration == 0 ? took : (3 * state_.typical_duration + took) / 4;
    }
    site_.store->write("UPDATE jobs SET next_session = ?, legacy_type = nullif(?, '') WHERE id = ?", next_session,
                       entry_["type"].get<std::string>(), id_);
  }

  Site& site_;
  const Json& entry_;
  CarriedCounts& counts_;
  JobId id_;
  const Job& job_;
  JobState& state_;
  ImportedHistory history_;
  std::map<Date, Past> dates_;
};

}  // namespace

Json carry_over_site(const Request& request) {
  Site& site = request.site;
  const std::string fingerprint = request.text("fingerprint");
  if (time_of_import(*site.store, fingerprint)) fail("this repository has just been imported");
  std::set<std::string> systems;
  std::set<std::string> jobs;
  for (const Json& file : request.arguments.at("files")) systems.insert(file.at("document").value("system", ""));
  for (const Json& entry : request.arguments.at("jobs")) jobs.insert(entry.at("job").get<std::string>());
  require_room_for_import(*site.store, systems, jobs);

  const Database copy(site.home.tmp() / "import.db", Database::Access::Read);
  // One read transaction spares a lock for each query.
  Query reading = copy.query("SELECT 1 FROM ETL_Job");
  reading.next();
  const Json applied = apply_jobs(request);
  CarriedCounts counts;
  for (const Json& entry : request.arguments["jobs"]) CarriedJob(site, copy, entry, counts).carry();
  // The clocks have been put back.
  site.scheduler->set_catalog(site.world().catalog);
  site.store->write("INSERT INTO imports VALUES (?, ?)", fingerprint, site.world().now);
  site.record_audit(request.caller, "import", {{"jobs", request.arguments["jobs"].size()}}, "");
  return {{"version", applied["version"]}, {"attempts", counts.attempts}, {"received_files", counts.received_files}};
}

}  // namespace etl
