#pragma once

// What the scheduler knows. Only unfinished runs are held whole; of the rest it keeps one bit each.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/catalog.hpp"
#include "schedule/date_set.hpp"

namespace etl {

enum class Status { Waiting, Running, Done, Failed, Skipped, Absent };
std::string_view status_name(Status status);

struct RunKey {
  JobId job = 0;
  Date date;

  auto operator<=>(const RunKey&) const = default;
};

// An accepted delivery, as far as scheduling cares.
struct Part {
  std::int64_t id = 0;
  std::string source;
  std::vector<std::string> files;  // the names it takes in `process`
  bool processed = false;          // in this generation
};

// What an operator's request adds to a run.
struct RunOptions {
  bool forced = false;
  std::int64_t backfill = 0;  // runs with the same number share `backfill_cap` slots
  int backfill_cap = 0;
  ParameterMap params;
};

// The origins of a run that is open again for more data of its date, and of one that ETL Automation began.
inline constexpr const char* kAddition = "addition";
inline constexpr const char* kImported = "import";

struct Run {
  Date date;
  Status status = Status::Waiting;
  std::string origin;  // delivery, clock, upstream, operator, replay, or one of the above
  RunOptions options;
  bool again = false;  // it was done once before
  bool as_is = false;  // it waits for no further delivery
  std::vector<Part> parts;

  int attempt = 0;
  std::int64_t generation = 1;
  bool begun = false;    // an attempt has started in this generation
  int next_step = 0;     // where the next attempt resumes, from 0
  bool vouched = false;  // an operator allows that step to run again though its effect is unknown
  int failures = 0;
  int interruptions = 0;
  Instant not_before = 0;
  std::string message;

  bool requested() const { return origin == "operator" || origin == "replay"; }
  // The delivery that the next or current attempt is for.
  const Part* next_part() const;
};

// Where a link that was added to jobs with a past starts to count.
struct LinkStart {
  Date holds_from;  // an earlier date need not wait for an upstream run that never was
  Date reads_from;  // the upstream need not keep an earlier date for a run that does not exist
};

struct JobState {
  DateSet done;
  DateSet skipped;
  DateSet revivable;  // skipped only because of an upstream job, so it runs after all if that does
  DateSet stale;      // built on output that has been redone since
  DateSet displaced;  // overwritten before all had read it, so it is replayed when a dependant needs it
  std::optional<Date> first;
  std::optional<Date> holds;             // the date that started last
  std::optional<Date> complete_through;  // no due date up to here counts as missing
  std::optional<Date> fired_through;
  std::optional<Date> late_through;
  std::optional<Date> deadline_through;
  std::optional<Date> warned_through;
  std::optional<std::string> hold_reason;
  Millis typical_duration = 0;
  std::map<JobId, LinkStart> link_starts;  // by upstream

  std::map<Date, Run> open;  // waiting, running and failed
  std::optional<Date> running;
  Instant running_since = 0;
  mutable std::size_t unmet_link = 0;  // where the last search ended, so a wide fan-in is not searched anew each time

  Status status(Date date) const;
  const Run* run(Date date) const;
};

// The definitions, the state and the time: all that the rules read.
struct World {
  std::shared_ptr<const Catalog> catalog;
  std::vector<JobState> states;  // by JobId
  Zone zone;
  Instant now = 0;

  const JobNode& node(JobId id) const { return catalog->node(id); }
  const Job& job(JobId id) const { return catalog->job(id); }
  bool due(RunKey key) const { return catalog->due(key.job, key.date); }
  Status status(RunKey key) const { return states[key.job].status(key.date); }
  const Run* run(RunKey key) const { return states[key.job].run(key.date); }
  Date today() const { return zone.day_of(now); }
  // "BIL.FEES for 2024-06-01"
  std::string label(RunKey key) const { return job(key.job).name + " for " + key.date.iso(); }
};

}  // namespace etl
