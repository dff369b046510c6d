#pragma once

// Who reads whose staging output, looking through virtual jobs.

#include <functional>
#include <optional>
#include <vector>

#include "schedule/state.hpp"

namespace etl {

struct StagedInput {
  RunKey run;
  bool optional = false;  // reached through "after_any"
};

// The real runs whose output must be in place when `key` runs.
std::vector<StagedInput> staged_inputs(const World& world, RunKey key);

// Whether the job holds this run's output, as a reader for that date needs it.
bool is_in_place(const World& world, RunKey output, Date reader);

// A run, existing or expected, that has yet to read the output of `key` and that `wanted` accepts.
std::optional<RunKey> find_unread(const World& world, RunKey key, const std::function<bool(RunKey)>& wanted);

// The job's later done dates whose upserts this run would overwrite.
std::vector<Date> undone_by(const World& world, RunKey key);

// The jobs linked to this one, and those joined to it by staging edges through virtual jobs.
void for_each_neighbour(const World& world, JobId id, const std::function<void(JobId)>& visit);

}  // namespace etl
