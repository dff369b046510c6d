#include <gmock/gmock.h>

#include "clean/cleaner.hpp"
#include "rig/live_site.hpp"

namespace etl::test {
namespace {

using testing::HasSubstr;
using testing::SizeIs;

// Two days done and a third failed, with the cleaner told that many days have passed.
class Clean : public testing::Test {
 protected:
  Clean() {
    site.sql("CREATE TABLE t (id INTEGER)");
    site.apply(R"({"name": "A", "source": "S", "frequency": "daily", "steps": [{"plugin": "load", "table": "t"}]})",
               R"("keep": {"data": 10, "logs": 20, "history": 30},)");
    site.up();
    site.deliver("S", "2024-06-01", "1.dat", "1\n");
    site.deliver("S", "2024-06-02", "2.dat", "2\n");
    site.deliver("S", "2024-06-03", "3.dat", "three\n");
    site.wait("A", "2024-06-03");
  }
  Json clean_after(int days, bool dry_run = false) const {
    return clean_home(site.home(), wall_clock() + days * kDay, dry_run, false);
  }
  bool has_log(const std::string& date) const { return !site.try_ctl({"logs", "T.A", "--date", date}).out.empty(); }

  LiveSite site{R"({"keep": {"logs": 90}})"};
};

TEST_F(Clean, EachKindGoesInItsOwnTimeAndAFailureKeepsAllItNeeds) {
  const fs::path foreign = site.scratch().write("home/DATA/complete/T/keep-me/x", "");
  clean_after(9);
  EXPECT_EQ(site.files(Area::Complete).count("1.dat"), 1U);
  clean_after(12);
  EXPECT_THAT(site.files(Area::Complete), testing::ElementsAre(testing::Key("x")));
  EXPECT_THAT(site.try_ctl({"rerun", "T.A", "--date", "2024-06-01"}).err, HasSubstr("cleaned away"));
  EXPECT_TRUE(has_log("2024-06-01"));
  clean_after(22);
  EXPECT_FALSE(has_log("2024-06-01"));
  EXPECT_THAT(site.json({"status"}), SizeIs(3));
  const Json report = clean_after(32);
  EXPECT_EQ(report["runs"], 2);
  EXPECT_EQ(report["ledger_rows"], 2);
  EXPECT_THAT(site.json({"status"}), SizeIs(1));

  EXPECT_TRUE(has_log("2024-06-03"));
  EXPECT_EQ(site.files(Area::Error).count("3.dat"), 1U);
  EXPECT_EQ(site.files(Area::Error).count("A_20240603.1.1.rejects"), 1U);
  EXPECT_TRUE(fs::exists(foreign));
}

TEST_F(Clean, ADryRunReportsTheSameAndRemovesNothing) {
  const Json planned = clean_after(40, true);
  EXPECT_EQ(site.files(Area::Complete).count("1.dat"), 1U);
  EXPECT_THAT(site.json({"status"}), SizeIs(3));
  const Json done = clean_after(40);
  EXPECT_EQ(planned["folders"], done["folders"]);
  EXPECT_EQ(planned["runs"], 2);
  EXPECT_EQ(run_program({.argv = {program("etlclean"), "--home", site.home().root(), "--dry-run"}}).exit_code, 0);
}

TEST_F(Clean, ACleanedDateIsStillDoneAndIsNotLoadedTwice) {
  clean_after(40);
  site.down();
  site.up();
  EXPECT_EQ(site.wait("A", "2024-06-01"), 0);
  site.deliver("S", "2024-06-01", "1.dat", "1\n");
  EXPECT_THAT(site.reason(Area::Duplicate, "dir.S20240601"), HasSubstr("already done"));
  site.ctl({"accept", "dir.S20240601"});
  EXPECT_EQ(site.wait("A", "2024-06-01"), 1);
  EXPECT_EQ(site.sql("SELECT count(*) FROM t"), "2");
}

}  // namespace
}  // namespace etl::test
