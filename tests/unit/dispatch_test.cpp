#include <gmock/gmock.h>

#include "rig/paper_site.hpp"
#include "schedule/forecast.hpp"

namespace etl::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Kind = AttemptEnd::Kind;

constexpr const char* kDate = "2024-06-01";

TEST(Dispatch, HigherPriorityGoesFirstAndBackfillLast) {
  PaperSite site(
      R"({"name": "FIRST"}, {"name": "LOW", "priority": 1}, {"name": "HIGH", "priority": 90}, {"name": "OLD", "priority": 99})",
      "2024-07-01 12:00", {.slots = 1});
  site.run("FIRST", kDate);
  site.run("OLD", "2024-01-01", {.backfill = 1, .backfill_cap = 1});
  site.run("LOW", kDate);
  site.run("HIGH", kDate);
  EXPECT_EQ(site.why("LOW", kDate), "waits for a slot (1 of 1 in use), taken by T.FIRST");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("FIRST 06-01", "HIGH 06-01", "LOW 06-01", "OLD 01-01"));
}

TEST(Dispatch, ABackfillKeepsToItsCapAndPassesItOn) {
  PaperSite site(
      R"({"name": "A"}, {"name": "B", "after": "A"}, {"name": "C", "after": "A"}, {"name": "D", "after": "A"})");
  site.run("A", kDate, {.backfill = 7, .backfill_cap = 2});
  site.end("A");
  EXPECT_EQ(site.running().size(), 2U);
}

TEST(Dispatch, AFullPoolBlocksNobodyBehindIt) {
  PaperSite site(
      R"({"name": "A", "pool": "p", "priority": 90}, {"name": "B", "pool": "p", "priority": 90}, {"name": "C", "priority": 1})",
      "2024-07-01 12:00", {.slots = 2, .pools = {{"p", 1}}});
  for (const char* job : {"A", "B", "C"}) site.run(job, kDate);
  EXPECT_THAT(site.running(), ElementsAre("A 06-01", "C 06-01"));
  EXPECT_EQ(site.why("B", kDate), "waits for pool p, taken by T.A");
  site.end("A");
  EXPECT_THAT(site.running(), ElementsAre("B 06-01", "C 06-01"));
}

TEST(Dispatch, AJobThatNeedsTwoGroupsIsNotStarvedByJobsThatNeedOne) {
  PaperSite site(
      R"({"name": "BOTH", "exclusive": ["x", "y"]}, {"name": "X", "exclusive": "x"}, {"name": "Y", "exclusive": "y"})");
  for (Date date = day("2024-06-01"); date <= day("2024-06-20"); ++date) {
    site.run("X", date.iso());
    site.run("Y", date.iso());
  }
  site.run("BOTH", "2024-05-01");
  for (int turn = 0; turn < 10 && site.status("BOTH", "2024-05-01") == Status::Waiting; ++turn)
    site.end(turn % 2 == 0 ? "X" : "Y");
  EXPECT_THAT(site.running(), ElementsAre("BOTH 05-01"));
  EXPECT_EQ(site.run_to_rest().size(), 41U);
}

TEST(Dispatch, RunsWhoseFilesShareANameTakeTurns) {
  PaperSite site(R"({"name": "A", "source": "SA"}, {"name": "B", "source": "SB"})");
  site.deliver("SA", kDate, {"data.txt"});
  site.deliver("SB", kDate, {"data.txt"});
  EXPECT_EQ(site.why("B", kDate), "waits for the name data.txt in process, taken by T.A");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 06-01", "B 06-01"));
}

TEST(Dispatch, AWindowMaySpanMidnight) {
  PaperSite site(R"({"name": "A", "window": "22:00-06:00"})", "2024-07-01 06:00");
  site.run("A", kDate);
  EXPECT_EQ(site.why("A", kDate), "waits for its time window, which opens at 2024-07-01 22:00:00");
  site.set_time(site.scheduler().next_alarm().value());
  EXPECT_THAT(site.running(), ElementsAre("A 06-01"));
}

