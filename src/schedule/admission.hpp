#pragma once

// The rules of intake that depend on the state of runs.

#include <optional>
#include <string>

#include "schedule/run_book.hpp"

namespace etl {

struct Verdict {
  enum class Outcome { Accept, Wait, Duplicate, Bypass };

  Outcome outcome = Outcome::Accept;
  std::string reason;
  bool correction = false;
  bool addition = false;                 // more data for a run that has all it waits for
  std::optional<std::int64_t> replaces;  // the delivery that an accepted correction takes the place of
};

// Judges a whole delivery whose content differs from all that were accepted for its date.
// With `insist`, an operator takes it in whatever its date; only a running attempt then makes it wait.
Verdict judge_delivery(const RunBook& book, RunKey key, const Part& part, bool insist = false);
void admit_delivery(RunBook& book, RunKey key, Part part, const Verdict& verdict, bool insist = false);

}  // namespace etl
