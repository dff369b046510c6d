#include <gmock/gmock.h>

#include "base/error.hpp"
#include "rig/paper_site.hpp"
#include "schedule/actions.hpp"

namespace etl::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Outcome = Verdict::Outcome;

constexpr const char* kLoadAndTransform =
    R"({"name": "LOAD", "source": "S"}, {"name": "BOOK", "after": "LOAD", "keeps_dates": true})";

void deliver_three_days(PaperSite& site) {
  for (const char* date : {"2024-06-01", "2024-06-02", "2024-06-03"}) site.deliver("S", date);
}

void skip(PaperSite& site, const std::string& job, const std::string& date) {
  skip_dates(site.book(), site.id(job), day(date), day(date), "no data");
  site.settle();
}

TEST(Order, ASkippedDateDoesNotLetALaterOnePassARunningOne) {
  PaperSite site(R"({"name": "A", "source": "S", "frequency": "daily"})");
  site.deliver("S", "2024-06-01");
  skip(site, "A", "2024-06-02");
  site.deliver("S", "2024-06-03");
  EXPECT_THAT(site.running(), ElementsAre("A 06-01"));
  EXPECT_THAT(site.why("A", "2024-06-03"), HasSubstr("waits for its own run for 2024-06-01, which is running"));
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 06-01", "A 06-03"));
}

TEST(Order, ADeclaredFrequencyWaitsForAMissingDate) {
  PaperSite site(R"({"name": "A", "source": "S", "frequency": "daily"})");
  site.deliver("S", "2024-06-01");
  site.deliver("S", "2024-06-03");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 06-01"));
  EXPECT_THAT(site.why("A", "2024-06-03"), HasSubstr("missing date 2024-06-02"));
  site.deliver("S", "2024-06-02");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 06-02", "A 06-03"));
}

TEST(Order, AscendingAllowsGapsAndAnyAllowsOlderDates) {
  PaperSite site(
      R"({"name": "A", "source": "SA", "frequency": "daily", "order": "ascending"}, {"name": "B", "source": "SB", "order": "any"})");
  for (const char* source : {"SA", "SB"}) {
    site.deliver(source, "2024-06-01");
    site.deliver(source, "2024-06-03");
  }
  EXPECT_EQ(site.run_to_rest().size(), 4U);
  EXPECT_EQ(site.deliver("SA", "2024-06-02").outcome, Outcome::Bypass);
  EXPECT_EQ(site.deliver("SB", "2024-06-02").outcome, Outcome::Accept);
}

TEST(Order, AFailedDateHoldsLaterOnesUntilItIsMarkedDone) {
  PaperSite site(kLoadAndTransform);
  deliver_three_days(site);
  site.fail("LOAD");
  EXPECT_THAT(site.running(), IsEmpty());
  EXPECT_THAT(site.why("BOOK", "2024-06-02"), HasSubstr("2024-06-01, which failed: it broke"));
  mark_run(site.book(), site.key("LOAD", "2024-06-01"), Status::Done, "by hand");
  site.settle();
  EXPECT_THAT(site.running(), ElementsAre("BOOK 06-01"));
}

TEST(Skip, CarriesOnToDependantsWhichRunAfterAllIfTheUpstreamDoes) {
  PaperSite site(R"({"name": "A"}, {"name": "B", "after": "A"}, {"name": "C", "after": "B"})");
  skip(site, "A", "2024-06-01");
  EXPECT_EQ(site.status("C", "2024-06-01"), Status::Skipped);
  EXPECT_THROW(site.run("B", "2024-06-01"), Error);
  site.run("A", "2024-06-01");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 06-01", "B 06-01", "C 06-01"));
}

TEST(Staging, CatchingUpAlternatesBetweenLoadAndTransform) {
  PaperSite site(kLoadAndTransform);
  deliver_three_days(site);
  EXPECT_THAT(site.run_to_rest(),
              ElementsAre("LOAD 06-01", "BOOK 06-01", "LOAD 06-02", "BOOK 06-02", "LOAD 06-03", "BOOK 06-03"));
}

TEST(Staging, IsGuardedThroughVirtualJobs) {
  PaperSite site(
      R"({"name": "LOAD", "source": "S"}, {"name": "V", "virtual": true, "after": "LOAD"}, {"name": "BOOK", "after": "V"})");
  set_hold(site.book(), site.id("BOOK"), "held for the test");
  deliver_three_days(site);
  EXPECT_THAT(site.run_to_rest(), ElementsAre("LOAD 06-01"));
  EXPECT_EQ(site.why("LOAD", "2024-06-02"),
            "must not overwrite its output before it is read by T.BOOK for 2024-06-01, which is held for the test");
}

