// A node whose file server stops answering. A FUSE mount that nobody serves hangs as a hard NFS mount does.

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sched.h>
#include <sys/mount.h>

#include <csignal>

#include "attempt/shared_folder.hpp"
#include "attempt/work_order.hpp"
#include "rig/live_site.hpp"

namespace etl::test {
namespace {

pid_t start_on_node(const LiveSite& site, const fs::path& folder, const Gate& gate, bool idempotent) {
  const WorkOrder order{
      .home = site.home().root(),
      .key = {.job = "T.A", .date = Date::parse("2024-06-01")},
      .steps = {{.number = 1, .command = Json::parse(gate.step())["command"], .idempotent = idempotent}},
      .log = site.home().log() / (folder.filename().native() + ".log")};
  SharedFolder(folder).create(order.serialise(), "{}");
  return spawn({.argv = {program("etlslave"), kOnNodeOption, folder, "1000"}, .environment = site.environment});
}

TEST(ACutOffNode, EndsAnIdempotentCommandAndLetsAnotherGoOn) {
  const Fd server(::open("/dev/fuse", O_RDWR | O_CLOEXEC));
  if (!server || ::unshare(CLONE_NEWNS) != 0 || ::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0)
    GTEST_SKIP() << "a mount that hangs takes root and FUSE";
  const LiveSite site;
  const Gate once(site, "once");
  const Gate again(site, "again");
  const fs::path shared = site.scratch().path() / "shared";
  const pid_t patient = start_on_node(site, shared / "once", once, false);
  ASSERT_TRUE(once.entered());
  const pid_t fenced = start_on_node(site, shared / "again", again, true);
  ASSERT_TRUE(again.entered());

  const std::string options = fmt::format("fd={},rootmode=40000,user_id=0,group_id=0", server.get());
  ASSERT_EQ(::mount("silent", shared.c_str(), "fuse", 0, options.c_str()), 0);
  EXPECT_TRUE(eventually([&] { return !is_alive(again.entrants().at(0)); }));
  EXPECT_TRUE(is_alive(once.entrants().at(0)));

  // Forcing it also fails the calls that hang.
  ::umount2(shared.c_str(), MNT_FORCE | MNT_DETACH);
  EXPECT_NE(wait_for(fenced), 0);
  once.open();
  wait_for(patient);
}

}  // namespace
}  // namespace etl::test
