#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>

#include "base/text.hpp"
#include "simulation/story.hpp"

namespace etl::simulation {
namespace {

constexpr std::int64_t kSeeds = 3000;

// ETL_SEEDS=17 plays one seed, and ETL_SEEDS=1-100000 a range.
void play_seeds(Temper temper, const std::vector<std::string>& must_happen, bool loose = false) {
  const char* chosen = std::getenv("ETL_SEEDS");
  const auto ends = split(chosen != nullptr ? chosen : "", '-');
  const std::int64_t first = chosen != nullptr ? parse_integer(ends.front()).value() : 1;
  const std::int64_t last = chosen != nullptr ? parse_integer(ends.back()).value() : loose ? kSeeds / 3 : kSeeds;
  Tally tally;
  std::string shortest;
  for (std::int64_t seed = first; seed <= last; ++seed) {
    const std::optional<std::string> failure = play(seed, temper, tally, loose);
    if (!failure) continue;
    const std::string heading = "ETL_SEEDS=" + std::to_string(seed) + ": ";
    std::cout << heading << failure->substr(0, failure->find('\n')) << '\n';
    if (shortest.empty() || failure->size() < shortest.size()) shortest = heading + *failure;
  }
  ASSERT_TRUE(shortest.empty()) << "The shortest story that broke a rule:\n" << shortest;
  for (const auto& [kind, count] : tally) std::cout << count << '\t' << trim(kind) << '\n';
  // Stories in which nothing happens would keep every rule.
  for (const std::string& kind : chosen != nullptr ? std::vector<std::string>{} : must_happen) {
    EXPECT_GE(tally[kind], 20) << kind;
  }
}

TEST(Simulation, CalmNightsFinishWithNoHelpButForFailures) {
  play_seeds(Temper::Calm, {"  start", "  done", "  skipped", "failure", "interruption", "restart", "resume"});
}

TEST(Simulation, AReplayThatGaveWayIsTakenUpAsSoonAsAStartAllowsIt) {
  Tally tally;
  EXPECT_EQ(play(12824, Temper::Calm, tally), std::nullopt);
}

TEST(Simulation, AReplayMayWaitForAWindowAndAReaderLieMonthsAhead) {
  Tally tally;
  EXPECT_EQ(play(12228, Temper::Calm, tally), std::nullopt);
  EXPECT_EQ(play(14669, Temper::Stormy, tally), std::nullopt);
}

TEST(Simulation, UntidyDeliveriesBreakNoRule) {
  play_seeds(Temper::Untidy, {"correction accepted", "correction put off", "delivery bypassed", "  replay"});
}

TEST(Simulation, NothingThatOperatorsDoBreaksARule) {
  play_seeds(Temper::Stormy, {"forced run", "rerun", "replay", "backfill run", "skip", "mark done", "hold", "apply"});
}

TEST(Simulation, AReleaseOrAFirstRunWakesTheJobsThatMayNowPassAGap) {
  Tally tally;
  EXPECT_EQ(play(19095, Temper::Untidy, tally, true), std::nullopt);
  EXPECT_EQ(play(4173, Temper::Stormy, tally, true), std::nullopt);
}

TEST(Simulation, ARunThatANewLinkRulesOutIsSkippedBetweenItsParts) {
  Tally tally;
  EXPECT_EQ(play(5957, Temper::Stormy, tally, true), std::nullopt);
}

TEST(Simulation, LooseJobsKeepTheirRulesAmongUntidyDeliveries) {
  play_seeds(Temper::Untidy, {"addition accepted", "delivery bypassed", "correction accepted", "why held"}, true);
}

TEST(Simulation, LooseJobsKeepTheirRulesWhateverOperatorsDo) {
  play_seeds(Temper::Stormy, {"addition accepted", "rerun", "skip", "apply"}, true);
}

}  // namespace
}  // namespace etl::simulation
