// The state and the files that an import carries over.

#include <gmock/gmock.h>

#include <csignal>
#include <future>

#include "crash/suite/tripwire.hpp"
#include "legacy/rig/small_site.hpp"

namespace etl::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kPendingOnThe4th = "Last_JobStatus = 'Pending', Last_TXDate = '2024-06-04'";

class ImportedState : public testing::Test, protected SmallSite {
 protected:
  void received(const std::string& job, int session, const std::string& date, const std::string& file, int bytes) {
    old.add("ETL_Job_Status", "TST", job, session, date, "2024-06-04 01:00:00", "2024-06-04 01:00:09", "Done", 1);
    old.add("ETL_Received_File", "TST", job, session, file, bytes, 0, "", "2024-06-04 00:59:00",
            "/ETL/DATA/complete/TST/20240604");
  }
};

TEST_F(ImportedState, NothingRunsAgainAndTheNextDateFollowsOn) {
  job("LOAD");
  job("BOOK");
  stream("LOAD", "BOOK");
  received("LOAD", 2, "2024-06-03", "third.dat", 5);
  import();
  site.up();
  site.deliver("LOAD", "2024-06-02", "older.dat", "older");
  EXPECT_THAT(site.reason(Area::Bypass, "dir.LOAD20240602"), HasSubstr("older than 2024-06-03"));
  site.deliver("LOAD", "2024-06-03", "again.dat", "again");
  EXPECT_THAT(site.reason(Area::Duplicate, "dir.LOAD20240603"), HasSubstr("already done"));
  site.deliver("LOAD", "2024-06-04", "third.dat", "third");
  EXPECT_THAT(site.reason(Area::Duplicate, "dir.LOAD20240604"), HasSubstr("third.dat for 2024-06-03"));
  site.deliver("LOAD", "2024-06-05", "fifth.dat", "fifth");
  ASSERT_EQ(wait("BOOK", "2024-06-05"), 0);
  EXPECT_EQ(trace(), "LOAD 2024-06-05 fifth\nBOOK 2024-06-05\n");
  EXPECT_EQ(query("SELECT JobSessionID, TXDate FROM ETL_Job_Status WHERE ETL_Job = 'LOAD' ORDER BY 1"),
            "2|2024-06-03\n3|2024-06-05");
}

TEST_F(ImportedState, AnOldDateHasItsLogAndRerunsWithItsFilesIfTheyAreKept) {
  job("KEPT");
  job("CLEANED");
  for (const char* name : {"KEPT", "CLEANED"}) received(name, 2, "2024-06-03", name + std::string(".dat"), 5);
  place("complete/TST/20240604", "KEPT", "20240603", "KEPT.dat", "third");
  site.scratch().write("home/LOG/TST/20240604/TST_KEPT_20240603.2.log", "the old log\n");
  import();
  EXPECT_THAT(site.ctl({"logs", "TST.KEPT", "--date", "2024-06-03"}), HasSubstr("the old log"));
  site.up();
  EXPECT_THAT(site.try_ctl({"rerun", "TST.CLEANED", "--date", "2024-06-03"}).err, HasSubstr("cleaned away"));
  site.ctl({"rerun", "TST.KEPT", "--date", "2024-06-03"});
  ASSERT_EQ(wait("KEPT", "2024-06-03"), 0);
  EXPECT_EQ(trace(), "KEPT 2024-06-03 third\n");
}

TEST_F(ImportedState, FailedAndRunningJobsArriveFailedWithTheirFiles) {
  job("FAILED", "Last_JobStatus = 'Failed'");
  job("RUNNING", "Last_JobStatus = 'Running', Last_StartTime = '2024-06-04 01:00:00'");
  place("fail/error/TST/20240604", "FAILED", "20240603", "f.dat", "failed");
  place("process", "RUNNING", "20240603", "r.dat", "running");
  import();
  EXPECT_THAT(findings("interrupted"), ElementsAre("TST.RUNNING: 2024-06-03"));
  EXPECT_EQ(site.files(Area::Error).count("r.dat"), 1);
  site.up();
  site.deliver("FAILED", "2024-06-04", "next.dat", "next");
  ASSERT_TRUE(site.arrives(Area::Queue, "next.dat"));
  EXPECT_EQ(trace(), "");
  site.ctl({"rerun", "TST.RUNNING", "--date", "2024-06-03"});
  ASSERT_EQ(wait("RUNNING", "2024-06-03"), 0);
  site.ctl({"rerun", "TST.FAILED", "--date", "2024-06-03"});
  ASSERT_EQ(wait("FAILED", "2024-06-04"), 0);
  EXPECT_EQ(trace(), "RUNNING 2024-06-03 running\nFAILED 2024-06-03 failed\nFAILED 2024-06-04 next\n");
  EXPECT_EQ(query("SELECT JobSessionID, JobStatus FROM ETL_Job_Status WHERE ETL_Job = 'RUNNING'"), "3|Failed\n4|Done");
}

