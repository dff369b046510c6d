// The main job through the real daemons: drop, load, transform, archive.

#include <gmock/gmock.h>

#include "rig/live_site.hpp"

namespace etl::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr const char* kLoadDate = "2024-06-01";

class Warehouse : public testing::Test {
 protected:
  // A load into stg with these options, and a transform that books stg under the business date.
  void start(const std::string& options, const std::string& source = R"("S")") {
    site.sql("CREATE TABLE stg (id INTEGER, name VARCHAR(32), fee DECIMAL(12,2))");
    site.sql("CREATE TABLE base (day DATE, id INTEGER)");
    site.scratch().write("book.sql",
                         "DELETE FROM base WHERE day = '${TXDATE}';\nINSERT INTO base SELECT ${TXDATE}, id FROM stg;");
    site.apply(fmt::format(R"({{"name": "LOAD", "source": {}, "steps": [{{"plugin": "load", "table": "stg", {}}}]}},
                              {{"name": "BOOK", "after": ["T.LOAD"], "keeps_dates": true, "steps": [{{"plugin": "sql", "file": "book.sql"}}]}})",
                           source, options));
    site.up();
  }
  std::string booked() const {
    return site.sql("SELECT group_concat(substr(day, 9) || ':' || id, ' ') FROM (SELECT * FROM base ORDER BY 1, 2)");
  }

  LiveSite site;
};

TEST_F(Warehouse, GbkRowsWithHazardousTrailBytesArriveIntact) {
  start(R"("mode": "replace", "encoding": "gbk")");
  site.deliver("S", kLoadDate, "a.dat", "1|\xAB\x7C|9\r\n2|\xD5\x5C|1.230|\n");
  ASSERT_EQ(site.wait("BOOK", kLoadDate), 0);
  EXPECT_EQ(site.sql("SELECT id, name FROM stg"), "1|珅\n2|誠");
  EXPECT_EQ(site.json({"history", "T.LOAD"})[0]["steps"][0]["counts"]["read"], 2);
}

TEST_F(Warehouse, ThreeDaysAtOnceAreEachBookedFromTheirOwnRowsAlsoWhenAnOldOneIsRerun) {
  start(R"("mode": "replace")");
  site.ctl({"hold", "T.LOAD"});
  for (const std::string day : {"1", "2", "3"}) site.deliver("S", "2024-06-0" + day, "a.dat", day + "0|a|1\n");
  ASSERT_TRUE(site.arrives(Area::Queue, "a.dat", 3));
  site.ctl({"release", "T.LOAD"});
  ASSERT_EQ(site.wait("BOOK", "2024-06-03"), 0);
  EXPECT_EQ(booked(), "01:10 02:20 03:30");

  site.sql("DELETE FROM base WHERE id = 10");
  EXPECT_THAT(site.ctl({"rerun", "T.BOOK", "--date", kLoadDate}), testing::ContainsRegex("T.LOAD +replay"));
  ASSERT_EQ(site.wait("BOOK", kLoadDate), 0);
  EXPECT_EQ(booked(), "01:10 02:20 03:30");
  EXPECT_EQ(site.files(Area::Complete).count("a.dat"), 3U);
}

TEST_F(Warehouse, ACorrectedOlderUpsertLeavesTheLaterValuesInPlace) {
  start(R"("mode": "upsert", "key": "id")");
  site.deliver("S", kLoadDate, "a.dat", "1|old|1\n2|wrong|1\n");
  site.deliver("S", "2024-06-02", "a.dat", "1|new|1\n");
  ASSERT_EQ(site.wait("BOOK", "2024-06-02"), 0);
  site.deliver("S", kLoadDate, "a.dat", "1|old|1\n2|right|1\n");
  ASSERT_TRUE(site.arrives(Area::Duplicate, "a.dat"));
  site.ctl({"accept", "dir.S20240601"});
  ASSERT_EQ(site.wait("LOAD", "2024-06-02"), 0);
  EXPECT_EQ(site.sql("SELECT id, name FROM stg ORDER BY id"), "1|new\n2|right");
  EXPECT_THAT(site.why("BOOK", "2024-06-02"), HasSubstr("stale"));
}

