#include <gmock/gmock.h>

#include "rig/live_site.hpp"

namespace etl::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

constexpr const char* kRunDate = "2024-06-03";

// Each job notes that it ran, and fails while a file named after it exists.
std::string job(const std::string& name, const std::string& more = "") {
  return fmt::format(
      R"({{"name": "{}", {} "steps": [{{"command": ["sh", "-c", "echo ${{JOB}} ${{TXDATE:DD}} >> trace; test ! -e ${{JOB}}"]}}]}})",
      name, more);
}

class Operator : public testing::Test {
 protected:
  void start_chain() {
    site.apply(job("A") + "," + job("B", R"("after": "A",)") + "," + job("C", R"("after": "B",)"));
    site.up();
  }
  // What has run since the last call.
  std::string trace() const {
    std::string text = read_file(site.home().root() / "trace");
    fs::remove(site.home().root() / "trace");
    std::ranges::replace(text, '\n', ',');
    return text;
  }
  std::vector<std::string> plan(const std::vector<std::string>& command) const {
    std::vector<std::string> items;
    const Json result = site.json(command);
    for (const Json& run : result["runs"])
      items.push_back(run["action"].get<std::string>() + " " + run["job"].get<std::string>());
    return items;
  }

  LiveSite site{R"({"params": {"WHO": "home", "FROM_HOME": "h"}})"};
};

TEST_F(Operator, WhyGoesDownToTheRootCause) {
  site.apply(job("LOAD", R"("source": "CDR",)") + "," + job("FEES", R"("after": "LOAD",)") + "," +
             job("REPORT", R"("after": "FEES",)"));
  site.up();
  site.drop("cdr_01.dat", std::string(40, 'x'));
  site.drop("dir.CDR20240603", "cdr_01.dat 100");
  ASSERT_TRUE(eventually([&] { return !site.json({"arriving"}).empty(); }));
  EXPECT_EQ(site.why("REPORT", "20240603"),
            "T.REPORT for 2024-06-03 waits for T.FEES, which waits for T.LOAD, which waits for source CDR: cdr_01.dat "
            "has 40 of 100 bytes\n");
  const Finished wait = site.try_ctl({"wait", "T.REPORT", "--date", kRunDate, "--timeout", "0"});
  EXPECT_EQ(wait.exit_code, 3);
  EXPECT_THAT(wait.err, HasSubstr("40 of 100 bytes"));
}

TEST_F(Operator, WhyNamesEachRootCauseOnce) {
  site.apply(job("A", R"("source": "SA",)") + "," + job("B", R"("source": "SB",)") + "," +
             job("C", R"("after": ["A", "B"],)") + "," + job("D", R"("after": ["C", "B"],)"));
  EXPECT_THAT(site.json({"why", "T.D", "--date", kRunDate})["reasons"], SizeIs(2));
  EXPECT_THAT(site.why("D", kRunDate), AllOf(HasSubstr("source SA"), HasSubstr("source SB")));
}

TEST_F(Operator, RerunsWhatIsDownstreamFailedOrStale) {
  start_chain();
  site.ctl({"run", "T.A", "--date", kRunDate});
  ASSERT_EQ(site.wait("C", kRunDate), 0);
  trace();
  EXPECT_THAT(plan({"rerun", "T.A", "--date", kRunDate, "--downstream", "--dry-run"}),
              ElementsAre("rerun A", "rerun B", "rerun C"));
  EXPECT_EQ(site.run("A", kRunDate)["status"], "done");

  site.ctl({"rerun", "T.A", "--date", kRunDate});
  ASSERT_EQ(site.wait("A", kRunDate), 0);
  EXPECT_EQ(site.run("C", kRunDate)["stale"], true);
  site.scratch().write("home/B", "");
  EXPECT_THAT(plan({"rerun", "--stale", "--date", kRunDate}), ElementsAre("rerun B", "rerun C"));
  ASSERT_EQ(site.wait("B", kRunDate), 1);
  fs::remove(site.home().root() / "B");
  EXPECT_THAT(plan({"rerun", "--failed", "--date", kRunDate}), ElementsAre("rerun B"));
  ASSERT_EQ(site.wait("C", kRunDate), 0);
  EXPECT_EQ(trace(), "A 03,B 03,B 03,C 03,");
  EXPECT_EQ(site.run("C", kRunDate)["stale"], false);
}

TEST_F(Operator, BackfillRunsTheMissingDatesInOrderWithTheirDependants) {
  start_chain();
  site.ctl({"run", "T.A", "--date", "2024-06-02"});
  ASSERT_EQ(site.wait("C", "2024-06-02"), 0);
  trace();
  site.ctl({"backfill", "T.A", "--from", "2024-06-01", "--to", kRunDate, "--cap", "1"});
  ASSERT_EQ(site.wait("C", kRunDate), 0);
  EXPECT_EQ(trace(), "A 01,B 01,C 01,A 03,B 03,C 03,");
}

TEST_F(Operator, SkipMarkAndHoldSurviveARestartAndAreAudited) {
  start_chain();
  EXPECT_THAT(plan({"skip", "T.B", "--from", "2024-06-01", "--to", "2024-06-02", "--reason", "holiday"}), SizeIs(4));
  site.ctl({"hold", "T.C", "--reason", "maintenance"});
  site.ctl({"mark", "T.A", "done", "--date", kRunDate, "--reason", "loaded by hand"});
  ASSERT_EQ(site.wait("B", kRunDate), 0);
  site.down();
  site.up();
  EXPECT_EQ(site.run("C", "2024-06-02")["status"], "skipped");
  EXPECT_THAT(site.why("C", kRunDate), HasSubstr(": maintenance"));
  site.ctl({"release", "T"});
  EXPECT_EQ(site.wait("C", kRunDate), 0);
  EXPECT_EQ(trace(), "B 03,C 03,");
  std::vector<std::string> audited;
  for (const Json& entry : site.json({"audit"}))
    audited.push_back(entry["command"].get<std::string>() + " " + entry["arguments"].value("reason", ""));
  EXPECT_THAT(audited, ElementsAre("apply ", "skip holiday", "hold maintenance", "mark loaded by hand", "release "));
}

