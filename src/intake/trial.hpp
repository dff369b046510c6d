#pragma once

#include <sys/types.h>

#include "base/json.hpp"
#include "intake/arrival.hpp"

namespace etl {

// What the pre-check makes of a delivery.
struct Finding {
  enum class Outcome { Passed, Failed, Unknown };

  Outcome outcome = Outcome::Unknown;
  std::string text;                // why it failed or cannot be told; or what was checked
  std::vector<std::string> lines;  // the first bad rows
};

// The arguments of the master's request "intake.precheck", whose answer is the plan of a Trial.
Json plan_request(const ControlName& name);

// Judges one whole delivery. Its rows are read by another process, as only the data plane knows them.
class Trial {
 public:
  Trial(const Home& home, const Json& plan, const fs::path& folder, const Arrival::Checked& checked);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial();

  // Null while the rows are being read, unless it is told to wait.
  const Finding* finding(bool wait);

 private:
  Finding finding_;
  pid_t reader_ = 0;
  Fd answer_;
};

}  // namespace etl
