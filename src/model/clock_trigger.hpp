#pragma once

#include <bitset>
#include <optional>
#include <string>

#include "model/frequency.hpp"
#include "model/zone.hpp"

namespace etl {

// A job's "schedule": it fires at most once a day, because a run is a job and a date.
struct ClockTrigger {
  struct CronDays {
    std::bitset<64> month_days, months, weekdays;
    bool either = false;  // cron takes a day that matches one of two restricted fields
  };

  int minute = 0;
  Frequency days;
  std::optional<CronDays> cron;
  std::optional<Zone> zone;
  int offset = 0;  // business date less the day of firing
  int catch_up = 7;

  static ClockTrigger read(const Json& object, const std::string& where);
  bool fires_on(Date day, const Calendar& calendar) const;
  // When the run for a business date is created.
  Instant time_for(Date date, const Zone& home_zone) const {
    return zone.value_or(home_zone).at(date - offset, {minute, 0});
  }
};

}  // namespace etl