TEST_F(Operator, TheNearestLevelOfParametersWins) {
  site.apply(
      R"({"name": "A", "params": {"WHO": "job", "FROM_JOB": 7}, "steps": [{"command": ["echo", "${WHO} ${FROM_HOME} ${FROM_SYSTEM} ${FROM_JOB}"]}]})",
      R"("params": {"WHO": "system", "FROM_SYSTEM": "s", "FROM_JOB": "s"},)");
  site.up();
  site.ctl({"run", "T.A", "--date", kRunDate, "--param", "WHO=run; x"});
  EXPECT_THAT(site.ctl({"logs", "T.A", "--date", kRunDate, "-f"}), HasSubstr("\nrun; x h s 7\n"));
}

TEST_F(Operator, ApplyIsWholeOrNothingAndShowsTheDifference) {
  start_chain();
  const Finished bad =
      site.try_ctl({"apply", site.job_file(job("A", R"("retries": 1,)") + "," + job("B", R"("after": "NOPE",)"))});
  EXPECT_EQ(bad.exit_code, 1);
  EXPECT_THAT(bad.err, AllOf(HasSubstr("jobs.json: job T.B"), HasSubstr("T.NOPE")));
  const fs::path file = site.job_file(job("A", R"("retries": 1,)") + "," + job("B", R"("after": "A",)"));
  EXPECT_THAT(site.ctl({"apply", file, "--dry-run"}),
              AllOf(HasSubstr("retries: nothing -> 1"), HasSubstr("removed job T.C")));
  EXPECT_THAT(site.json({"jobs", "list"}), SizeIs(3));
  EXPECT_THAT(site.json({"jobs", "versions"}), SizeIs(1));
}

TEST_F(Operator, ARunRecordsItsVersionAndAnExportAppliesWithoutChanges) {
  start_chain();
  site.scratch().write("sql/a.sql",
                       "\xEF\xBB\xBF"
                       "SELECT 1;\r\n");
  site.ctl({"apply", "--note", "now in SQL",
            site.job_file(R"({"name": "A", "calendar": "c", "steps": [{"plugin": "sql", "file": "sql/a.sql"}]})",
                          R"("calendars": {"c": {}},)")});
  site.ctl({"run", "T.A", "--date", kRunDate});
  ASSERT_EQ(site.wait("A", kRunDate), 0);
  EXPECT_EQ(site.json({"history", "T.A"})[0]["version"], 2);
  EXPECT_EQ(site.json({"jobs", "versions"})[1]["note"], "now in SQL");

  const fs::path out = site.scratch().path() / "out";
  site.ctl({"jobs", "export", out / "now"});
  EXPECT_EQ(read_file(out / "now/T/sql/a.sql"), "SELECT 1;\n");
  EXPECT_THAT(site.json({"apply", out / "now"})["changes"], SizeIs(0));
  site.ctl({"jobs", "export", out / "then", "--version", "1"});
  EXPECT_THAT(site.json({"apply", out / "then"})["changes"], SizeIs(3));
}

TEST_F(Operator, AJobWithAnUnfinishedRunIsNotRemoved) {
  start_chain();
  site.ctl({"run", "T.C", "--date", kRunDate});
  EXPECT_THAT(site.try_ctl({"apply", site.job_file(job("A"))}).err, HasSubstr("its run for 2024-06-03 is waiting"));
}

TEST_F(Operator, GraphAndForecastWorkWithoutDaemons) {
  site.apply(job("A", R"("schedule": {"at": "02:00"},)") + "," +
             job("M", R"("frequency": "month_end", "after": [{"job": "A", "dates": "month"}],)"));
  EXPECT_THAT(site.ctl({"graph"}), HasSubstr(R"("T.A" -> "T.M" [style=dashed, label="month"];)"));
  const Date month_end = Date{static_cast<std::int32_t>(wall_clock() / kDay) + 40}.month_end();
  const Json forecast = site.json({"forecast", month_end.iso()});
  EXPECT_EQ(forecast["finish"], month_end.iso() + " 02:00:00");
  EXPECT_EQ(forecast["critical_path"].back()["job"], "M");
}

TEST_F(Operator, MistakesGetTheirExitCodeAndAHint) {
  start_chain();
  const std::vector<std::tuple<std::vector<std::string>, int, const char*>> cases{
      {{"staus"}, 2, R"(did you mean "status"?)"},
      {{"run", "T.A"}, 2, "--date is required"},
      {{"run", "T.A", "--date", "2024-02-30"}, 2, "is not a date"},
      {{"run", "T.AA", "--date", kRunDate}, 1, R"(did you mean "T.A"?)"},
      {{"wait", "T.AA", "--date", kRunDate}, 1, "there is no job"},
      {{"rerun", "T.A", "--date", kRunDate}, 1, "has no run"},
      {{"kill", "T.A"}, 1, "is not running"}};
  for (const auto& [command, code, hint] : cases) {
    const Finished finished = site.try_ctl(command);
    EXPECT_EQ(finished.exit_code, code) << command[0];
    EXPECT_THAT(finished.err, HasSubstr(hint));
    EXPECT_EQ(finished.out, "");
  }
}

}  // namespace
}  // namespace etl::test