TEST_F(ImportedState, AJobThatWasResetTakesItsDatesAgain) {
  job("A", "Last_JobStatus = 'Ready', Last_TXDate = '2024-06-02'");
  for (const int day : {1, 2, 3})
    received("A", day - 1, fmt::format("2024-06-0{}", day), fmt::format("{}.dat", day), 1);
  import();
  site.up();
  site.deliver("A", "2024-06-02", "2.dat", "2");
  ASSERT_TRUE(site.arrives(Area::Complete, "2.dat"));
  EXPECT_EQ(trace(), "A 2024-06-02 2\n");
  EXPECT_EQ(site.json({"status", "TST.A", "--date", "2024-06-02"}).size(), 1);
}

TEST_F(ImportedState, HistoryTellsHowManyDeliveriesADateHas) {
  job("HOURLY");
  job("PAIR");
  old.add("ETL_Job_Source", "PAIR2", "TST", "PAIR", "PAIR2");
  for (const char* name : {"HOURLY", "PAIR"}) {
    for (const int session : {0, 1, 2})
      received(name, session, session < 2 ? "2024-06-02" : "2024-06-03", fmt::format("{}.dat", session), 1);
  }
  import();
  EXPECT_THAT(findings("all_sources"), ElementsAre("TST.PAIR"));
  site.up();
  for (const char* source : {"HOURLY", "PAIR2"}) {
    site.deliver(source, "2024-06-03", source + std::string(".dat"), "more");
    ASSERT_TRUE(site.arrives(Area::Complete, source + std::string(".dat")));
  }
  EXPECT_EQ(trace(), "HOURLY 2024-06-03 more\nPAIR 2024-06-03 more\n");
}

TEST_F(ImportedState, WhatCannotBeAdoptedStaysWhereItIsAndIsReported) {
  for (const char* name : {"GOOD", "SHORT", "TWIN1", "TWIN2", "EMPTY"}) job(name, kPendingOnThe4th);
  job("DONE");
  for (const char* name : {"GOOD", "SHORT", "NOBODY"})
    place("queue", name, "20240604", name + std::string(".dat"), name);
  for (const char* name : {"TWIN1", "TWIN2"}) place("queue", name, "20240604", "twin.dat", name);
  place("queue", "DONE", "20240603", "done.dat", "done");
  write_file(site.home().area(Area::Queue) / "SHORT.dat", "S");
  write_file(site.home().area(Area::Queue) / "TST_GOOD_20240604.dir", "\xEF\xBB\xBFGOOD.dat\t4  9\r\n\r\n");
  auto before = contents_of(site.home().area(Area::Queue));
  import();
  EXPECT_EQ(contents_of(site.home().area(Area::Queue)), before);
  EXPECT_EQ(result["adopted"], Json::array({"DATA/queue/TST_GOOD_20240604.dir"}));
  EXPECT_EQ(findings("left_in_place").size(), before.size() - 2);
  EXPECT_THAT(findings("left_in_place"), testing::Contains(HasSubstr("SHORT.dat has 1 bytes, not 5")));
  EXPECT_EQ(findings("pending_without_files").size(), 4);

  site.up();
  ASSERT_EQ(wait("GOOD", "2024-06-04"), 0);
  EXPECT_EQ(trace(), "GOOD 2024-06-04 GOOD\n");
  for (const char* name : {"GOOD.dat", "TST_GOOD_20240604.dir"}) before.erase(name);
  EXPECT_EQ(contents_of(site.home().area(Area::Queue)), before);
}

TEST_F(ImportedState, ADryRunAndASecondImportChangeNothing) {
  job("A", kPendingOnThe4th);
  place("queue", "A", "20240604", "a.dat", "rows");
  import_arguments();
  const std::string repository = read_file(old.file());
  const auto everything = [&] {
    auto contents = contents_of(site.scratch().path());
    std::erase_if(contents,
                  [](const auto& file) { return file.first.native().find("store.db-") != std::string::npos; });
    return contents;
  };
  const auto untouched = everything();
  EXPECT_EQ(import({"--dry-run"})["adopted"].size(), 1);
  EXPECT_EQ(everything(), untouched);

  import();
  EXPECT_EQ(site.json({"apply", site.scratch().path() / "jobs"})["changes"], Json::array());
  site.up();
  ASSERT_EQ(wait("A", "2024-06-04"), 0);
  site.down();
  site.scratch().write("jobs/TST/jobs.json", "edited");
  const auto imported = everything();
  EXPECT_EQ(import()["already_imported"], true);
  EXPECT_EQ(everything(), imported);
  EXPECT_EQ(read_file(old.file()), repository);

  old.execute("UPDATE ETL_Job SET Last_TXDate = '2024-06-09'");
  EXPECT_THAT(site.try_ctl(import_arguments()).err, HasSubstr("TST.A already has runs here"));
}

