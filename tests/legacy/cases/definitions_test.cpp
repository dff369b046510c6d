// What each part of the repository becomes, and what the report says of it.

#include <gmock/gmock.h>

#include "legacy/rig/small_site.hpp"

namespace etl::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class ImportedDefinitions : public testing::Test, protected SmallSite {
 protected:
  void expect(const std::string& job, const std::string& keys) const {
    EXPECT_EQ(definition(job), Json::parse(keys)) << job;
  }
  std::string refusal(const std::vector<std::string>& arguments) const {
    const Finished finished = site.try_ctl(arguments);
    EXPECT_EQ(finished.exit_code, 1);
    return finished.err;
  }
};

TEST_F(ImportedDefinitions, FrequenciesWindowsAndFlags) {
  job("A", "Frequency = ' 41, 42,43,44,45,-1,15,60', Job_Priority = 120, CheckLastStatus = 'n', ETL_Server = 'N1'");
  job("B", "Frequency = 'daily', AutoOff = 'Y'");
  job("C", "Frequency = ''");
  job("D");
  old.execute(R"(UPDATE ETL_Job_TimeWindow SET BeginHour = 22, EndHour = 5 WHERE ETL_Job = 'A';
                 UPDATE ETL_Job_TimeWindow SET Allow = 'N', BeginHour = 0, EndHour = 7 WHERE ETL_Job = 'B';
                 UPDATE ETL_Job_Source SET Alert = '1', BeforeHour = 6, BeforeMin = 5, OffsetDay = 1 WHERE Source = 'D';
                 DELETE FROM ETL_Job_TimeWindow WHERE ETL_Job = 'D')");
  import();
  expect("A", R"({"frequency": ["weekdays", "15", "month_end"], "order": "ascending", "window": "22:00-06:00",
                  "priority": 99, "failure_holds": false, "server": "N1"})");
  expect("B", R"({"window": "08:00-24:00", "auto_hold": true})");
  expect("D", R"({"window": "01:00-24:00", "expected_by": "06:05+1"})");
  EXPECT_THAT(findings("held"), ElementsAre("TST.C: its frequency matches no day"));
  EXPECT_THAT(findings("bad_value"),
              ElementsAre(HasSubstr("priority 120"), HasSubstr("\"60\""), HasSubstr("\"daily\"")));
}

TEST_F(ImportedDefinitions, Links) {
  for (const char* name : {"LOAD", "OTHER", "BOTH", "STREAMED", "WAITING", "APART", "NO_SOURCE"}) job(name);
  job("DISABLED", "Enable = '0'");
  job("DEAD", "Last_TXDate = '2023-01-01'");
  job("VIRTUAL", "JobType = 'V', Frequency = '1', Enable = '0'");
  for (const char* name : {"BOTH", "STREAMED", "DISABLED", "DEAD", "VIRTUAL", "NO_SOURCE", "GONE"})
    stream("LOAD", name);
  for (const char* name : {"BOTH", "WAITING", "DISABLED", "DEAD"}) depends(name, "LOAD");
  depends("VIRTUAL", "OTHER");
  old.add("ETL_Job_Dependency", "TST", "APART", "TST", "LOAD", 0);
  old.add("ETL_RelatedJob", "TST", "OTHER", "TST", "BOTH", 0);
  old.add("ETL_RelatedJob", "TST", "OTHER", "TST", "DISABLED", 0);
  job("ABANDONED", "Last_JobStatus = 'Failed', Last_TXDate = '2023-01-01'");
  old.add("ETL_RelatedJob", "TST", "OTHER", "TST", "ABANDONED", 0);
  old.execute("DELETE FROM ETL_Job_Source WHERE Source = 'NO_SOURCE'");
  import();
  expect("BOTH", R"({"after": ["TST.LOAD"]})");
  expect("STREAMED", R"({"after": [{"job": "TST.LOAD", "only": "trigger"}]})");
  expect("WAITING", R"({"after": [{"job": "TST.LOAD", "only": "hold", "keeps_dates": true}]})");
  expect("DISABLED", R"({"after": [{"job": "TST.LOAD", "keeps_dates": true}]})");
  expect("DEAD", R"({"after": [{"job": "TST.LOAD", "keeps_dates": true}]})");
  expect("VIRTUAL", R"({"virtual": true, "after": [{"job": "TST.LOAD", "only": "trigger"}]})");
  expect("OTHER", R"({"after": [{"job": "TST.BOTH", "offset": -1, "only": "hold"}]})");
  expect("APART", R"({"exclusive": "TST.LOAD+TST.APART"})");
  expect("NO_SOURCE", "{}");
  EXPECT_THAT(findings("held"), ElementsAre("TST.DISABLED: it was disabled"));
  EXPECT_THAT(findings("staging"), ElementsAre("TST.LOAD: 1 reader"));
  EXPECT_THAT(findings("out_of_step"), ElementsAre("TST.DEAD: TST.LOAD"));
  EXPECT_THAT(findings("no_source"), ElementsAre("TST.NO_SOURCE: the stream from TST.LOAD"));
  EXPECT_THAT(findings("unknown_job"), ElementsAre("TST.GONE: in a stream from TST.LOAD"));
  EXPECT_THAT(findings("idle_consumer"), ElementsAre("TST.OTHER: TST.ABANDONED", "TST.OTHER: TST.DISABLED"));
  EXPECT_EQ(findings("ignored_by_virtual").size(), 3);
}

