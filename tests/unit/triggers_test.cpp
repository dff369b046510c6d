#include <gmock/gmock.h>

#include "rig/paper_site.hpp"
#include "schedule/actions.hpp"

namespace etl::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Moves the clock a minute at a time, ending each attempt at once, and returns when each began.
std::vector<std::string> start_times(PaperSite& site, Millis span) {
  std::vector<std::string> times;
  for (const Instant end = site.world().now + span; site.world().now < end;) {
    site.set_time(site.world().now + kMinute);
    for (const std::string& run : site.run_to_rest())
      times.push_back(run + " at " + Zone().format(site.world().now).substr(5, 11));
  }
  return times;
}

TEST(ClockTrigger, ATimeThatSpringSkipsRunsWhenTheClocksJump) {
  PaperSite site(R"({"name": "A", "schedule": {"at": "02:30"}})", "2024-03-09 00:00", {.timezone = "America/Chicago"});
  // 08:00 UTC is 03:00 in Chicago on the 10th.
  EXPECT_THAT(start_times(site, 3 * kDay),
              ElementsAre("A 03-09 at 03-09 08:30", "A 03-10 at 03-10 08:00", "A 03-11 at 03-11 07:30"));
}

TEST(ClockTrigger, ATimeThatAutumnRepeatsRunsOnceAtTheFirst) {
  PaperSite site(R"({"name": "A", "schedule": {"cron": "30 1 * * *", "timezone": "America/Chicago"}})",
                 "2024-11-02 00:00");
  EXPECT_THAT(start_times(site, 3 * kDay),
              ElementsAre("A 11-02 at 11-02 06:30", "A 11-03 at 11-03 06:30", "A 11-04 at 11-04 07:30"));
}

TEST(ClockTrigger, MonthEndFollowsTheLengthOfEachMonth) {
  PaperSite site(R"({"name": "A", "schedule": {"at": "23:00", "days": "month_end"}})", "2024-01-31 00:00");
  while (site.world().today() < day("2024-04-30")) site.set_time(site.scheduler().next_alarm().value());
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 01-31", "A 02-29", "A 03-31", "A 04-30"));
}

TEST(ClockTrigger, TheOffsetGivesTheBusinessDateAndTheFrequencyFiltersIt) {
  PaperSite site(R"({"name": "A", "frequency": "weekdays", "schedule": {"at": "01:00", "offset": -1}})",
                 "2024-06-07 12:00");
  EXPECT_THAT(start_times(site, 4 * kDay), ElementsAre("A 06-07 at 06-08 01:00", "A 06-10 at 06-11 01:00"));
}

TEST(ClockTrigger, CronTakesADayThatMatchesEitherRestrictedField) {
  PaperSite site(R"({"name": "A", "schedule": {"cron": "0 6 1,15 jun-jul sun", "catch_up": 30}})", "2024-05-20 12:00");
  site.set_time("2024-06-17 12:00");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 06-01", "A 06-02", "A 06-09", "A 06-15", "A 06-16"));
}

TEST(ClockTrigger, CatchUpIsBoundedAndSaysWhatItLeftOut) {
  PaperSite site(R"({"name": "A", "schedule": {"at": "02:00", "catch_up": 2}})", "2024-06-01 12:00");
  EXPECT_THAT(site.run_to_rest(), IsEmpty());
  site.set_time("2024-06-06 12:00");
  site.restart();
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 06-05", "A 06-06"));
  EXPECT_THAT(site.notices("clock_missed"), ElementsAre("A 06-02"));
  EXPECT_THAT(site.why("A", "2024-06-07"), HasSubstr("scheduled time, 2024-06-07 02:00:00"));
}

TEST(UpstreamTrigger, ReleasesOnlyTheSameDate) {
  PaperSite site(R"({"name": "A", "source": "S"}, {"name": "B", "after": "A"})", "2024-06-05 12:00");
  site.deliver("S", "2024-06-01");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 06-01", "B 06-01"));
  EXPECT_EQ(site.status("B", "2024-06-05"), Status::Absent);
}

TEST(UpstreamTrigger, AGroupRunsItsHeadOnceWhenAllAreDone) {
  PaperSite site(R"({"name": "A", "source": "SA"}, {"name": "B", "source": "SB"},
                    {"name": "ALL", "virtual": true, "after": ["A", "B"]}, {"name": "C", "after": "ALL"})");
  site.deliver("SA", "2024-06-01");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 06-01"));
  EXPECT_EQ(site.why("C", "2024-06-01"),
            "waits for T.ALL, which waits for T.B, which waits for source SB: no control file has arrived");
  site.deliver("SB", "2024-06-01");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("B 06-01", "C 06-01"));
}

