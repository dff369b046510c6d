#include "store/run_table.hpp"

#include <algorithm>
#include <array>

#include "base/json.hpp"
#include "store/delivery_table.hpp"

namespace etl {
namespace {

constexpr std::array kSets{&JobState::done, &JobState::skipped, &JobState::revivable, &JobState::stale,
                           &JobState::displaced};
constexpr std::array kMarks{&JobState::first,         &JobState::holds,        &JobState::complete_through,
                            &JobState::fired_through, &JobState::late_through, &JobState::deadline_through,
                            &JobState::warned_through};

// One list serves both directions. What has its default value is left out, which keeps the usual row tiny.
template <typename RunType, typename Visit>
void visit_progress(RunType& run, Visit visit) {
  const Run usual{.begun = true};
  visit("forced", run.options.forced, usual.options.forced);
  visit("backfill", run.options.backfill, usual.options.backfill);
  visit("backfill_cap", run.options.backfill_cap, usual.options.backfill_cap);
  visit("params", run.options.params, usual.options.params);
  visit("again", run.again, usual.again);
  visit("as_is", run.as_is, usual.as_is);
  visit("begun", run.begun, usual.begun);
  visit("next_step", run.next_step, usual.next_step);
  visit("vouched", run.vouched, usual.vouched);
  visit("failures", run.failures, usual.failures);
  visit("interruptions", run.interruptions, usual.interruptions);
  visit("not_before", run.not_before, usual.not_before);
}

std::string progress_text(const Run& run) {
  Json progress = Json::object();
  visit_progress(run, [&](const char* key, const auto& value, const auto& usual) {
    if (value != usual) progress[key] = value;
  });
  for (const Part& part : run.parts) progress[part.processed ? "processed" : "unprocessed"].push_back(part.id);
  return dump_json(progress);
}

constexpr std::string_view kSelectRun =
    "SELECT job_id, date, status, attempt, generation, origin, message, progress FROM runs ";

Run read_run(const Database& store, const Query& row) {
  Run run{.date = *row.date(1), .origin = row.text(5), .attempt = row.small_integer(3), .generation = row.integer(4)};
  for (const Status status : {Status::Running, Status::Done, Status::Failed, Status::Skipped}) {
    if (status_name(status) == row.text(2)) run.status = status;
  }
  run.message = row.text(6);
  const Json progress = Json::parse(row.text(7));
  visit_progress(run, [&](const char* key, auto& value, const auto& usual) { value = progress.value(key, usual); });
  for (const bool processed : {true, false}) {
    for (const std::int64_t id : progress.value(processed ? "processed" : "unprocessed", std::vector<std::int64_t>{})) {
      run.parts.emplace_back(as_part(read_delivery(store, id))).processed = processed;
    }
  }
  return run;
}

}  // namespace

std::vector<JobState> read_job_states(const Database& store, JobIds& ids) {
  std::vector<JobState> states(store.number("SELECT max(id) + 1 FROM jobs"));
  ids.reserve(states.size());
  for (Query row = store.query(
           "SELECT id, name, done, skipped, revivable, stale, displaced, first, holds, complete_through, "
           "fired_through, "
           "late_through, deadline_through, warned_through, hold_reason, typical_duration, link_starts FROM jobs");
       row.next();) {
    JobState& state = states[ids[row.text(1)] = row.small_integer(0)];
    int column = 2;
    for (const auto set : kSets) state.*set = DateSet::from_bytes(row.text(column++));
    for (const auto mark : kMarks) state.*mark = row.date(column++);
    if (!row.is_null(column)) state.hold_reason = row.text(column);
    state.typical_duration = row.integer(++column);
    if (row.is_null(++column)) continue;
    for (const Json& start : Json::parse(row.text(column))) state.link_starts[start[0]] = {start[1], start[2]};
  }
  for (Query row = store.query(std::string(kSelectRun) +
                               "INDEXED BY runs_unfinished WHERE status IN ('waiting', 'running', 'failed')");
       row.next();) {
    JobState& state = states[row.integer(0)];
    const Run& run = state.open[*row.date(1)] = read_run(store, row);
    if (run.status == Status::Running) {
      state.running = run.date;
      state.running_since =
          store.number("SELECT max(started) FROM attempts WHERE job_id = ? AND date = ?", row.integer(0), run.date);
    }
  }
  return states;
}

void add_job(Database& store, JobId id, const Job& job) {
  store.write("INSERT INTO jobs (id, name, system) VALUES (?, ?, ?)", id, job.name, job.system);
}

void write_job_state(Database& store, JobId id, const JobState& state) {
  Json starts;
  for (const auto& [upstream, start] : state.link_starts)
    starts.push_back(Json::array({upstream, start.holds_from, start.reads_from}));
  store.write(
      "UPDATE jobs SET done = ?, skipped = ?, revivable = ?, stale = ?, displaced = ?, first = ?, holds = ?, "
      "complete_through = ?, fired_through = ?, late_through = ?, deadline_through = ?, warned_through = ?, "
      "hold_reason = ?, typical_duration = ?, link_starts = nullif(?, 'null') WHERE id = ?",
      Blob{state.done.bytes()}, Blob{state.skipped.bytes()}, Blob{state.revivable.bytes()}, Blob{state.stale.bytes()},
      Blob{state.displaced.bytes()}, state.first, state.holds, state.complete_through, state.fired_through,
      state.late_through, state.deadline_through, state.warned_through, state.hold_reason, state.typical_duration,
      starts.dump(), id);
}

void write_run(Database& store, JobId id, const Run& run, Instant now) {
  store.write(
      "INSERT INTO runs VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT DO UPDATE SET status = ?3, attempt = "
      "?4, "
      "generation = ?5, origin = ?6, message = ?7, updated = ?8, progress = ?9",
      id, run.date, status_name(run.status), run.attempt, run.generation, run.origin, run.message, now,
      progress_text(run));
  // The new run's ledger rows must outlive the cleaning of the old one's.
  if (run.generation >= kFirstGenerationAfterCleaning) {
    store.write("DELETE FROM cleaned_runs WHERE job_id = ? AND date = ?", id, run.date);
  }
}

std::optional<Run> StoreArchive::find(RunKey key) const {
  Query row = store_.query(std::string(kSelectRun) + "WHERE job_id = ? AND date = ?", key.job, key.date);
  return row.next() ? std::optional(read_run(store_, row)) : std::nullopt;
}

bool StoreArchive::has_files(const Part& part) const {
  return store_.number("SELECT NOT cleaned FROM deliveries WHERE id = ?", part.id) != 0;
}

}  // namespace etl
