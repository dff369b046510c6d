#pragma once

// What the control plane and lib/etlauto/etlstep say to each other. Plugins and database drivers are loaded only in
// etlstep, so a crash in one ends nothing else. Its request is JSON on standard input, its standard output and error
// are the log, and its answer is JSON on descriptor 3. SIGTERM asks it to cancel and roll back.
//
//   etlstep run     StepRequest -> StepResult
//   etlstep check   {"home", "steps": [StepCheck]} -> one line per step, written as soon as it is checked: a JSON
//                   string, empty if the step is valid, else the problem. Touches no database.
//   etlstep forget  {"home", "home_id", "runs": [{"job", "date"}]} -> {"removed": N, "problems": [text]}. Removes
//                   these runs' ledger rows on every connection.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/date.hpp"
#include "base/files.hpp"
#include "base/json.hpp"
#include "base/parameters.hpp"

namespace etl {

inline constexpr int kStepAnswerFd = 3;

fs::path etlstep_program();
// What a step has written to its progress file; an empty object if there is none, or it is another step's.
Json read_step_progress(const fs::path& file, int step);
// Asks the file server itself, whatever this host has cached.
bool holds_lease(const fs::path& lease);

struct LedgerKey {
  std::string home;  // the home's permanent id
  std::string job;   // SYS.JOB
  Date date;
  std::string delivery;  // "SOURCE#part", the same for a correction; empty for a run without one
  int step = 0;          // from 1
  std::int64_t generation = 0;
};

struct InputFile {
  fs::path path;
  std::int64_t bytes = 0;
  std::int64_t records = -1;  // as the control file states, if intake left the check to the step; else -1
  std::string hash;           // of the content
};

struct StepCheck {
  std::string plugin;
  Json options;  // the step's object, less the keys that every step has: plugin, name, connection, idempotent, source
  std::map<std::string, std::string> attachments;  // the UTF-8 text of the file that "file" names, by that name
};

struct StepRequest {
  StepCheck step;
  fs::path home;  // connections and the default encoding come from its settings
  std::string connection;
  LedgerKey key;
  bool idempotent = false;      // it may run again though an earlier attempt committed part of its work
  bool ledger_cleaned = false;  // this date ran before, and that run's ledger rows may have been cleaned away
  ParameterMap parameters;      // TXDATE, SYSTEM, JOB, SOURCE and AUTO_HOME among them
  std::vector<InputFile> files;
  fs::path rejects_file;   // made, with its folder, only if a row is rejected
  fs::path progress_file;  // kept up to date with {"number", "rows", "fraction", "detail", "facts"}; may be empty
  // Names the attempt, for a job that has been on the cluster, where an earlier one may live on unseen.
  std::string fence;
  fs::path lease;  // on a node: the folder that the master removes when it gives the attempt up
};

enum class StepOutcome {
  Done,
  Failed,      // nothing took effect
  Interrupted  // part of its work was committed, by this attempt or an earlier one
};

struct StepResult {
  StepOutcome outcome = StepOutcome::Failed;
  std::string message;
  // read, inserted, updated, deleted, unchanged, duplicate, rejected; a plugin may add its own. A step found in the
  // ledger reports the counts kept there.
  std::map<std::string, std::int64_t> counts;
  std::vector<std::string> warnings;  // each becomes an event
  bool out_of_space = false;          // it failed, with nothing committed, only because a disk was full
  Json detail;                        // the last of what it showed while it ran
  Json facts;                         // what it read and wrote, for lineage
  bool recognised = false;            // an earlier attempt had done it
};

void to_json(Json& json, const InputFile& file);
void from_json(const Json& json, InputFile& file);
void to_json(Json& json, const StepCheck& step);
void from_json(const Json& json, StepCheck& step);
void to_json(Json& json, const StepRequest& request);
void from_json(const Json& json, StepRequest& request);
void to_json(Json& json, const StepResult& result);
void from_json(const Json& json, StepResult& result);

}  // namespace etl