TEST(Retry, BacksOffResumesAndTakesNoSlotMeanwhile) {
  PaperSite site(R"({"name": "A", "retries": 2, "retry_delay": "1m"})", "2024-07-01 12:00");
  site.run("A", kDate);
  for (const Millis delay : {kMinute, 2 * kMinute}) {
    site.end("A", {Kind::Failed, 3, "it broke"});
    EXPECT_THAT(site.running(), IsEmpty());
    EXPECT_EQ(site.scheduler().next_alarm(), site.world().now + delay);
    site.set_time(site.world().now + delay);
    EXPECT_EQ(site.world().run(site.key("A", kDate))->next_step, 3);
    EXPECT_EQ(site.world().run(site.key("A", kDate))->generation, 1);
  }
  site.fail("A");
  EXPECT_EQ(site.status("A", kDate), Status::Failed);
  site.run("A", kDate);
  EXPECT_EQ(site.world().run(site.key("A", kDate))->next_step, 0);
  EXPECT_EQ(site.world().run(site.key("A", kDate))->generation, 2);
}

TEST(Retry, ASafeInterruptionNeedsNoRetriesAndAnUnknownEffectGetsNone) {
  PaperSite site(R"({"name": "A"}, {"name": "B", "retries": 5})");
  site.run("A", kDate);
  site.run("B", kDate);
  site.end("A", {Kind::Interrupted});
  site.end("B", {Kind::Unknown});
  site.set_time(site.world().now + kHour);
  EXPECT_THAT(site.running(), ElementsAre("A 06-01"));
  EXPECT_EQ(site.status("B", kDate), Status::Failed);
}

// Three jobs of 60, 30 and 10 minutes feed a report of 20, with a night behind them to go by.
class Forecast : public testing::Test {
 protected:
  Forecast() {
    site.deliver("S", "2024-06-01");
    for (const auto& [job, minutes] :
         std::vector<std::pair<const char*, int>>{{"LOAD", 60}, {"LONG", 30}, {"SHORT", 10}, {"REPORT", 20}}) {
      site.end(job, {Kind::Done, 0, "", minutes * kMinute});
    }
  }

  std::string finish(int slots) {
    const auto runs = forecast(site.world(), slots, day("2024-06-02"));
    return site.world().zone.format(std::ranges::max(runs, {}, &Prediction::finish).finish);
  }

  PaperSite site{R"({"name": "LOAD", "source": "S", "expected_by": "01:00+1"}, {"name": "LONG", "after": "LOAD"},
                    {"name": "SHORT", "after": "LOAD"}, {"name": "REPORT", "after": ["LONG", "SHORT"], "deadline": "04:00+1"})",
                 "2024-06-02 00:00"};
};

TEST_F(Forecast, UsesPastDurationsAndTheFreeSlots) {
  EXPECT_EQ(finish(2), "2024-06-03 02:50:00");
  EXPECT_EQ(finish(1), "2024-06-03 03:00:00");
}

TEST_F(Forecast, NamesTheCriticalPath) {
  const auto runs = forecast(site.world(), 2, day("2024-06-02"));
  std::vector<std::string> path;
  for (const std::size_t i :
       critical_path(runs, std::ranges::max_element(runs, {}, &Prediction::finish) - runs.begin())) {
    path.push_back(site.brief(runs[i].key));
  }
  EXPECT_THAT(path, ElementsAre("LOAD 06-02", "LONG 06-02", "REPORT 06-02"));
}

TEST_F(Forecast, WarnsOnceBeforeADeadlineIsMissed) {
  site.set_time("2024-06-03 02:05");
  EXPECT_THAT(site.notices("deadline_at_risk"), IsEmpty());
  site.set_time("2024-06-03 02:11");
  site.restart();
  site.set_time("2024-06-03 03:59");
  EXPECT_THAT(site.notices("deadline_at_risk"), ElementsAre("REPORT 06-02"));
  EXPECT_THAT(site.notices("deadline_missed"), IsEmpty());
  site.set_time("2024-06-03 04:00");
  EXPECT_THAT(site.notices("deadline_missed"), ElementsAre("REPORT 06-02"));
}

}  // namespace
}  // namespace etl::test
