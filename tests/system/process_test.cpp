// Slaves, their process trees, and what happens when one of the programs dies.

#include <gmock/gmock.h>

#include <csignal>

#include "base/text.hpp"
#include "ipc/instance_lock.hpp"
#include "rig/live_site.hpp"

namespace etl::test {
namespace {

using testing::HasSubstr;
using testing::SizeIs;

constexpr const char* kAttemptDate = "2024-06-03";
constexpr const char* kCountingStep = R"({"command": ["sh", "-c", "echo x >> count"]})";
// Leaves a process behind that has no parent, session or signal handling in common with the step.
constexpr const char* kEscapingStep = R"({"command": ["sh", "-c",
    "trap '' TERM; (setsid sh -c 'echo $$ > escaped.tmp; mv escaped.tmp escaped; exec sleep 600' &); trap - TERM; exec sleep 600"]})";

class Processes : public testing::Test {
 protected:
  void start(const std::string& steps, const std::string& more = "") {
    site.apply(fmt::format(R"({{"name": "A", {} "steps": [{}]}})", more, steps));
    site.up();
    site.ctl({"run", "T.A", "--date", kAttemptDate});
  }
  std::string file(const char* name) const { return read_file(site.home().root() / name); }
  pid_t escaped() const {
    EXPECT_TRUE(eventually([&] { return fs::exists(site.home().root() / "escaped"); }));
    return static_cast<pid_t>(parse_integer(trim(file("escaped"))).value());
  }
  std::string message() const { return site.run("A", kAttemptDate)["message"]; }

  LiveSite site;
  Gate gate{site};
};

TEST_F(Processes, ARetryResumesAtTheFailedStep) {
  gate.open(7);
  gate.open(0);
  start(kCountingStep + ("," + gate.step()), R"("retries": 1, "retry_delay": "10ms",)");
  EXPECT_EQ(site.wait("A", kAttemptDate), 0);
  EXPECT_EQ(site.run("A", kAttemptDate)["attempt"], 2);
  EXPECT_EQ(file("count"), "x\n");
  EXPECT_THAT(site.ctl({"logs", "T.A", "--date", kAttemptDate}),
              testing::AllOf(HasSubstr("sh exited with code 7"), HasSubstr("was done by an earlier attempt")));
}

TEST_F(Processes, ARerunStartsOverUnlessItIsToldToResume) {
  for (const int code : {1, 1, 0}) gate.open(code);
  start(kCountingStep + ("," + gate.step()));
  ASSERT_EQ(site.wait("A", kAttemptDate), 1);
  site.ctl({"rerun", "T.A", "--date", kAttemptDate});
  ASSERT_EQ(site.wait("A", kAttemptDate), 1);
  site.ctl({"rerun", "T.A", "--date", kAttemptDate, "--resume"});
  EXPECT_EQ(site.wait("A", kAttemptDate), 0);
  EXPECT_EQ(file("count"), "x\nx\n");
}

TEST_F(Processes, ATimeoutEndsTheWholeTree) {
  start(kEscapingStep, R"("timeout": "2s",)");
  const pid_t stray = escaped();
  EXPECT_EQ(site.wait("A", kAttemptDate), 1);
  EXPECT_THAT(message(), HasSubstr("timed out after 2s"));
  EXPECT_FALSE(is_alive(stray));
}

TEST_F(Processes, KillEndsTheWholeTreeAndIsNotRetried) {
  start(kEscapingStep, R"("retries": 3, "idempotent": true,)");
  const pid_t stray = escaped();
  site.ctl({"kill", "T.A", "--date", kAttemptDate, "--reason", "wrong day"});
  EXPECT_EQ(site.wait("A", kAttemptDate), 1);
  EXPECT_THAT(message(), testing::MatchesRegex("killed by .+: wrong day"));
  EXPECT_FALSE(is_alive(stray));
}

TEST_F(Processes, ACommandWhoseSlaveIsKilledFailsAsInterruptedWithItsTreeDead) {
  start(kEscapingStep, R"("retries": 3,)");
  const pid_t stray = escaped();
  ::kill(site.slaves().at(0), SIGKILL);
  EXPECT_EQ(site.wait("A", kAttemptDate), 1);
  EXPECT_THAT(message(), HasSubstr("interrupted"));
  EXPECT_EQ(site.run("A", kAttemptDate)["attempt"], 1);
  EXPECT_FALSE(is_alive(stray));
}

TEST_F(Processes, AnIdempotentCommandRunsAgainOnlyAfterTheOldOneIsDead) {
  start(kCountingStep + ("," + gate.step(R"("idempotent": true,)")));
  ASSERT_TRUE(gate.entered());
  site.down();
  ::kill(site.slaves().at(0), SIGKILL);
  site.up();
  ASSERT_TRUE(gate.entered(2));
  EXPECT_FALSE(is_alive(gate.entrants()[0]));
  gate.open();
  EXPECT_EQ(site.wait("A", kAttemptDate), 0);
  EXPECT_EQ(file("count"), "x\n");
}

