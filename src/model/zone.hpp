#pragma once

#include <cctz/time_zone.h>

#include <optional>
#include <string>
#include <string_view>

#include "base/date.hpp"
#include "base/time.hpp"

namespace etl {

// A time of day, counted from a business date: "06:00+1" is six in the morning of the day after.
struct DayTime {
  int minute = 0;  // since midnight
  int days = 0;

  static std::optional<DayTime> try_parse(std::string_view text);
};

std::string format_minute(int minute);

class Zone {
 public:
  // UTC.
  Zone() = default;
  // An IANA name; empty is the machine's zone.
  static Zone named(const std::string& name);

  Date day_of(Instant instant) const;
  int minute_of(Instant instant) const;
  // A time that the clocks jump over gives the moment of the jump; one that occurs twice gives the first.
  Instant at(Date day, DayTime time = {}) const;
  // YYYY-MM-DD HH:MM:SS
  std::string format(Instant instant) const;

 private:
  cctz::time_zone zone_;
};

}  // namespace etl