TEST(Staging, KeepsDatesLetsTheUpstreamRunAhead) {
  PaperSite site(
      R"({"name": "LOAD", "source": "S"}, {"name": "BOOK", "after": [{"job": "LOAD", "keeps_dates": true}]})");
  set_hold(site.book(), site.id("BOOK"), "held");
  deliver_three_days(site);
  EXPECT_THAT(site.run_to_rest(), ElementsAre("LOAD 06-01", "LOAD 06-02", "LOAD 06-03"));
}

TEST(Staging, RerunningAnOldDateReplaysItsLoadFirst) {
  PaperSite site(kLoadAndTransform);
  deliver_three_days(site);
  site.run_to_rest();
  const Plan plan = site.run("BOOK", "2024-06-01");
  ASSERT_EQ(plan.items.size(), 2U);
  EXPECT_EQ(plan.items[0].action, Plan::Action::Replay);
  EXPECT_THAT(site.run_to_rest(), ElementsAre("LOAD 06-01", "BOOK 06-01"));
}

TEST(Staging, WhatAReplayOverwritesUnreadIsPutBack) {
  PaperSite site(
      R"({"name": "LOAD", "source": "S"}, {"name": "BOOK", "after": "LOAD"}, {"name": "SLOW", "after": "LOAD"})");
  site.deliver("S", "2024-06-01");
  site.run_to_rest();
  set_hold(site.book(), site.id("SLOW"), "held");
  site.deliver("S", "2024-06-02");
  site.run_to_rest();
  EXPECT_THAT(site.run("BOOK", "2024-06-01").notes, ElementsAre(HasSubstr("T.LOAD for 2024-06-02 will be replayed")));
  EXPECT_THAT(site.run_to_rest(), ElementsAre("LOAD 06-01", "BOOK 06-01"));
  site.restart();
  set_hold(site.book(), site.id("SLOW"), std::nullopt);
  site.settle();
  EXPECT_THAT(site.run_to_rest(), ElementsAre("LOAD 06-02", "SLOW 06-02"));
}

TEST(Staging, OfTwoDatesOfOneJobThatReachAReaderTheNewerCounts) {
  PaperSite site(
      R"({"name": "LOAD", "source": "S"}, {"name": "V", "virtual": true, "after": "LOAD", "frequency": "month_end"},
                    {"name": "BOOK", "after": ["LOAD", "V"]})");
  site.deliver("S", "2024-05-31");
  site.deliver("S", "2024-06-01");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("LOAD 05-31", "BOOK 05-31", "LOAD 06-01", "BOOK 06-01"));
}

TEST(Staging, TwoReplaysDoNotTakeTheOutputFromEachOtherForEver) {
  PaperSite site(
      R"({"name": "LOAD", "source": "S"}, {"name": "V", "virtual": true, "after": "LOAD", "frequency": "month_end"},
                    {"name": "OLD", "source": "O", "after": "V", "window": "20:00-22:00"},
                    {"name": "NEW", "after": "LOAD", "window": "20:00-22:00"})",
      "2024-07-01 20:00", {.slots = 1});
  site.deliver("S", "2024-05-31");
  site.deliver("O", "2024-05-31");
  site.run_to_rest();
  site.set_time("2024-07-02 12:00");
  site.deliver("S", "2024-06-01");
  site.deliver("O", "2024-06-01");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("LOAD 06-01"));
  site.set_time("2024-07-02 20:00");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("NEW 06-01", "LOAD 05-31", "OLD 06-01"));
}

TEST(Order, ADeliveryStartsARunThatHadFailedWithoutOne) {
  PaperSite site(kLoadAndTransform);
  mark_run(site.book(), site.key("LOAD", "2024-06-01"), Status::Failed, "the sender is down");
  site.deliver("S", "2024-06-01");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("LOAD 06-01", "BOOK 06-01"));
}

TEST(Skip, ReachesAJobThatIsAddedAfterwards) {
  PaperSite site(R"({"name": "A", "source": "S"})");
  skip(site, "A", "2024-06-02");
  site.apply(R"({"name": "A", "source": "S"}, {"name": "B", "after": "A", "frequency": "daily"})");
  deliver_three_days(site);
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 06-01", "B 06-01", "A 06-03", "B 06-03"));
}

constexpr const char* kUpsert = R"({"plugin": "load", "table": "t", "mode": "upsert", "key": "id"})";