TEST_F(ImportedDefinitions, AGroupFiresAtThePaceOfItsRarestChildAndTurnsItsChildrenOn) {
  job("DAILY", "AutoOff = 'Y', Enable = '0'");
  job("MONTHLY", "Frequency = '-1'");
  job("HEAD", "JobType = 'V'");
  old.add("ETL_Job_Group", "G", "TST", "HEAD", "Y");
  old.add("ETL_Job_Group", "HEADLESS");
  old.add("ETL_Job_GroupChild", "g", "TST", "DAILY", 1, "Y");
  old.add("ETL_Job_GroupChild", "G", "TST", "MONTHLY", 1, "N");
  old.add("ETL_Job_GroupChild", "HEADLESS", "TST", "MONTHLY", 1, "N");
  import();
  expect("HEAD", R"({"virtual": true, "after": [{"job": "TST.DAILY", "only": "hold"}, "TST.MONTHLY"]})");
  expect("DAILY", R"({"after": [{"job": "TST.HEAD", "offset": -1, "only": "hold"}]})");
  EXPECT_THAT(findings("held"), IsEmpty());
}

TEST_F(ImportedDefinitions, CyclesAndImpossibleNamesLetNothingRunEarly) {
  for (const char* name : {"A", "B", "C", "D", "E", "BAD-NAME"}) job(name);
  stream("A", "B");
  depends("A", "B");
  depends("C", "D");
  depends("D", "C");
  depends("E", "BAD-NAME");
  stream("E", "E");
  import();
  expect("B", "{}");
  EXPECT_THAT(findings("cycle"),
              ElementsAre("TST.B: the stream from TST.A", "TST.C: its wait for TST.D", "TST.E: the stream from TST.E"));
  EXPECT_THAT(findings("held"), ElementsAre(HasSubstr("TST.C"), HasSubstr("TST.E: it waits for TST.BAD-NAME")));
}

TEST_F(ImportedDefinitions, TimeTriggers) {
  job("WEEKLY", "TimeTrigger = 'Y', JobType = 'W', Frequency = '15'");
  job("MONTHLY", "TimeTrigger = 'Y', JobType = 'M'");
  job("OFF");
  for (const char* name : {"WEEKLY", "MONTHLY", "OFF"})
    old.add("ETL_TimeTrigger", "TST", name, "D", 2, 30, 1, 20240604);
  old.add("ETL_TimeTrigger_Weekly", "TST", "WEEKLY", "YNNNNNY");
  old.add("ETL_TimeTrigger_Monthly", "TST", "MONTHLY", "NY", "Y");
  stream("OFF", "MONTHLY");
  import();
  expect("WEEKLY", R"({"schedule": {"at": "02:30", "days": ["sat", "sun"], "offset": -1, "catch_up": 366}})");
  expect("MONTHLY", R"({"schedule": {"at": "02:30", "days": ["2", "month_end"], "offset": -1, "catch_up": 366}})");
  expect("OFF", "{}");
  EXPECT_THAT(findings("catch_up"), ElementsAre("TST.MONTHLY: from 2024-06-29", "TST.WEEKLY: from 2024-06-07"));
  EXPECT_THAT(findings("scheduled_target"), ElementsAre("TST.MONTHLY: the stream from TST.OFF"));
}

TEST_F(ImportedDefinitions, NotificationsBecomeTheHomesAlerts) {
  job("A");
  old.add("ETL_User", "ANN", "ann@example.com", "5551234", 1);
  old.add("ETL_User", "LEFT", "left@example.com", "", 0);
  old.add("ETL_User", "TYPO", "no address", "", 1);
  for (const char* user : {"ANN", "LEFT", "TYPO"}) old.add("ETL_GroupMember", user, "OPS");
  old.add("ETL_Notification", "TST", "A", 1, "G", "OPS", "", "F", "N", "Y", "N");
  old.add("ETL_Notification", "TST", "A", 2, "U", "", "ann", "D", "Y", "N", "Y");
  import();
  Json alerts = Json::parse(read_file(site.home().settings_file()))["alerts"];
  EXPECT_EQ(alerts["rules"], Json::parse(R"([{"on": ["done"], "jobs": ["TST.A"], "to": ["ann sms"]},
                                             {"on": ["failed"], "jobs": ["TST.A"], "to": ["group ops"]}])"));
  EXPECT_EQ(alerts["groups"]["group ops"], Json::array({"ann"}));
  EXPECT_THAT(findings("recipient"), ElementsAre("LEFT: the user is not active", HasSubstr("TYPO")));
  EXPECT_THAT(findings("message_text"), ElementsAre("TST.A"));

  write_file(site.home().root() / "bin/smssender.pl", "open(my $out, '>', 'sms'); my @lines = <>; print $out @lines;");
  site.up();
  site.drop("dir.A20240604", "");
  const fs::path sms = site.home().root() / "sms";
  ASSERT_TRUE(eventually([&] { return fs::exists(sms) && fs::file_size(sms) > 0; }));
  EXPECT_THAT(read_file(sms), testing::AllOf(testing::StartsWith("5551234\n"), HasSubstr("TST.A for 2024-06-04")));
}

