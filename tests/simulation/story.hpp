#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "simulation/trial.hpp"

namespace etl::simulation {

enum class Temper {
  Calm,    // files come late but in order; jobs fail and the master restarts
  Untidy,  // files also come out of order, twice or never, and the clocks miss days
  Stormy   // operators also do all they can, and the graph changes
};

// Plays some days that the seed makes up, then mends all that `why` names until every run has finished.
// In a `loose` story, jobs also have optional sources, gaps, failures that hold nothing, and holds after each run.
// Returns the broken rule, followed by all that happened, or nothing if the rules were kept.
std::optional<std::string> play(std::uint64_t seed, Temper temper, Tally& tally, bool loose = false);

}  // namespace etl::simulation
