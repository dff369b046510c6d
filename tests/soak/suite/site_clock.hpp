#pragma once

#include "model/zone.hpp"
#include "rig/live_site.hpp"
#include "soak/shim/shift.hpp"

namespace etl::test {

// It has a short night and a long one each year.
inline constexpr const char* kSoakZone = "Europe/Berlin";

// The clock of every program that the site starts from now on. It runs as usual, and can jump ahead.
class SiteClock {
 public:
  // It starts at noon.
  SiteClock(LiveSite& site, Date day);
  SiteClock(const SiteClock&) = delete;
  SiteClock& operator=(const SiteClock&) = delete;
  ~SiteClock();

  Instant now() const { return wall_clock() + shift_->wall * kSecond; }
  void pass(Millis span);
  void move_to(Date day, int hour, int minute) { pass(zone_.at(day, {60 * hour + minute}) - now()); }

 private:
  Zone zone_ = Zone::named(kSoakZone);
  ClockShift* shift_ = nullptr;
};

}  // namespace etl::test
