#pragma once

#include <string>
#include <string_view>

#include "base/time.hpp"

namespace etl::kettle {

// What this machine's clocks show at that moment, by a Java date mask.
std::string clock_text(std::string_view mask, Instant moment = wall_clock());
// A line of the log as Kettle writes it: after the time, and with its line feed.
std::string stamped_line(std::string_view line);

}  // namespace etl::kettle
