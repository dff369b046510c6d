#pragma once

#include <memory>
#include <random>

#include "edge/rig/edge_site.hpp"
#include "ipc/master_client.hpp"
#include "soak/suite/gauges.hpp"
#include "soak/suite/night_operator.hpp"
#include "soak/suite/senders.hpp"
#include "soak/suite/site_clock.hpp"

namespace etl::test {

// A home that lives through every night of the soak, disturbed or not. What goes wrong is thrown as an Error.
class SoakSite {
 public:
  SoakSite(const SoakSize& size, const Estate& estate, bool disturbed);

  // Ends with every program stopped.
  void play();

  EdgeSite site;
  const Senders senders;
  NightOperator night_operator;
  // One for each night, taken at the next noon.
  std::vector<Gauges> home_samples;
  std::vector<Gauges> daemon_samples;
  std::vector<Millis> night_lengths;
  // Kills by program, failures caused, and attempts by outcome.
  std::map<std::string, int> tally;

 private:
  void play_night(int night);
  void plan_trouble(int night);
  void strike();
  bool has_stopped();
  void work_until_quiet();
  void await_cleaning(Date day);
  void use_the_agent(Date date) const;
  void take_samples();
  void check_ending();

  const SoakSize size_;
  const Estate& estate_;
  const bool disturbed_;
  SiteClock clock_;
  MasterClient master_;
  std::unique_ptr<Database> store_;
  std::string token_;
  std::mt19937 random_;
  std::multimap<std::int64_t, std::string> victims_;  // by the number of the attempt at whose start they die
  std::int64_t attempts_tallied_ = 0;
  std::int64_t master_millis_ = 0;
  int daemons_killed_ = 0;
};

}  // namespace etl::test