TEST(Upserts, LaterDatesFollowAnOlderOneThatIsReplayedForAReader) {
  PaperSite site(
      fmt::format(R"({{"name": "LOAD", "source": "S", "steps": [{}]}}, {{"name": "BOOK", "after": "LOAD"}})", kUpsert));
  deliver_three_days(site);
  site.run_to_rest();
  site.run("BOOK", "2024-06-01");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("LOAD 06-01", "BOOK 06-01", "LOAD 06-02", "LOAD 06-03"));
}

TEST(Upserts, ADailyReaderBehindAWeeklyVirtualJobPutsNoOldValuesBack) {
  PaperSite site(fmt::format(R"({{"name": "LOAD", "source": "S", "steps": [{}]}},
                                {{"name": "WEEK", "virtual": true, "after": "LOAD", "frequency": "sat"}},
                                {{"name": "BOOK", "after": "WEEK", "source": "B"}})",
                             kUpsert));
  deliver_three_days(site);
  site.run_to_rest();
  site.deliver("B", "2024-06-03");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("BOOK 06-03"));
}

TEST(Upserts, AReaderBehindAVirtualJobThatIsNotDueTakesTheUpsertsUpToItsOwnDate) {
  PaperSite site(fmt::format(R"({{"name": "LOAD", "source": "S", "steps": [{}, {{"command": ["true"]}}]}},
                                {{"name": "WORKDAY", "virtual": true, "after": "LOAD", "frequency": "weekdays"}},
                                {{"name": "BOOK", "after": "WORKDAY", "source": "B"}})",
                             kUpsert));
  for (const char* date : {"2024-06-07", "2024-06-08", "2024-06-09"}) site.deliver("S", date);
  site.deliver("B", "2024-06-07");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("LOAD 06-07", "BOOK 06-07", "LOAD 06-08"));
  site.deliver("B", "2024-06-08");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("BOOK 06-08", "LOAD 06-09"));
}

TEST(Upserts, LaterDatesFollowAReplayThatNobodyAskedFor) {
  PaperSite site(fmt::format(
      R"({{"name": "LOAD", "source": "S", "steps": [{}]}}, {{"name": "BOOK", "after": "LOAD", "source": "B"}})",
      kUpsert));
  site.deliver("B", "2024-05-31");
  site.deliver("S", "2024-05-31");
  deliver_three_days(site);
  site.run_to_rest();
  site.run("LOAD", "2024-06-02", {.forced = true});
  EXPECT_THAT(site.run_to_rest(), ElementsAre("LOAD 06-02"));
  site.deliver("B", "2024-06-01");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("LOAD 06-01", "BOOK 06-01", "LOAD 06-02"));
  EXPECT_THAT(site.notices("warning"), IsEmpty());
}

TEST(Upserts, LaterDatesFollowAFailedOneThatTheyPassedWhenItIsCorrected) {
  PaperSite site(fmt::format(R"({{"name": "LOAD", "source": "S", "failure_holds": false, "steps": [{}]}})", kUpsert));
  deliver_three_days(site);
  site.fail("LOAD");
  site.run_to_rest();
  site.deliver("S", "2024-06-01");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("LOAD 06-01", "LOAD 06-02", "LOAD 06-03"));
}

// What runs when the oldest of three dates is asked for again.
std::size_t runs_for_going_back(const std::string& keys) {
  PaperSite site(fmt::format(R"({{"name": "LOAD", "source": "S", {}}})", keys));
  deliver_three_days(site);
  site.run_to_rest();
  site.run("LOAD", "2024-06-01");
  return site.run_to_rest().size();
}

std::string flow_of(const std::string& step) { return R"("steps": [{"plugin": "flow", "steps": [)" + step + "]}]"; }

TEST(Upserts, AreFoundInFlowsAndKettlesFilesOrDeclared) {
  const std::string in_files = R"("steps": [{"plugin": "flow", "file": "f/a.json"}], "attachments": {
    "f/a.json": "{\"steps\": [{\"subflow\": \"../b.json\"}]} // a comment",
    "b.json": "[{\"subflow\": \"b.json\"}, {\"write_table\": \"t\", \"mode\": \"upsert\", \"key\": \"id\"}]"})";
  const std::string kettle = R"("steps": [{"plugin": "flow", "file": "a.ktr"}],
    "attachments": {"a.ktr": "<transformation><step><type>InsertUpdate</type></step></transformation>"})";
  for (const std::string& keys :
       {flow_of(R"({"write_table": "t", "mode": "upsert", "key": "id"})") + R"(, "keeps_dates": true)",
        flow_of(R"({"change_table": "t", "key": "id", "set": "v"})"),
        flow_of(R"({"dimension": "d", "key": "k", "id": "id", "type1": "name"})"), in_files, kettle,
        std::string(R"("upserts": true, "steps": [{"plugin": "sql", "sql": "MERGE"}])")}) {
    EXPECT_EQ(runs_for_going_back(keys), 3U) << keys;
  }
  for (const std::string& keys :
       {flow_of(R"({"write_table": "t", "mode": "replace"})"),
        flow_of(R"({"change_table": "t", "key": ["id", "day = ${TXDATE}"], "set": "v"})"),
        flow_of(R"({"change_table": "t", "key": "id", "action": "'insert'"})"), kettle + R"(, "upserts": false)"}) {
    EXPECT_EQ(runs_for_going_back(keys), 1U) << keys;
  }
  EXPECT_THROW(runs_for_going_back(kettle + R"(, "keeps_dates": true)"), Error);
}

