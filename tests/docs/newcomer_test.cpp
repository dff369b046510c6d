// Mistakes that the manual invites, and what the newcomer is then told.

#include <gmock/gmock.h>

#include "rig/live_site.hpp"

namespace etl::test {
namespace {

using testing::HasSubstr;

TEST(Newcomer, AppliesAFolderThatAlsoHoldsTheFlowsOfItsJobs) {
  const LiveSite site;
  const fs::path folder = site.scratch().path() / "jobs";
  site.scratch().write(
      "jobs/t.json", R"({"system": "T", "jobs": {"name": "A", "steps": {"plugin": "flow", "file": "f/outer.json"}}})");
  site.scratch().write("jobs/f/outer.json", R"([{"subflow": "inner.json"}, {"write": "out.dat"}])");
  site.scratch().write("jobs/f/inner.json", R"({"steps": [{"rows": [["a"]], "fields": ["name"]}]})");
  EXPECT_THAT(site.ctl({"apply", folder}), HasSubstr("job T.A"));

  // A list of jobs must not pass for a flow, and be left out.
  site.scratch().write("jobs/more.json", R"([{"name": "B"}])");
  EXPECT_THAT(site.try_ctl({"apply", folder}).err, HasSubstr("more.json is not a job file"));
}

TEST(Newcomer, LearnsWhatAPluginsFileIsCalled) {
  const LiveSite site;
  EXPECT_THAT(site.try_ctl({"apply", site.job_file(R"({"name": "A", "steps": {"plugin": "purge"}})")}).err,
              HasSubstr("no purge.so is in " + site.home().plugins().native()));
}

TEST(Newcomer, LearnsThatLineageComesFromRuns) {
  const LiveSite site;
  EXPECT_THAT(site.try_ctl({"lineage", "fees.total"}).err, HasSubstr("known once it has run"));
}

}  // namespace
}  // namespace etl::test
