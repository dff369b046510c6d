#pragma once

#include <map>
#include <string>

#include "soak/suite/estate.hpp"
#include "store/database.hpp"

namespace etl::test {

// Does what the manual tells an operator to do, through etlctl, and keeps count of the commands that this repeats.
class NightOperator {
 public:
  NightOperator(const LiveSite& site, const SoakSize& size) : site_(site), size_(size) {}

  // For a site in which nothing runs. False if there was nothing to do; throws at a failure that nobody caused.
  bool step_in(const Database& store);
  // Each command has taken effect once for each date that it was due, and once more for each rerun. Throws if not.
  void check_effects(const Estate& estate) const;
  const std::map<std::string, int>& actions() const { return actions_; }

 private:
  bool settle_failures();
  bool accept_correction(const Database& store);
  bool rerun_stale();
  std::map<std::string, int> effects_on(Date date) const;
  int effects_wanted(const std::string& job, Date date) const;

  const LiveSite& site_;
  SoakSize size_;
  std::map<std::pair<std::string, Date>, int> reruns_;
  std::map<std::string, int> actions_;
};

}  // namespace etl::test
