#pragma once

#include "schedule/run_book.hpp"

namespace etl {

// Acts on the outcome of a run that has just been closed: creates the runs that follow it, and skips those it rules
// out. `cause` is the run as it was.
void propagate(RunBook& book, RunKey key, const Run& cause);

// Skips an unfinished run if one of its links can never be met, and says whether it did.
bool skip_if_ruled_out(RunBook& book, RunKey key);

// Whether a clock, an upstream job or a delivery may bring this run into being.
bool can_be_created(const World& world, RunKey key);

}  // namespace etl
