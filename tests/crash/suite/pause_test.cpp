#include <gtest/gtest.h>

#include <csignal>
#include <set>

#include "crash/suite/audit.hpp"
#include "crash/suite/processes.hpp"
#include "crash/suite/tripwire.hpp"

namespace etl::test {
namespace {

constexpr int kPausedRows = 1000;
constexpr const char* kPausedDate = "20240602";

// The second of three days is paused, slave and step, with its rows written and not yet committed.
class Pause : public testing::Test {
 protected:
  void pause_in_mid_load(const std::string& more = "", Sabotage sabotage = Sabotage::None) {
    site.sql("CREATE TABLE calls (id INTEGER)");
    site.apply(R"({"name": "LOAD", "source": "S", )" + more +
               R"("steps": [{"plugin": "load", "table": "calls", "mode": "append"}]})");
    wire.reset(sabotage);
    site.up();
    deliver("20240601");
    ASSERT_EQ(site.wait("LOAD", "20240601"), 0);
    wire.arm({"etlstep before unlink"});
    deliver(kPausedDate);
    ASSERT_TRUE(eventually([&] { return wire.halted() != 0; }));
    ASSERT_TRUE(fs::exists(site.home().warehouse_file().native() + "-journal"));
    paused = processes_of(site);
    std::erase_if(paused, [](const OwnProcess& each) { return each.attempt.empty(); });
    ASSERT_EQ(paused.size(), 2U);
    for (const OwnProcess& each : paused) each.signal(SIGSTOP);
    wire.release();
    wire.arm({"etlslave before posix_spawnp"});
    deliver("20240603");
    ASSERT_TRUE(site.reaches("LOAD", "20240603", "waiting"));
  }

  void deliver(const std::string& date) {
    for (const SentFile& file :
         make_delivery("S", date, date + ".dat", static_cast<int>(sent.size()) / 2 * kPausedRows, kPausedRows)) {
      site.drop(file.name, file.content);
      sent.push_back(file);
    }
  }

  void kill_paused_slave() const {
    for (const OwnProcess& each : paused) each.signal(each.program == "etlslave" ? SIGKILL : 0);
  }

  // Counted as the next slave is about to start its step.
  std::size_t live_attempts_at_next_start() {
    EXPECT_TRUE(eventually([&] { return wire.halted() != 0; }));
    std::set<std::string> attempts;
    for (const OwnProcess& each : processes_of(site)) attempts.insert(each.attempt);
    attempts.erase("");
    wire.release();
    return attempts.size();
  }

  void expect_all_loaded_once(int attempts) {
    ASSERT_EQ(site.wait("LOAD", "20240603"), 0);
    ASSERT_TRUE(eventually([&] { return is_at_rest(site.home()); }));
    EXPECT_EQ(site.run("LOAD", kPausedDate)["attempt"], attempts);
    check_all_done(site.home());
    check_files_at_rest(site.home(), sent);
    check_rows_once(site.home(), "calls", 3 * kPausedRows);
  }

  LiveSite site;
  Tripwire wire{site};
  std::vector<SentFile> sent;
  std::vector<OwnProcess> paused;
};

TEST_F(Pause, TheAttemptIsWaitedForOverMasterRestartsAndGoesOnWhenResumed) {
  ASSERT_NO_FATAL_FAILURE(pause_in_mid_load());
  for (int restarts = 0; restarts < 3; ++restarts) {
    const pid_t master = site.pid_of("etlmaster");
    ::kill(master, SIGKILL);
    ASSERT_TRUE(eventually([&] { return site.pid_of("etlmaster") != master; }));
    EXPECT_EQ(site.try_ctl({"rerun", "T.LOAD", "--date", kPausedDate, "--force"}).exit_code, 1);
  }
  EXPECT_EQ(wire.halted(), 0);
  for (const OwnProcess& each : paused) EXPECT_TRUE(each.signal(SIGCONT));
  EXPECT_EQ(live_attempts_at_next_start(), 1U);
  expect_all_loaded_once(1);
}

TEST_F(Pause, PastItsTimeoutTheAttemptIsDeadBeforeTheRetryStarts) {
  ASSERT_NO_FATAL_FAILURE(pause_in_mid_load(R"("timeout": "5s", "retries": 1, "retry_delay": "1ms", )"));
  EXPECT_EQ(live_attempts_at_next_start(), 1U);
  expect_all_loaded_once(2);
}

TEST_F(Pause, AStepWhoseSlaveHasDiedIsDeadBeforeTheNextAttemptStarts) {
  ASSERT_NO_FATAL_FAILURE(pause_in_mid_load());
  kill_paused_slave();
  EXPECT_EQ(live_attempts_at_next_start(), 1U);
  expect_all_loaded_once(2);
}

TEST_F(Pause, TwoAttemptsAreSeenIfTheMastersSignalsAreDropped) {
  ASSERT_NO_FATAL_FAILURE(pause_in_mid_load("", Sabotage::DropSignals));
  kill_paused_slave();
  EXPECT_EQ(live_attempts_at_next_start(), 2U);
}

}  // namespace
}  // namespace etl::test
