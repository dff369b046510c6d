#pragma once

#include <atomic>
#include <cstdint>

namespace etl::test {

inline constexpr const char* kShiftVariable = "ETL_TEST_CLOCK";

// Seconds added to the clocks of a site's programs. It lies in a file that they and the test all map.
struct ClockShift {
  std::atomic<std::int64_t> wall = 0;
  std::atomic<std::int64_t> steady = 0;
};

}  // namespace etl::test
