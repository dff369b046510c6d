#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/time.hpp"

namespace etl::kettle {

inline constexpr std::int64_t kMicrosPerMilli = 1000;

inline std::int64_t whole_millis(std::int64_t micros) {
  return micros / kMicrosPerMilli - (micros % kMicrosPerMilli < 0);
}

// Between milliseconds since 1970 in UTC, and the value of a Date.
std::int64_t date_of_instant(std::int64_t millis);
std::int64_t instant_of_date(std::int64_t micros);

// What this machine's clocks show at that moment, by a Java date mask.
std::string clock_text(std::string_view mask, Instant moment = wall_clock());
// A line of the log as Kettle writes it: after the time, and with its line feed.
std::string stamped_line(std::string_view line);

}  // namespace etl::kettle
