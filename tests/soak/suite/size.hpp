#pragma once

#include <algorithm>
#include <cstdlib>
#include <string>

#include "base/date.hpp"

namespace etl::test {

// How large a soak is, and all that follows from that. Nights count from 0.
struct SoakSize {
  static int setting(const char* name, int usual) {
    const char* value = std::getenv(name);
    return value == nullptr ? usual : std::stoi(value);
  }

  int dates = setting("ETL_SOAK_DATES", 21);
  int jobs = setting("ETL_SOAK_JOBS", 40);
  unsigned seed = setting("ETL_SOAK_SEED", 1);

  // Even the small soak has a month's end.
  Date date(int night) const { return Date::parse("2023-01-18") + night; }
  Date last() const { return date(dates - 1); }
  int areas() const { return std::max(1, jobs / 160); }

  int keep_history() const { return std::clamp(dates / 6, 3, 35); }
  int keep_data() const { return std::min(keep_history(), 14); }
  int keep_logs() const { return std::min(keep_history(), 7); }
  // By this night, as much is cleaned as is added.
  int nights_to_fill() const { return keep_history() + 2; }
  // The most nights by which a file or its correction is late. A correction needs the files of the nights between.
  int longest_delay() const { return std::clamp(keep_data() / 4, 1, 3); }
  // From this night on no daemon is killed, since a new one would hide what the old one had leaked.
  int daemons_spared_from() const { return dates * 2 / 5; }
};

}  // namespace etl::test
