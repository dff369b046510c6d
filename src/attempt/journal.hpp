#pragma once

// An attempt's result file, var/attempts/<id>: lines of JSON that the slave appends. The slave holds a lock on it for
// as long as it lives, so the file tells any master, at any time, whether the attempt goes on and how far it came.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/json.hpp"
#include "base/time.hpp"

namespace etl {

enum class Ending {
  Done,
  Failed,
  Interrupted,  // cut short, and safe to resume
  Unknown       // cut short in a step whose effect cannot be known
};

// What it throws is not an Error, for it is not the step's failure: the slave ends, and the master takes over.
class JournalWriter {
 public:
  using Sink = std::function<void(const std::string& line, bool durably)>;

  explicit JournalWriter(Sink sink) : sink_(std::move(sink)) {}
  static JournalWriter to_file(int file, fs::path folder);

  // `report` has the step's "number" and "name". For a step that must not be repeated unknowingly, `unrepeatable`
  // is what to call it, and the record is durable on return.
  void step_began(const Json& report, const std::string& unrepeatable = {});
  // `report` has the step's "number", and "outcome" is "done" if it is.
  void step_ended(const Json& report);
  // Durable on return.
  void end(Ending ending, const std::string& message);

 private:
  void append(const Json& record, bool durably = false);

  Sink sink_;
};

struct Journal {
  int pid = 0;
  std::string node;  // these two are for a slave on the cluster
  std::string job;
  int steps_done = 0;        // the number of the last step done
  std::string unrepeatable;  // the name of such a step, if it began and did not end
  Json steps = Json::array();
  Json current;  // the report of a step that began and did not end
  std::optional<Ending> ending;
  std::string message;
  Instant ended = 0;

  // A missing file is an empty journal, and a torn last line is ignored.
  static Journal read(const fs::path& path);
  void add(std::string_view line);
  // Adds to `current` what that step has shown.
  void add_progress(const fs::path& progress_file);
};

}  // namespace etl