TEST_F(ImportedDefinitions, SettingsWithCommentsAreLeftAlone) {
  job("A");
  old.add("ETL_User", "ANN", "ann@example.com", "", 1);
  old.add("ETL_Notification", "TST", "A", 1, "U", "", "ANN", "F", "N", "Y", "N");
  write_file(site.home().settings_file(), "{} // ours\n");
  import();
  EXPECT_EQ(read_file(site.home().settings_file()), "{} // ours\n");
  EXPECT_THAT(findings("alerts_not_installed"), ElementsAre(HasSubstr("jobs/etl.json")));
}

TEST_F(ImportedDefinitions, Release25AndAForksColumnsAndGbkText) {
  job("A",
      "Description = CAST(x'D7F7D2B5' AS TEXT), Last_TXDate = '2024-06-03 00:00:00', Last_JobStatus = 'Frequency "
      "Mismatch'");
  old.add("ETL_Job_Status", "TST", "A", 2, "20240603", "", "", "Done");
  import_arguments();
  old.execute(R"(DROP TABLE ETL_TimeTrigger; ALTER TABLE ETL_Job RENAME Job_Priority TO priority;
                 ALTER TABLE ETL_Job ADD Retries INTEGER; UPDATE ETL_Job SET priority = 7)");
  import({"--dry-run"});
  EXPECT_THAT(findings("encoding"), ElementsAre("ETL_Job: 1 value"));
  import({"--encoding", "gbk"});
  expect("A", R"({"description": "\u4f5c\u4e1a", "priority": 7})");
  EXPECT_THAT(findings("missing_table"), ElementsAre("ETL_TimeTrigger"));
  EXPECT_THAT(findings("extra_columns"), ElementsAre("ETL_Job: Retries"));
  EXPECT_EQ(query("SELECT Last_JobStatus, Last_TXDate FROM ETL_Job"), "Done|2024-06-03");
}

TEST_F(ImportedDefinitions, ARepositoryThatCannotBeReadIsRefusedWithTheCause) {
  EXPECT_THAT(refusal(import_arguments()), HasSubstr("ETL_Job has no job"));
  job("A");
  old.execute("ALTER TABLE ETL_Job DROP Enable");
  EXPECT_THAT(refusal(import_arguments()), HasSubstr("ETL_Job has no column Enable"));
  EXPECT_THAT(refusal(import_arguments({"--schema", "other"})), HasSubstr("cannot read ETL_Job"));
  fs::remove(old.file());
  EXPECT_THAT(refusal(old.import_into(site)), HasSubstr("cannot connect"));
  EXPECT_FALSE(fs::exists(old.file()));
  EXPECT_FALSE(fs::exists(site.scratch().path() / "jobs"));
}

TEST(ImportFromMariadb, TablesInLowerCaseAreFound) {
  SmallSite small("mariadb");
  small.job("A");
  small.old.execute("RENAME TABLE ETL_Job TO etl_job");
  small.import();
  EXPECT_THAT(small.findings("missing_table"), IsEmpty());
  EXPECT_EQ(small.query("SELECT ETL_Job, Last_TXDate FROM ETL_Job"), "A|2024-06-03");
}

TEST(ImportFromPostgres, QuotedNamesAreFoundAndThePasswordIsKeptNowhere) {
  SmallSite small("postgresql");
  small.job("A");
  small.old.execute(R"(ALTER TABLE ETL_Job RENAME TO "ETL_Job"; ALTER TABLE ETL_Job_Source RENAME TO "ETL_JOB_SOURCE";
                       ALTER TABLE "ETL_Job" RENAME Frequency TO "Frequency")");
  std::vector<std::string> arguments = small.import_arguments();
  small.site.environment.erase("ETL_PASSWORD");
  arguments[2] += ";PWD={s3cret; {of}}=etl}";
  const Finished finished = small.site.try_ctl(arguments);
  ASSERT_EQ(finished.exit_code, 0) << finished.err;
  EXPECT_THAT(finished.err, HasSubstr("put it in $ETL_PASSWORD"));
  EXPECT_EQ(small.query("SELECT Source, ETL_Job FROM ETL_Job_Source"), "A|A");
  EXPECT_THAT(contents_of(small.site.scratch().path()),
              testing::Not(Contains(testing::Pair(testing::_, HasSubstr("s3cret")))));
}

}  // namespace
}  // namespace etl::test
