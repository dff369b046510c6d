#pragma once

#include <cstddef>

#include "base/error.hpp"

namespace etl {

// The master decides nothing else while it works out a command.
inline void check_run_count(std::size_t count) {
  constexpr std::size_t kMostRuns = 500'000;
  if (count > kMostRuns) fail("this concerns more than the limit of {} runs; give fewer dates at a time", kMostRuns);
}

}  // namespace etl
