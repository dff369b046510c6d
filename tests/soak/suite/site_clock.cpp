#include "soak/suite/site_clock.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <new>

#include "base/error.hpp"

namespace etl::test {

SiteClock::SiteClock(LiveSite& site, Date day) {
  const fs::path path = site.scratch().write("clock", std::string(sizeof(ClockShift), '\0'));
  void* memory =
      ::mmap(nullptr, sizeof(ClockShift), PROT_READ | PROT_WRITE, MAP_SHARED, open_file(path, O_RDWR).get(), 0);
  if (memory == MAP_FAILED) fail_errno("cannot map {}", path.native());
  shift_ = new (memory) ClockShift{.wall = (zone_.at(day, {12 * 60}) - wall_clock()) / kSecond};
  site.environment[kShiftVariable] = path;
  site.environment["TZ"] = kSoakZone;
  site.environment["LD_PRELOAD"] = install_prefix() / "test-bin/clock_shim.so";
  site.environment["ASAN_OPTIONS"] = "verify_asan_link_order=0";
}

SiteClock::~SiteClock() { ::munmap(shift_, sizeof(ClockShift)); }

void SiteClock::pass(Millis span) {
  shift_->wall += span / kSecond;
  shift_->steady += span / kSecond;
}

}  // namespace etl::test
