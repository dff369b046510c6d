#pragma once

#include "attempt/journal.hpp"
#include "master/site.hpp"

namespace etl {

// Stores what the steps of an ended attempt call for: rows for scripts and their record counts, events and alerts.
// Returns the steps as the attempt keeps them, with the one that was cut short.
Json record_steps(Site& site, RunKey key, std::int64_t attempt, const Journal& journal, Instant ended);

}  // namespace etl
