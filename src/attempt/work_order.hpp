#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "step/protocol.hpp"

namespace etl {

// Names the attempt in the environment of every process it starts, so that strays can be found.
inline constexpr const char* kAttemptVariable = "ETL_ATTEMPT";
inline constexpr int kJournalFd = 3;
// `etlslave --on-node FOLDER MILLIS` runs the attempt in that shared folder.
inline constexpr const char* kOnNodeOption = "--on-node";

struct OrderedStep {
  int number = 0;  // from 1
  std::string name;
  std::vector<std::string> command;
  std::string plugin;
  std::string options;
  std::string connection;
  bool idempotent = false;
};

// All that etlslave needs for one attempt. It comes on standard input; the slave never opens the store.
struct WorkOrder {
  std::string home;
  LedgerKey key;  // less the step
  int attempt = 0;
  bool ledger_cleaned = false;
  std::vector<OrderedStep> steps;  // those for this delivery
  std::string scripts;             // the folder to take the steps from, for a job that has none
  bool scripts_idempotent = false;
  std::set<std::string> scripts_done;  // by name, for the folder may have changed since
  std::int64_t session = 0;
  std::map<std::string, std::string> attachments;
  int first_step = 0;    // steps up to this number are done
  bool vouched = false;  // the next may run again even if it is not idempotent
  ParameterMap parameters;
  std::string listing;       // the name of the .dir file
  std::string listing_path;  // where the delivery has it; empty without one
  std::vector<InputFile> files;
  Millis timeout = 0;
  std::string log;
  std::string rejects;  // the start of each step's rejects file's path
  Millis utc_offset = 0;
  std::string progress_file;
  std::string fence;

  // These are for a node.
  std::string lease;
  std::map<std::string, std::string> environment;  // values as escape_bytes gives them
  std::map<std::string, std::int64_t> stamps;  // when each of the delivery's files was written, as the master sees it

  std::string serialise() const;
  static WorkOrder parse(const std::string& text);
};

// When the file was written, by its server's word. Nothing if it cannot be opened.
std::optional<std::int64_t> stamp_of(const fs::path& file);

}  // namespace etl