TEST(Upserts, DatesThatShareNoRowsAreRerunAlone) {
  for (
      const char* job :
      {R"("order": "any", "steps": [{"plugin": "load", "table": "t", "mode": "upsert", "key": "id"}])",
       R"("steps": [{"plugin": "load", "table": "t", "mode": "upsert", "key": ["id", "Day"], "date_column": "day"}])"}) {
    EXPECT_EQ(runs_for_going_back(job), 1U) << job;
  }
}

TEST(Upserts, SqlOfAJobThatKeepsDatesIsNotRepeatedUnasked) {
  PaperSite site(fmt::format(
      R"({{"name": "LOAD", "source": "S", "keeps_dates": true, "steps": [{}, {{"plugin": "sql", "sql": "INSERT"}}]}})",
      kUpsert));
  deliver_three_days(site);
  site.run_to_rest();
  EXPECT_THAT([&] { site.run("LOAD", "2024-06-01"); },
              testing::ThrowsMessage<Error>(HasSubstr("from 2024-06-02 to 2024-06-03")));
  site.run("LOAD", "2024-06-01", {.forced = true});
  EXPECT_THAT(site.run_to_rest(), ElementsAre("LOAD 06-01"));
  EXPECT_THAT(site.world().states[site.id("LOAD")].stale.dates(), ElementsAre(day("2024-06-02"), day("2024-06-03")));
  EXPECT_THAT(site.notices("warning"), ElementsAre("LOAD 06-01"));
}

TEST(Upserts, AnOlderDateIsRefusedWhileALaterOneRuns) {
  PaperSite site(fmt::format(R"({{"name": "LOAD", "source": "S", "steps": [{}]}})", kUpsert));
  site.deliver("S", "2024-06-01");
  site.run_to_rest();
  site.deliver("S", "2024-06-02");
  EXPECT_THAT([&] { site.run("LOAD", "2024-06-01"); },
              testing::ThrowsMessage<Error>(HasSubstr("2024-06-02 is running")));
}

TEST(Stale, ARerunMarksWhatWasBuiltOnItAndAReplayDoesNot) {
  PaperSite site(
      R"({"name": "A", "source": "S"}, {"name": "B", "after": "A"}, {"name": "B2", "after": "A"}, {"name": "C", "after": "B"})");
  deliver_three_days(site);
  site.run_to_rest();
  const auto stale = [&](const char* job) {
    return site.world().states[site.id(job)].stale.contains(day("2024-06-01"));
  };
  site.run("B", "2024-06-01");
  site.run_to_rest();
  EXPECT_TRUE(stale("C"));
  EXPECT_FALSE(stale("B2"));
  site.run("C", "2024-06-01");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("C 06-01"));
  EXPECT_FALSE(stale("C"));
}

TEST(Force, SkipsDependenciesButNeverRunsBesideALinkedJob) {
  PaperSite site(kLoadAndTransform);
  site.deliver("S", "2024-06-01");
  site.run("BOOK", "2024-06-05", {.forced = true});
  EXPECT_THAT(site.running(), ElementsAre("LOAD 06-01"));
  site.fail("LOAD");
  EXPECT_THAT(site.running(), ElementsAre("BOOK 06-05"));
  EXPECT_THROW(site.run("BOOK", "2024-06-05", {.forced = true}), Error);
}

TEST(Parts, TheJobRunsForEachDeliveryAndIsDoneWithTheLast) {
  PaperSite site(R"({"name": "A", "source": [{"name": "P", "parts": 2}, "Q"]}, {"name": "B", "after": "A"})");
  site.deliver("P", "2024-06-01");
  site.deliver("Q", "2024-06-01");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 06-01", "A 06-01"));
  EXPECT_EQ(site.why("A", "2024-06-01"), "waits for source P: 1 of 2 parts have arrived");
  site.deliver("P", "2024-06-01");
  EXPECT_THAT(site.run_to_rest(), ElementsAre("A 06-01", "B 06-01"));
}

}  // namespace
}  // namespace etl::test