TEST_F(Warehouse, OneRejectTooManyChangesNothingAndTheCorrectedFileLoadsOnce) {
  start(R"("mode": "append", "max_rejects": 2)");
  std::string good;
  for (int id = 0; id < 50'000; ++id) good += fmt::format("{}|a|1.00\n", id);
  site.deliver("S", kLoadDate, "a.dat", "12x|a|1\n1|a|1.239\n" + good + "1|a|1|extra\n");
  ASSERT_EQ(site.wait("LOAD", kLoadDate), 1);
  EXPECT_EQ(site.sql("SELECT count(*) FROM stg"), "0");
  EXPECT_EQ(site.files(Area::Error).count("a.dat"), 1U);
  EXPECT_THAT(site.why("BOOK", kLoadDate), HasSubstr("waits for T.LOAD, which failed"));
  const std::string rejects = site.json({"history", "T.LOAD"})[0]["steps"][0]["rejects"];
  EXPECT_THAT(read_file(site.home().root() / rejects), AllOf(HasSubstr("12x|a|1"), HasSubstr("1.239")));

  site.deliver("S", kLoadDate, "a.dat", good);
  EXPECT_EQ(site.wait("LOAD", kLoadDate), 0);
  EXPECT_EQ(site.sql("SELECT count(*), count(DISTINCT id) FROM stg"), "50000|50000");
}

TEST_F(Warehouse, RerunningAnAppendOfSeveralPartsNeverDoublesItsRows) {
  start(R"("mode": "append")", R"({"name": "S", "parts": 2})");
  site.deliver("S", kLoadDate, "a.dat", "1|a|1\n");
  site.deliver("S", kLoadDate, "a.dat", "2|a|1\n");
  ASSERT_EQ(site.wait("BOOK", kLoadDate), 0);
  site.ctl({"rerun", "T.LOAD", "--date", kLoadDate, "--downstream"});
  ASSERT_EQ(site.wait("BOOK", kLoadDate), 0);
  EXPECT_EQ(booked(), "01:1 01:2");
  EXPECT_EQ(site.run("LOAD", kLoadDate)["attempt"], 4);
}

TEST_F(Warehouse, AnEmptyDayEmptiesStagingButARunWithNoFileLeavesItAlone) {
  start(R"("mode": "replace")");
  site.deliver("S", kLoadDate, "a.dat", "1|a|1\n");
  site.deliver("S", "2024-06-02", "a.dat", "");
  site.deliver("S", "2024-06-03", "a.dat", "1|a|1\n");
  ASSERT_EQ(site.wait("BOOK", "2024-06-03"), 0);
  EXPECT_EQ(booked(), "01:1 03:1");
  site.ctl({"run", "T.LOAD", "--date", "2024-06-04"});
  EXPECT_EQ(site.wait("LOAD", "2024-06-04"), 1);
  EXPECT_EQ(site.sql("SELECT count(*) FROM stg"), "1");
  site.deliver("S", "2024-06-04", "a.dat", "4|a|1\n");
  EXPECT_EQ(site.wait("BOOK", "2024-06-04"), 0);
}

TEST_F(Warehouse, ForQuotedFilesTheLoadCountsTheRecords) {
  start(R"("mode": "replace", "format": "csv", "header": false)");
  for (const auto& [date, records] : std::map<std::string, int>{{"20240601", 2}, {"20240602", 3}}) {
    site.drop(date + ".csv", "1,\"a\nb\",1\n2,c,2\n");
    site.drop("dir.S" + date, fmt::format("{}.csv 16 {}\n", date, records));
    EXPECT_EQ(site.wait("LOAD", date), records == 2 ? 0 : 1);
  }
}

TEST_F(Warehouse, APluginThatCrashesOrHasTheWrongVersionFailsItsOwnRunAndNothingElse) {
  const fs::path built = install_prefix() / "test-plugins";
  for (const char* name : {"doubler.so", "swapped.so"})
    fs::copy_file(built / "doubler.so", site.home().plugins() / name);
  site.sql("CREATE TABLE t (id INTEGER, v TEXT); CREATE TABLE u (id INTEGER, v TEXT); INSERT INTO t VALUES (1, 'a')");
  site.apply(R"({"name": "CRASH", "steps": [{"plugin": "doubler", "then": "abort"}]},
                {"name": "WRONG", "steps": [{"plugin": "swapped", "then": "end"}]},
                {"name": "GOOD", "steps": [{"plugin": "doubler", "then": "end"}]})");
  fs::copy_file(built / "wrong_version.so", site.home().plugins() / "swapped.so", fs::copy_options::overwrite_existing);
  site.up();
  const pid_t master = site.pid_of("etlmaster");
  for (const std::string job : {"CRASH", "WRONG", "GOOD"}) {
    site.ctl({"run", "T." + job, "--date", kLoadDate});
    EXPECT_EQ(site.wait(job, kLoadDate), job == "GOOD" ? 0 : 1);
  }
  EXPECT_THAT(site.run("CRASH", kLoadDate).value("message", ""),
              HasSubstr("crashed: plugin doubler was killed by signal 6"));
  EXPECT_THAT(site.run("WRONG", kLoadDate).value("message", ""), HasSubstr("99"));
  EXPECT_EQ(site.sql("SELECT count(*) FROM u"), "2");
  EXPECT_EQ(site.pid_of("etlmaster"), master);
}

TEST_F(Warehouse, ApplyReportsAPluginsOwnComplaintWithItsPlace) {
  const Finished apply =
      site.try_ctl({"apply", site.job_file(R"({"name": "A", "steps": [{"plugin": "load", "tabel": "t"}]})")});
  EXPECT_EQ(apply.exit_code, 1);
  EXPECT_THAT(apply.err, AllOf(HasSubstr("jobs.json: job T.A: step 1"), HasSubstr(R"(did you mean "table"?)")));
}

}  // namespace
}  // namespace etl::test
