#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "rig/live_site.hpp"

namespace etl::test {
namespace {

using ::testing::HasSubstr;

TEST(FlowJobs, RunTheFlowAndSubflowsThatWereApplied) {
  LiveSite site;
  const fs::path jobs =
      site.job_file(R"({"name": "CLEAN", "source": "CDR", "steps": [{"plugin": "flow", "file": "flows/clean.json"}]})");
  const fs::path flows = jobs.parent_path() / "flows";
  fs::create_directories(flows / "parts");
  write_file(flows / "clean.json",
             R"([{"read": true, "fields": ["id integer", "city"]}, {"subflow": "parts/shout.json"},
                                       {"write_table": "calls"}])");
  write_file(flows / "parts/shout.json", R"j([{"input": true}, {"calculate": ["city = upper(town)"]}])j");
  EXPECT_THAT(site.try_ctl({"apply", jobs}).err, HasSubstr("there is no field \"town\""));

  write_file(flows / "parts/shout.json", R"j([{"input": true}, {"calculate": ["city = upper(city)"]}])j");
  site.ctl({"apply", jobs});
  fs::remove_all(flows);
  site.sql("CREATE TABLE calls (id INTEGER, city TEXT)");
  site.up();
  site.deliver("CDR", "2024-06-01", "cdr.dat", "1|xian\n2|wuhan\n");
  ASSERT_EQ(site.wait("CLEAN", "2024-06-01"), 0) << site.ctl({"logs", "T.CLEAN", "--date", "2024-06-01"});
  EXPECT_EQ(site.sql("SELECT * FROM calls"), "1|XIAN\n2|WUHAN");
}

TEST(FlowJobs, AnOlderUpsertLeavesTheLaterValuesInPlace) {
  LiveSite site;
  site.sql("CREATE TABLE c (id INTEGER PRIMARY KEY, name TEXT)");
  site.apply(R"({"name": "C", "source": "S", "keeps_dates": true, "steps": [{"plugin": "flow", "steps": [
    {"read": true, "fields": ["id integer", "name"]}, {"write_table": "c", "mode": "upsert", "key": "id"}]}]})");
  site.up();
  site.deliver("S", "2024-06-01", "a.dat", "1|old\n");
  site.deliver("S", "2024-06-02", "a.dat", "1|new\n");
  ASSERT_EQ(site.wait("C", "2024-06-02"), 0);
  site.ctl({"rerun", "T.C", "--date", "2024-06-01"});
  ASSERT_EQ(site.wait("C", "2024-06-01") + site.wait("C", "2024-06-02"), 0);
  EXPECT_EQ(site.sql("SELECT name FROM c"), "new");
}

}  // namespace
}  // namespace etl::test