TEST(UpstreamTrigger, AnyOfSeveralRunsOnceAfterTheFirst) {
  PaperSite site(
      R"({"name": "A", "source": "SA"}, {"name": "B", "source": "SB"}, {"name": "C", "after_any": ["A", "B"]})");
  site.deliver("SB", "2024-06-01");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("B 06-01", "C 06-01"));
  site.deliver("SA", "2024-06-01");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 06-01"));
}

TEST(UpstreamTrigger, ALinkMayOnlyTriggerOrOnlyHold) {
  PaperSite site(R"({"name": "A", "source": "SA"}, {"name": "B", "source": "SB"},
                    {"name": "C", "after": [{"job": "A", "only": "trigger"}, {"job": "B", "only": "hold"}]})");
  site.deliver("SB", "2024-06-01");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("B 06-01"));
  EXPECT_EQ(site.status("C", "2024-06-01"), Status::Absent);
  site.deliver("SA", "2024-06-01");
  site.deliver("SA", "2024-06-02");
  EXPECT_THAT(site.run_to_rest(), testing::UnorderedElementsAre("A 06-01", "A 06-02", "C 06-01"));
  EXPECT_THAT(site.why("C", "2024-06-02"), HasSubstr("waits for T.B"));
}

TEST(UpstreamTrigger, FailureAndEitherLinks) {
  PaperSite site(R"({"name": "A", "source": "S"}, {"name": "MEND", "after": [{"job": "A", "on": "failure"}]},
                    {"name": "TIDY", "after": [{"job": "A", "on": "either"}]})");
  site.deliver("S", "2024-06-01");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 06-01", "TIDY 06-01"));
  EXPECT_EQ(site.status("MEND", "2024-06-01"), Status::Skipped);
  site.deliver("S", "2024-06-02");
  site.fail("A");
  EXPECT_THAT(site.running(), ElementsAre("MEND 06-02", "TIDY 06-02"));
}

TEST(PeriodLink, WaitsForEveryDueDateAndRunsOnAMonthEndWithNoUpstreamDue) {
  PaperSite site(R"({"name": "A", "source": "S", "frequency": "weekdays", "order": "any", "keeps_dates": true},
                    {"name": "M", "frequency": "month_end", "after": [{"job": "A", "dates": "month"}]})",
                 "2024-06-28 20:00");
  for (const char* date : {"2024-06-25", "2024-06-27", "2024-06-28"}) site.deliver("S", date);
  site.run_to_rest();
  site.set_time("2024-06-30 00:00");
  EXPECT_THAT(site.why("M", "2024-06-30"), HasSubstr("waits for T.A for 2024-06-26"));
  site.deliver("S", "2024-06-26");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 06-26", "M 06-30"));
}

TEST(PeriodLink, DoesNotRunBeforeItsDateAndAcceptsSkippedDates) {
  PaperSite site(R"({"name": "A", "source": "S", "frequency": "weekdays"},
                    {"name": "W", "frequency": "sun", "after": [{"job": "A", "dates": "week"}]})",
                 "2024-06-28 20:00");
  site.deliver("S", "2024-06-27");
  skip_dates(site.book(), site.id("A"), day("2024-06-28"), day("2024-06-28"), "no file");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 06-27"));
  site.set_time(site.world().zone.at(day("2024-06-30")) - 1);
  EXPECT_THAT(site.running(), IsEmpty());
  site.set_time("2024-06-30 00:00");
  EXPECT_THAT(site.running(), ElementsAre("W 06-30"));
}

TEST(PeriodLink, ThePreviousMonthCreatesTheNextMonthsRun) {
  PaperSite site(
      R"({"name": "A", "source": "S"}, {"name": "M", "frequency": "working_day:2", "after": [{"job": "A", "dates": "previous_month"}]})");
  site.deliver("S", "2024-05-30");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 05-30"));
  site.deliver("S", "2024-05-31");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 05-31", "M 06-04"));
}

TEST(OffsetLink, WaitsForTheEarlierDateButNotBeforeTheUpstreamsFirst) {
  PaperSite site(
      R"({"name": "A", "source": "SA"}, {"name": "B", "source": "SB", "after": [{"job": "A", "offset": -1}]})");
  site.deliver("SA", "2024-06-01");
  for (const char* date : {"2024-06-01", "2024-06-02", "2024-06-03"}) site.deliver("SB", date);
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 06-01", "B 06-01", "B 06-02"));
  EXPECT_THAT(site.why("B", "2024-06-03"), HasSubstr("waits for T.A for 2024-06-02"));
}

