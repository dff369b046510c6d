#include <gmock/gmock.h>

#include <csignal>
#include <iostream>
#include <optional>

#include "crash/suite/sweep.hpp"
#include "store/database.hpp"

namespace etl::test {
namespace {

using testing::HasSubstr;

// What a process has written outlives it whether synced or not, so where only processes die the syncs are still
// stops, but need not be waited for.
class Kill : public testing::Test {
 protected:
  Kill() { sweep.sabotage = Sabotage::DropSyncs; }

  Sweep::Disaster kill_one() {
    return [this](Scenario&) { ::kill(sweep.wire.halted(), SIGKILL); };
  }
  Sweep::Disaster kill_all(const std::function<void()>& meanwhile = {}) {
    return [this, meanwhile](Scenario& scenario) { sweep.crash(scenario, meanwhile); };
  }
  Sweep::Disaster kill_all_and_run(const fs::path& database, const std::string& sql) {
    return kill_all([=] { Database(database, Database::Access::Write).execute(sql); });
  }

  Sweep sweep;
};

TEST_F(Kill, OneProgramAtEveryStop) { sweep.expect_survival(kill_one()); }

TEST_F(Kill, AllProgramsAtEveryStop) { sweep.expect_survival(kill_all()); }

TEST_F(Kill, TheMasterBetweenMarkingARunStartedAndLaunchingIt) {
  bool was_marked = false;
  const auto disaster = [&](Scenario& scenario) {
    was_marked = ask_store(sweep.site.home(), "SELECT count(*) FROM runs WHERE status = 'running'") == 1 &&
                 sweep.site.slaves().empty();
    kill_one()(scenario);
  };
  EXPECT_EQ(sweep.play({"etlmaster before posix_spawnp", 2}, disaster), "");
  EXPECT_TRUE(was_marked);
}

// Each of these breaks what one check guards.
using KillControl = Kill;

TEST_F(KillControl, ForgettingTheLedgerDoublesRows) {
  // The third slave runs the sql step, which has committed by the time that the command is announced.
  const auto forget = [&] {
    fs::remove_all(sweep.site.home().attempts());
    Database(sweep.site.home().warehouse_file(), Database::Access::Write)
        .execute("DELETE FROM etl_ledger WHERE job = 'T.BOOK'");
  };
  EXPECT_THAT(sweep.play({"etlslave before fdatasync", 3}, kill_all(forget)), HasSubstr("rows are doubled"));
}

TEST_F(KillControl, ForgettingThatACommandBeganRepeatsIt) {
  const auto forget = [&] { fs::remove_all(sweep.site.home().attempts()); };
  EXPECT_THAT(sweep.play({"etlslave before fdatasync", 4}, kill_all(forget)), HasSubstr("did not take effect once"));
}

TEST_F(KillControl, AMoveThatLeavesItsSourcePutsAFileInTwoFolders) {
  sweep.sabotage = Sabotage::RenameByLinking;
  EXPECT_THAT(sweep.play({}, {}), HasSubstr("is in two folders"));
}

TEST_F(KillControl, ForgettingAMoveLeavesALoadForAnOperator) {
  // The correction is about to leave `receive`; the failed delivery has been moved twice, and is moved again first.
  const auto forget = kill_all_and_run(sweep.site.home().store_file(), "DELETE FROM moves");
  EXPECT_THAT(sweep.play({"etlmaster before renameat2", 7}, forget), HasSubstr("T.LOAD for 2024-06-01 is left failed"));
}

TEST_F(KillControl, ASlaveThatNeverEndsLeavesARunRunning) {
  const auto stop_for_good = [&](Scenario&) {
    ::kill(sweep.wire.halted(), SIGSTOP);
    sweep.patience = kSecond;
  };
  EXPECT_THAT(sweep.play({"etlslave before posix_spawnp", 2}, stop_for_good), HasSubstr("is left running"));
}

template <typename Disk>
class OnDisk : public testing::Test {
 protected:
  void SetUp() override {
    try {
      disk.emplace();
    } catch (const CannotMount& error) {
      GTEST_SKIP() << error.what();
    }
  }

  std::optional<Disk> disk;
};

class PowerCut : public OnDisk<ImageDisk> {
 protected:
  Sweep::Disaster cut_power(Sweep& sweep) {
    return [&](Scenario& scenario) {
      sweep.crash(scenario, [&] {
        disk->cut_power();
        scenario.resend_unrecorded();
      });
    };
  }
};

// The disk changes only at a sync, so these two cover each state that it passes through, at its first and last moment.
TEST_F(PowerCut, BeforeEverySync) {
  Sweep sweep(*disk);
  sweep.expect_survival(cut_power(sweep), "before f");
}

TEST_F(PowerCut, AfterEverySync) {
  Sweep sweep(*disk);
  sweep.expect_survival(cut_power(sweep), "after f");
}

// The next master finds a commit that was written and never synced, and must not act on what can still vanish.
TEST_F(PowerCut, AfterTheMasterWasKilledInMidCommit) {
  Sweep sweep(*disk);
  const auto kill_then_cut = [&](Scenario& scenario) {
    const pid_t master = sweep.wire.halted();
    const auto halted_again = [&] { return sweep.wire.halted() != master; };
    sweep.wire.arm({"etlmaster before fdatasync"});
    ::kill(master, SIGKILL);
    if (eventually([&] { return halted_again() || scenario.advance(); }) && halted_again()) {
      cut_power(sweep)(scenario);
    }
  };
  sweep.expect_survival(kill_then_cut, "etlmaster before fdatasync");
}

TEST_F(PowerCut, LosesWhatWasTakenInIfSyncsAreDropped) {
  Sweep sweep(*disk);
  sweep.sabotage = Sabotage::DropSyncs;
  // More than one try, for another program on the machine may happen to sync every disk.
  std::string problem;
  for (int tries = 0; tries < 5 && problem.find("is lost") == std::string::npos; ++tries) {
    problem = sweep.play({"etlslave before posix_spawnp", 3}, cut_power(sweep));
  }
  EXPECT_THAT(problem, HasSubstr("is lost"));
}

using FullDisk = OnDisk<SmallDisk>;

TEST_F(FullDisk, FromEveryStopUntilWritesHaveBeenRefused) {
  // Long enough for the programs to try again, and for a restarted one to find it still full.
  constexpr Millis kOutage = 80;
  Sweep sweep(disk->path());
  // `etlctl up` rightly gives up on daemons that cannot start at all.
  sweep.spare_start = true;
  int outages = 0;
  int harmless = 0;
  const auto fill = [&](Scenario& scenario) {
    disk->fill();
    sweep.wire.release();
    const auto keep_full = [&] {
      disk->fill();
      return scenario.advance();
    };
    (void)eventually([&] { return keep_full() || sweep.wire.refused_writes() > 0 || scenario.sender_is_stuck(); });
    (void)eventually(keep_full, kOutage);
    disk->make_room();
    ++(sweep.wire.refused_writes() > 0 ? outages : harmless);
  };
  sweep.expect_survival(fill, "after");
  std::cout << outages << " outages refused a write\n";
  EXPECT_GT(outages, harmless);
}

}  // namespace
}  // namespace etl::test