TEST_F(ImportedState, ItReplacesNoFileAndRemovesNoJob) {
  job("A");
  const fs::path theirs = site.scratch().write("jobs/TST/jobs.json", R"({"system": "TST", "jobs": [{"name": "NEW"}]})");
  EXPECT_THAT(site.try_ctl(import_arguments()).err, HasSubstr("jobs.json exists and differs"));
  site.ctl({"apply", theirs});
  fs::remove(theirs);
  EXPECT_THAT(site.try_ctl(import_arguments()).err, HasSubstr("TST.NEW is not in the repository"));
}

TEST_F(ImportedState, WithoutAHomeItOnlyWritesFiles) {
  job("A");
  std::vector<std::string> arguments = import_arguments();
  arguments.insert(arguments.begin(), program("etlctl"));
  const Finished finished = run_program({.argv = arguments, .environment = {{"AUTO_HOME", ""}}});
  EXPECT_THAT(finished.out, HasSubstr("No home is given"));
  EXPECT_EQ(definition("A"), Json::object());
}

TEST_F(ImportedState, ItWaitsForTheOldDaemonsToStop) {
  job("A");
  const pid_t daemon =
      spawn({.argv = {"perl", site.scratch().write("etlrcv.pl", "sleep 600;")}, .environment = site.environment});
  write_file(site.home().lock() / "etlrcv.lock", fmt::format("{}\n", daemon));
  EXPECT_THAT(site.try_ctl(import_arguments()).err, HasSubstr("ETL Automation is still running"));
  ::kill(daemon, SIGKILL);
  wait_for(daemon);
  EXPECT_EQ(import()["jobs"], 1);
}

TEST(Init, InAnOldHomeItChangesNoFileAndLeavesNoLock) {
  const TempFolder home;
  for (const char* name :
       {"bin/etl_unix.pm", "bin/IceCode.exe", "bin/etlmaster.pl", "etc/ETL_LOGON", "etc/agent.cfg",
        "lock/etlmaster.lock", "DATA/queue/TST_A_20240604.dir", "DATA/queue/a.dat", "DATA/process/b.dat",
        "DATA/receive/dir.A20240605", "DATA/message/1.msg", "APP/TST/A/bin/a0100.pl", "LOG/etlmas_20240604.log"})
    home.write(name, std::string("12345 ") + name);
  const auto before = contents_of(home.path());
  for (int time = 0; time < 2; ++time) {
    ASSERT_EQ(run_program({.argv = {program("etlctl"), "--home", home.path(), "init"}}).exit_code, 0);
    auto after = contents_of(home.path());
    EXPECT_EQ(after.erase("etc/etl.json"), 1);
    std::erase_if(after, [](const auto& file) { return *file.first.begin() == "var"; });
    EXPECT_EQ(after, before);
  }
}

// Imports a queued delivery and runs it, while the master is killed at one stop. Returns the stops that were passed.
std::vector<Stop> adopt_with_a_crash(const std::optional<Stop>& stop) {
  SmallSite small;
  small.job("A", kPendingOnThe4th);
  small.job("B", "Last_JobStatus = 'Running'");
  small.place("queue", "A", "20240604", "a.dat", "queued");
  small.place("process", "B", "20240603", "b.dat", "left running");
  Tripwire tripwire(small.site);
  tripwire.arm(stop.value_or(Stop{"", 0}));
  auto night = std::async(std::launch::async, [&] {
    if (small.site.try_ctl(small.import_arguments()).exit_code != 0) small.import();
    small.site.start();
    return small.wait("A", "2024-06-04") == 0 && small.site.arrives(Area::Process, "TST_A_20240604.dir", 0);
  });
  EXPECT_TRUE(eventually([&] {
    if (const pid_t pid = tripwire.halted()) {
      ::kill(pid, SIGKILL);
      tripwire.release();
    }
    return night.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }));
  EXPECT_TRUE(night.get());
  small.site.kill_everything();
  std::map<std::string, std::string> places;
  for (const auto& [path, content] : contents_of(small.site.home().root() / "DATA"))
    places[*path.begin() / path.filename()] += content;
  EXPECT_EQ(places, (std::map<std::string, std::string>{{"complete/a.dat", "queued"},
                                                        {"complete/TST_A_20240604.dir", "a.dat 6\n"},
                                                        {"fail/b.dat", "left running"},
                                                        {"fail/TST_B_20240603.dir", "b.dat 12\n"}}));
  EXPECT_EQ(small.trace(), "A 2024-06-04 queued\n");
  return tripwire.trace();
}

TEST(Adoption, NoFileIsLostWhereverTheMasterIsKilled) {
  int tried = 0;
  for (const Stop& stop : adopt_with_a_crash(std::nullopt)) {
    // A kill loses nothing that is written, so syncs matter only as the marks of the store's commits.
    if (!stop.point.starts_with("etlmaster ") || stop.point.ends_with(" fsync") ||
        stop.point.ends_with("after fdatasync"))
      continue;
    SCOPED_TRACE(stop.text());
    adopt_with_a_crash(stop);
    ++tried;
  }
  EXPECT_GE(tried, 15);
}

}  // namespace
}  // namespace etl::test
