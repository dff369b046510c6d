#pragma once

#include <functional>
#include <string>

#include "crash/suite/disks.hpp"
#include "crash/suite/scenario.hpp"
#include "crash/suite/tripwire.hpp"

namespace etl::test {

// Plays the scenario again and again from a fresh home, each time with a disaster at another stop.
class Sweep {
 public:
  // Called while a process stands at the stop.
  using Disaster = std::function<void(Scenario&)>;

  explicit Sweep(const fs::path& disk = {});
  explicit Sweep(ImageDisk& disk);

  // What went wrong, or nothing.
  std::string play(const Stop& stop, const Disaster& disaster);
  // The stops of an undisturbed night whose point contains `filter`. ETL_STOP="etlmaster after fsync #3" picks one.
  std::vector<Stop> stops(const std::string& filter = {});
  // Plays each of those, and expects that nothing goes wrong.
  void expect_survival(const Disaster& disaster, const std::string& filter = {});

  // Kills every program at once, does `meanwhile`, and starts them again.
  void crash(Scenario& scenario, const std::function<void()>& meanwhile = {});

  LiveSite site;
  Tripwire wire;
  Sabotage sabotage = Sabotage::None;
  Millis patience = kMinute;  // from the disaster on
  bool spare_start = false;   // stops count only once the daemons are up

 private:
  void restore_home();

  ImageDisk* image_ = nullptr;
  std::size_t struck_ = 0;
};

}  // namespace etl::test