TEST(OffsetLink, ALoopThroughTheDayBeforeBeginsAndIsExplained) {
  PaperSite site(R"({"name": "A", "source": "S", "after": [{"job": "B", "offset": -1}]}, {"name": "B", "after": "A"})");
  EXPECT_EQ(site.why("B", "2024-06-01"), "waits for T.A, which waits for source S: no control file has arrived");
  site.deliver("S", "2024-06-01");
  site.deliver("S", "2024-06-02");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 06-01", "B 06-01", "A 06-02", "B 06-02"));
}

TEST(OffsetLink, AJobThatHasOnlyEverBeenSkippedHasBegun) {
  PaperSite site(R"({"name": "A", "source": "S"}, {"name": "MEND", "after": [{"job": "A", "on": "failure"}]},
                    {"name": "B", "after": ["A", {"job": "MEND", "offset": -1}]})");
  site.deliver("S", "2024-06-01");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 06-01", "B 06-01"));
}

TEST(PeriodLink, RecordsTheSkippedDatesThatARunDidWithout) {
  PaperSite site(R"({"name": "A", "source": "S"},
                    {"name": "M", "frequency": "month_end", "after": [{"job": "A", "dates": "month"}]})");
  site.deliver("S", "2024-06-27");
  skip_dates(site.book(), site.id("A"), day("2024-06-28"), day("2024-06-29"), "no file");
  site.deliver("S", "2024-06-30");
  site.run_to_rest();
  EXPECT_EQ(site.find(site.key("M", "2024-06-30"))->message,
            "without T.A for 2024-06-28, 2024-06-29, which were skipped");
  EXPECT_THAT(site.notices("skipped_input"), ElementsAre("M 06-30"));
}

TEST(UpstreamTrigger, APeriodicJobThatFollowsFailuresIsNotDueWhenNothingCanFail) {
  PaperSite site(
      R"({"name": "A", "source": "S", "frequency": "weekdays"}, {"name": "B", "source": "SB", "after": "MEND"},
                    {"name": "MEND", "frequency": "month_end", "after": [{"job": "A", "on": "failure"}]})");
  site.deliver("SB", "2024-06-30");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("B 06-30"));
}

TEST(UpstreamTrigger, ARunThatNothingWillCreateIsNotSaidToBeAboutToStart) {
  PaperSite site(R"({"name": "A", "source": "SA"}, {"name": "B", "source": "SB", "frequency": "mon"})");
  site.deliver("SB", "2024-06-03");
  site.fail("B");
  site.deliver("SA", "2024-06-04");
  site.run_to_rest();
  site.apply(R"({"name": "A", "source": "SA"}, {"name": "B", "source": "SB", "frequency": "mon"},
                {"name": "C", "after_any": ["A", "B"]})");
  EXPECT_THAT(site.why("C", "2024-06-04"), HasSubstr("gets one only from `etlctl run`"));
}

TEST(Links, WhereTheUpstreamIsNotDueItsLatestEarlierDateCounts) {
  PaperSite site(R"({"name": "RATES", "source": "R", "frequency": "mon"}, {"name": "CALLS", "source": "C"},
                    {"name": "FEES", "after": ["RATES", "CALLS"]})");
  site.deliver("C", "2024-06-02");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("CALLS 06-02", "FEES 06-02"));
  site.deliver("C", "2024-06-03");
  site.deliver("C", "2024-06-04");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("CALLS 06-03"));
  site.deliver("R", "2024-06-03");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("RATES 06-03", "FEES 06-03", "CALLS 06-04", "FEES 06-04"));
}

TEST(Links, ANewLinkCountsFromWhenItIsApplied) {
  PaperSite site(R"({"name": "A", "source": "S"})");
  site.deliver("S", "2024-06-01");
  site.run_to_rest();
  site.apply(R"({"name": "A", "source": "S"}, {"name": "B", "after": "A"})");
  site.deliver("S", "2024-06-02");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 06-02", "B 06-02"));
}

TEST(Late, AFileThatNeverComesRaisesOneEvent) {
  PaperSite site(R"({"name": "A", "source": "S", "calendar": "bank", "expected_by": "06:00+1"})", "2024-06-06 12:00",
                 {}, R"({"bank": {"holidays": ["2024-06-10"]}})");
  site.deliver("S", "2024-06-06");
  site.set_time("2024-06-08 05:59");
  EXPECT_THAT(site.notices("late"), IsEmpty());
  site.set_time("2024-06-08 06:00");
  site.restart();
  site.set_time("2024-06-11 23:00");
  EXPECT_THAT(site.notices("late"), ElementsAre("A 06-07"));
}

}  // namespace
}  // namespace etl::test
