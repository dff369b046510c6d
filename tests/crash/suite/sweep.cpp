#include "crash/suite/sweep.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>

#include "base/error.hpp"

namespace etl::test {

Sweep::Sweep(const fs::path& disk) : site(R"({"slots": 1, "settle": "10ms"})", disk), wire(site) {
  Scenario::prepare(site);
  fs::copy(site.home().root(), site.scratch().path() / "prepared", fs::copy_options::recursive);
}

Sweep::Sweep(ImageDisk& disk) : Sweep(disk.path()) {
  image_ = &disk;
  disk.save();
}

void Sweep::restore_home() {
  if (image_ != nullptr) return image_->restore();
  fs::remove_all(site.home().root());
  fs::copy(site.scratch().path() / "prepared", site.home().root(), fs::copy_options::recursive);
}

std::string Sweep::play(const Stop& stop, const Disaster& disaster) {
  restore_home();
  wire.reset(sabotage);
  if (!spare_start) wire.arm(stop);
  Scenario scenario(site);
  const std::size_t said = site.daemon_output().size();
  std::string problem;
  try {
    site.start();
    if (spare_start) {
      if (!eventually([&] { return site.daemon_output().find("etlauto is up", said) != std::string::npos; })) {
        fail("the daemons did not start");
      }
      wire.arm(stop);
    }
    bool ended = false;
    if (eventually([&] { return wire.halted() != 0 || (ended = scenario.advance()); }) && !ended) {
      ++struck_;
      disaster(scenario);
      wire.release();
      ended = eventually([&] { return scenario.advance(); }, patience);
    }
    site.kill_everything();
    scenario.check_at_end();
    if (!ended) fail("the night never ended");
  } catch (const std::exception& error) {
    problem = error.what();
    site.kill_everything();
  }
  return problem;
}

void Sweep::crash(Scenario& scenario, const std::function<void()>& meanwhile) {
  site.kill_everything();
  if (meanwhile) meanwhile();
  scenario.check_after_crash();
  wire.release();
  site.start();
}

std::vector<Stop> Sweep::stops(const std::string& filter) {
  const std::string problem = play({}, {});
  if (!problem.empty()) fail("with no disaster, {}\n{}", problem, site.daemon_output());
  const char* chosen = std::getenv("ETL_STOP");
  std::vector<Stop> all = wire.trace();
  std::erase_if(all, [&](const Stop& stop) {
    return stop.point.find(filter) == std::string::npos || (chosen != nullptr && stop.text() != chosen);
  });
  return all;
}

void Sweep::expect_survival(const Disaster& disaster, const std::string& filter) {
  constexpr int kMostFailures = 3;
  const std::vector<Stop> all = stops(filter);
  int failures = 0;
  for (const Stop& stop : all) {
    const std::size_t said = site.daemon_output().size();
    const std::string problem = play(stop, disaster);
    if (problem.empty()) continue;
    ADD_FAILURE() << "ETL_STOP='" << stop.text() << "': " << problem << '\n' << site.daemon_output().substr(said);
    if (++failures == kMostFailures) return;
  }
  std::cout << "struck at " << struck_ << " of " << all.size() << " stops\n";
  // The master groups its commits by what happens to be ready, so a night may have a few stops fewer.
  EXPECT_GT(struck_, all.size() * 8 / 10);
}

}  // namespace etl::test
