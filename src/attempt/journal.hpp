#pragma once

// An attempt's result file, var/attempts/<id>: lines of JSON that the slave appends. The slave holds a lock on it for
// as long as it lives, so the file tells any master, at any time, whether the attempt goes on and how far it came.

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
  JournalWriter(Fd file, fs::path folder);

  // Durable on return: call before a step that must not be repeated unknowingly.
  void begin_unrepeatable(int step, const std::string& name);
  // `report` has the step's "number", and "outcome" is "done" if it is.
  void step_ended(const Json& report);
  // Durable on return.
  void end(Ending ending, const std::string& message);

 private:
  void append(const Json& record, bool durably = false);

  Fd file_;
  fs::path folder_;
  bool name_synced_ = false;
};

struct Journal {
  int pid = 0;
  int steps_done = 0;        // the number of the last step done
  std::string unrepeatable;  // the name of such a step, if it began and did not end
  Json steps = Json::array();
  std::optional<Ending> ending;
  std::string message;
  Instant ended = 0;

  // A missing file is an empty journal, and a torn last line is ignored.
  static Journal read(const fs::path& path);
};

}  // namespace etl
