// What other users and hosts must be able to do in a home with tight modes, and what they must not.

#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "rig/live_site.hpp"

namespace etl::test {
namespace {

TEST(OpenDoors, AReaderWhoCannotWriteSeesTheStoreAfterACleanStop) {
  if (::geteuid() != 0) GTEST_SKIP() << "only root can become another user";
  const LiveSite site;
  site.apply(R"({"name": "A", "steps": [{"command": ["true"]}]})");
  // Alone, so that it is the last to close the store.
  const pid_t master =
      spawn({.argv = {program("etlmaster"), "--home", site.home().root()}, .environment = site.environment});
  ASSERT_EQ(::kill(site.pid_of("etlmaster"), SIGTERM), 0);
  ASSERT_EQ(wait_for(master), 0);
  // Root without its privileges, with the owner's right to write taken away.
  const fs::path var = site.home().store_file().parent_path();
  ASSERT_EQ(run_program({.argv = {"chmod", "-R", "a-w", var}}).exit_code, 0);
  const Finished listed = run_program({.argv = {"setpriv", "--bounding-set=-dac_override", "--inh-caps=-all",
                                                program("etlctl"), "--home", site.home().root(), "jobs", "list"}});
  EXPECT_THAT(listed.out, testing::HasSubstr("T.A")) << listed.err;
}

TEST(OpenDoors, ANewLandingFolderIsAsOpenAsReceive) {
  LiveSite site;
  const fs::path landing = site.home().root() / "DATA/landing";
  fs::permissions(site.home().area(Area::Receive), fs::perms::owner_all | fs::perms::group_all);
  site.environment["AUTO_DATA_PRD"] = landing;
  const mode_t mask = ::umask(027);
  site.up();
  ::umask(mask);
  EXPECT_EQ(fs::status(landing).permissions() & fs::perms::all, fs::perms::owner_all | fs::perms::group_all);
}

TEST(OpenDoors, TheDoctorObjectsToATokenInClearOnlyForAnotherHost) {
  const auto findings = [](const char* url) {
    const LiveSite site(Json{{"lineage", {{"openlineage", {{"url", url}, {"token_file", "token"}}}}}}.dump());
    return site.try_ctl({"doctor"}).out;
  };
  EXPECT_THAT(findings("http://marquez.example.com/api"), testing::HasSubstr("not sent to another host in clear"));
  for (const char* url : {"https://marquez.example.com/api", "http://127.0.0.1:5000/api"})
    EXPECT_THAT(findings(url), testing::HasSubstr("ok       lineage"));
}

}  // namespace
}  // namespace etl::test
