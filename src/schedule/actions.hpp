#pragma once

// What operators do besides asking for runs. Each throws before it changes anything.

#include <optional>
#include <string>

#include "schedule/run_book.hpp"

namespace etl {

// Skips the job's unfinished and due dates in the range, and what that rules out.
void skip_dates(RunBook& book, JobId id, Date first, Date last, const std::string& reason);
// `status` is Done or Failed.
void mark_run(RunBook& book, RunKey key, Status status, const std::string& reason);
// No reason releases the job.
void set_hold(RunBook& book, JobId id, std::optional<std::string> reason);

}  // namespace etl