TEST_F(Processes, ASlaveOutlivesTheMasterAndItsResultIsKept) {
  start(gate.step());
  ASSERT_TRUE(gate.entered());
  const pid_t master = site.pid_of("etlmaster");
  ::kill(master, SIGKILL);
  ASSERT_TRUE(eventually([&] { return site.pid_of("etlmaster") != master; }));
  EXPECT_THAT(site.why("A", kAttemptDate), HasSubstr("is running"));
  site.down();
  gate.open();
  ASSERT_TRUE(eventually([&] { return site.slaves().empty(); }));
  site.up();
  EXPECT_EQ(site.wait("A", kAttemptDate), 0);
  EXPECT_THAT(gate.entrants(), SizeIs(1));
}

// No rule looks at how long a slave has been silent, so a pause of any length is this one.
TEST_F(Processes, APausedSlaveIsNeverGivenASuccessor) {
  start(gate.step(R"("idempotent": true,)") + "," + kCountingStep, R"("retries": 3,)");
  ASSERT_TRUE(gate.entered());
  const pid_t slave = site.slaves().at(0);
  ::kill(slave, SIGSTOP);
  gate.open();
  site.down();
  site.up();
  EXPECT_THAT(site.try_ctl({"run", "T.A", "--date", kAttemptDate, "--force"}).err, HasSubstr("is running"));
  EXPECT_THAT(site.slaves(), testing::ElementsAre(slave));
  ::kill(slave, SIGCONT);
  EXPECT_EQ(site.wait("A", kAttemptDate), 0);
  EXPECT_EQ(site.run("A", kAttemptDate)["attempt"], 1);
  EXPECT_EQ(file("count"), "x\n");
}

TEST_F(Processes, AProgramThatDoesNotExistFailsItsRunWithItsName) {
  start(R"({"command": ["/no/such/report"]})");
  EXPECT_EQ(site.wait("A", kAttemptDate), 1);
  EXPECT_THAT(message(), HasSubstr("cannot start /no/such/report: No such file"));
}

TEST_F(Processes, AJobWithoutStepsRunsItsScriptsInOrder) {
  for (const char* name : {"a0200.sh", "a0100.sh", "other.sh"}) {
    const fs::path script = site.scratch().write(fs::path("home/APP/T/A/bin") / name,
                                                 "#!/bin/sh\necho \"${0##*/} $*\" >> \"$AUTO_HOME/calls\"\n");
    fs::permissions(script, fs::perms::owner_all);
  }
  site.scratch().write(
      "home/APP/T/A/bin/a0300.pl",
      R"(open F, ">>$ENV{AUTO_HOME}/calls"; print F -f "$ENV{AUTO_HOME}/DATA/process/$ARGV[0]" && $ARGV[0];)");
  site.apply(R"({"name": "A", "source": "S"})");
  site.up();
  site.deliver("S", kAttemptDate, "a.dat", "1\n");
  EXPECT_EQ(site.wait("A", kAttemptDate), 0);
  EXPECT_EQ(file("calls"), "a0100.sh a.dat\na0200.sh 2024-06-03 a.dat\nT_A_20240603.dir");
}

TEST_F(Processes, EachDaemonRunsOnceIsRestartedAndStopsCleanly) {
  site.up();
  for (const char* name : kDaemons) {
    const pid_t pid = site.pid_of(name);
    const Finished second = run_program({.argv = {program(name), "--home", site.home().root()}});
    EXPECT_EQ(second.exit_code, 1);
    EXPECT_THAT(second.err, HasSubstr(fmt::format("as process {}", pid)));
    ::kill(pid, SIGKILL);
    EXPECT_TRUE(eventually([&] { return site.pid_of(name) != pid; })) << name;
  }
  site.down();
  const Finished ping = site.try_ctl({"ping", "--timeout", "0"});
  EXPECT_EQ(ping.exit_code, 1);
  EXPECT_THAT(ping.err, HasSubstr("etlmaster, etlrecv, etlagent, etlclean"));
}

TEST_F(Processes, TheSignInLinkIsNotLeftForOthersToRead) {
  const fs::path log = site.scratch().write("up.log", "");
  fs::permissions(log, fs::perms::group_read | fs::perms::others_read, fs::perm_options::add);
  site.up();
  ASSERT_TRUE(eventually([&] { return read_file(log).find("the console is at") != std::string::npos; }));
  EXPECT_EQ(fs::status(log).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Processes, SpoolFoldersOnTwoFileSystemsAreRefused) {
  fs::remove(site.home().area(Area::Complete));
  fs::create_directory_symlink("/proc", site.home().area(Area::Complete));
  const Finished up = site.try_ctl({"up"});
  EXPECT_EQ(up.exit_code, 1);
  EXPECT_THAT(up.err, HasSubstr("different file systems"));
}

}  // namespace
}  // namespace etl::test
