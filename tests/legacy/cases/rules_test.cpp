// The scheduling rules that imported jobs rely on.

#include <gmock/gmock.h>

#include "rig/paper_site.hpp"
#include "schedule/actions.hpp"

namespace etl::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Outcome = Verdict::Outcome;

TEST(Gaps, ADateThatTheUpstreamPassedOverIsMetByALaterOne) {
  PaperSite site(R"({"name": "A", "source": "SA", "keeps_dates": true},
                    {"name": "B", "source": "SB", "after": "A", "allow_gaps": true},
                    {"name": "C", "source": "SC", "after": "A"})");
  site.deliver("SB", "2024-06-01");
  site.deliver("SC", "2024-06-01");
  site.deliver("SA", "2024-06-03");
  EXPECT_THAT(site.running(), ElementsAre("A 06-03"));
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 06-03", "B 06-01"));
}

TEST(Gaps, AHeldUpstreamHasPassedNothingOver) {
  PaperSite site(R"({"name": "A", "source": "SA"}, {"name": "B", "source": "SB", "after": "A", "allow_gaps": true})");
  set_hold(site.book(), site.id("A"), "held");
  site.deliver("SB", "2024-06-01");
  site.deliver("SA", "2024-06-03");
  EXPECT_THAT(site.run_to_rest(), IsEmpty());
}

TEST(Gaps, WaitingForALaterDateMakesNoCircleThroughAStagingTable) {
  PaperSite site(R"({"name": "LOAD", "source": "L"},
                    {"name": "SOME", "source": "S", "after": {"job": "LOAD", "keeps_dates": true}, "keeps_dates": true},
                    {"name": "BOOK", "after": ["LOAD", {"job": "SOME", "only": "hold"}], "allow_gaps": true})");
  site.deliver("L", "2024-06-01");
  site.deliver("L", "2024-06-02");
  site.deliver("S", "2024-06-02");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("LOAD 06-01", "BOOK 06-01", "LOAD 06-02", "SOME 06-02", "BOOK 06-02"));
}

TEST(Gaps, NoRunIsMadeUpForAPeriodsEndAndNoDeliveryIsLate) {
  PaperSite site(R"({"name": "A", "source": "S", "frequency": "weekdays", "allow_gaps": true, "keeps_dates": true},
                    {"name": "FILTERED", "after": "A", "frequency": "month_end", "allow_gaps": true},
                    {"name": "CLOSING", "after": "A", "frequency": "month_end"})");
  site.deliver("S", "2024-06-28");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 06-28", "CLOSING 06-30"));
  site.set_time("2024-07-09 12:00");
  EXPECT_THAT(site.notices("late"), IsEmpty());
}

TEST(Gaps, ALinkToTheDayBeforeLooksPastDatesThatNeitherJobHad) {
  PaperSite site(
      R"({"name": "A", "source": "S", "after": {"job": "B", "offset": -1}, "allow_gaps": true, "keeps_dates": true},
                    {"name": "B", "after": "A"})");
  site.deliver("S", "2024-06-01");
  site.end("A");
  site.fail("B");
  site.deliver("S", "2024-06-05");
  EXPECT_THAT(site.why("A", "2024-06-05"), HasSubstr("T.B for 2024-06-01"));
  site.run("B", "2024-06-01");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 06-01", "B 06-01", "B 06-01", "A 06-05", "B 06-05"));
}

TEST(Gaps, ASlowTriggerCreatesNoRunBehindTheNewest) {
  PaperSite site(R"({"name": "A", "source": "SA"}, {"name": "B", "source": "SB"}, {"name": "C", "allow_gaps": true,
                    "after": [{"job": "A", "only": "trigger"}, {"job": "B", "only": "trigger"}]})");
  site.deliver("SA", "2024-06-02");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 06-02", "C 06-02"));
  site.deliver("SB", "2024-06-01");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("B 06-01"));
}

TEST(FailureHolds, WithoutItLaterDatesGoOnAndMeetTheLinksOfJobsThatAllowGaps) {
  PaperSite site(R"({"name": "A", "source": "SA", "failure_holds": false, "keeps_dates": true},
                    {"name": "B", "source": "SB", "after": "A", "allow_gaps": true})");
  site.deliver("SA", "2024-06-01");
  site.deliver("SB", "2024-06-01");
  site.fail("A");
  EXPECT_THAT(site.running(), IsEmpty());
  EXPECT_THAT(site.why("A", "2024-06-02"), testing::Not(HasSubstr("its own run")));
  site.deliver("SA", "2024-06-02");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 06-01", "A 06-02", "B 06-01"));
  EXPECT_EQ(site.status("A", "2024-06-01"), Status::Failed);
}

TEST(AutoHold, TheJobRunsOneDateForEachRelease) {
  PaperSite site(R"({"name": "A", "source": "S", "auto_hold": true})");
  for (const char* date : {"2024-06-01", "2024-06-02", "2024-06-03"}) site.deliver("S", date);
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 06-01"));
  site.restart();
  EXPECT_THAT(site.why("A", "2024-06-02"), HasSubstr("auto_hold"));
  set_hold(site.book(), site.id("A"), std::nullopt);
  site.settle();
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 06-02"));
}

TEST(OptionalSource, EitherALinkOrADeliveryCreatesTheRun) {
  PaperSite site(R"({"name": "A", "source": "SA", "frequency": "weekdays"},
                    {"name": "B", "source": {"name": "SB", "optional": true}, "after": {"job": "A", "only": "trigger"}})");
  site.deliver("SB", "2024-06-02");
  site.deliver("SA", "2024-06-03");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("B 06-02", "A 06-03", "B 06-03"));
  EXPECT_EQ(site.deliver("SB", "2024-06-03").outcome, Outcome::Duplicate);
}

TEST(OptionalSource, ItDoesNotStandInForOneThatIsNeeded) {
  PaperSite site(R"({"name": "A", "source": ["MAIN", {"name": "EXTRA", "optional": true}]})");
  site.deliver("EXTRA", "2024-06-01", {"x"});
  site.run_to_rest();
  EXPECT_THAT(site.why("A", "2024-06-01"), HasSubstr("waits for source MAIN"));
  site.deliver("MAIN", "2024-06-01", {"m"});
  site.run_to_rest();
  EXPECT_EQ(site.status("A", "2024-06-01"), Status::Done);
}

TEST(OptionalSource, NewFilesForADoneDateRunAloneAndTheirFollowersAgain) {
  PaperSite site(R"({"name": "A", "source": {"name": "S", "optional": true}},
                    {"name": "B", "after": "A", "keeps_dates": true}, {"name": "C", "after": ["A", "B"]})");
  EXPECT_THAT(site.why("A", "2024-06-01"), HasSubstr("waits for source S"));
  site.deliver("S", "2024-06-01", {"hour1"});
  site.run_to_rest();
  EXPECT_EQ(site.deliver("S", "2024-06-01", {"hour2"}).outcome, Outcome::Accept);
  const etl::Run& run = *site.world().run(site.key("A", "2024-06-01"));
  EXPECT_THAT(run.next_part()->files, ElementsAre("hour2"));
  EXPECT_EQ(run.generation, 1);
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 06-01", "B 06-01", "C 06-01"));
  EXPECT_EQ(site.deliver("S", "2024-06-01", {"hour1"}).outcome, Outcome::Duplicate);

  site.deliver("S", "2024-06-02", {"hour1"});
  site.run_to_rest();
  EXPECT_EQ(site.deliver("S", "2024-06-01", {"hour3"}).outcome, Outcome::Bypass);
}

}  // namespace
}  // namespace etl::test
