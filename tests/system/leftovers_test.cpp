// What would pile up, or keep a daemon busy, over a long time.

#include <gmock/gmock.h>

#include "clean/cleaner.hpp"
#include "formats/drafts.hpp"
#include "ipc/nudge.hpp"
#include "rig/live_site.hpp"
#include "schedule/run_book.hpp"
#include "store/schema.hpp"

namespace etl::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// A job that has run once, so that it has a ledger. No daemon runs.
class Leftovers : public testing::Test {
 protected:
  Leftovers() {
    site.apply(R"json({"name": "A", "steps": [{"plugin": "sql", "sql": "CREATE TABLE t (id INTEGER)"}]})json");
    site.up();
    site.ctl({"run", "T.A", "--date", "2024-06-01"});
    site.wait("A", "2024-06-01");
    site.down();
  }

  // As if the history of this many dates had been cleaned, and their ledger rows not yet.
  void list_cleaned_runs(int count) const {
    const std::string days = fmt::format(
        "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT {}) "
        "SELECT date('2000-01-01', i || ' days') AS day FROM n",
        count);
    open_store_for_writing(site.home().store_file())
        ->execute("INSERT INTO cleaned_runs SELECT id, day FROM jobs, (" + days + ")");
    site.sql(
        "INSERT INTO etl_ledger (home_id, job, tx_date, delivery, step, generation, state, attempts) "
        "SELECT home_id, job, day, '-', 1, 1, 'done', 1 FROM etl_ledger, (" +
        days + ")");
  }
  std::int64_t runs_listed() const {
    return open_store_for_reading(site.home().store_file())->number("SELECT count(*) FROM cleaned_runs");
  }
  Json clean_now() const { return clean_home(site.home(), wall_clock(), false, false); }

  LiveSite site;
};

TEST_F(Leftovers, AConnectionThatIsDownHoldsUpNoOtherLedger) {
  list_cleaned_runs(4500);
  const std::string settings = read_file(site.home().settings_file());
  Json with_another = Json::parse(settings);
  with_another["connections"]["gone"]["odbc"] = "Driver=no such driver";
  write_file(site.home().settings_file(), with_another.dump());

  EXPECT_THAT(clean_now()["problems"].get<std::vector<std::string>>(), ElementsAre(HasSubstr("connection gone: ")));
  EXPECT_EQ(site.sql("SELECT tx_date FROM etl_ledger"), "2024-06-01");
  EXPECT_EQ(runs_listed(), 4500);
  write_file(site.home().settings_file(), settings);
  EXPECT_EQ(clean_now()["problems"], Json::array());
  EXPECT_EQ(runs_listed(), 0);
}

TEST_F(Leftovers, ADateThatIsRerunWhileItIsBeingCleanedKeepsTheNewRunsRecords) {
  list_cleaned_runs(2);
  const std::int64_t rerun = kFirstGenerationAfterCleaning + wall_clock();
  site.sql(fmt::format("UPDATE etl_ledger SET generation = {} WHERE tx_date = '2000-01-02'", rerun));
  const fs::path old_marker = site.scratch().write("home/var/steps/T.A.20000101/1.1.", "{}");
  const fs::path new_marker = site.scratch().write(fmt::format("home/var/steps/T.A.20000102/{}.1.", rerun), "{}");
  const fs::path new_draft = site.scratch().write(fmt::format("home/var/steps/T.A.20000102/.{}.2..part", rerun), "");
  site.scratch().write("home/var/steps/T.A.20000101/.1.2..part", "");

  clean_now();
  EXPECT_EQ(site.sql("SELECT tx_date FROM etl_ledger ORDER BY 1"), "2000-01-02\n2024-06-01");
  EXPECT_FALSE(fs::exists(old_marker.parent_path()));
  EXPECT_TRUE(fs::exists(new_marker));
  EXPECT_TRUE(fs::exists(new_draft));
}

TEST(Scratch, GoesAfterAWeekUnlessAnAttemptHasRunForSoLong) {
  LiveSite site;
  const Gate gate(site);
  site.apply(R"({"name": "A", "steps": [)" + gate.step() + "]}");
  site.up();
  site.ctl({"run", "T.A", "--date", "2024-06-01"});
  ASSERT_TRUE(gate.entered());
  const fs::path rejects = site.scratch().write(fmt::format("home/tmp/load-{}-77/rejects", wall_clock()), "x");
  const fs::path appendix = data::Drafts().add_appendix(site.scratch().path() / "a.txt", site.home().tmp());
  write_file(appendix, "x");
  const fs::path foreign = site.scratch().write("home/tmp/load-2024-06/notes", "x");
  const fs::path lookalike = site.scratch().write("home/tmp/load-1000000000000-mine/notes", "x");
  const auto stays_after = [&](int days) {
    clean_home(site.home(), wall_clock() + days * kDay, false, false);
    EXPECT_TRUE(fs::exists(lookalike));
    EXPECT_EQ(fs::exists(appendix), fs::exists(rejects));
    return fs::exists(rejects.parent_path());
  };

  EXPECT_TRUE(stays_after(9));
  gate.open();
  ASSERT_EQ(site.wait("A", "2024-06-01"), 0);
  EXPECT_TRUE(stays_after(6));
  EXPECT_FALSE(stays_after(9));
  EXPECT_TRUE(fs::exists(foreign));
}

// Signals for a stopped process stay pending, where /proc shows them.
bool has_been_nudged(pid_t pid) {
  const std::string status = read_file(fmt::format("/proc/{}/status", pid));
  return (std::stoull(status.substr(status.find("ShdPnd:") + 7), nullptr, 16) >> (kNudgeSignal - 1) & 1) != 0;
}

TEST(WaitingCorrection, TheMasterSaysWhenTheAttemptHasEnded) {
  LiveSite site;
  const Gate gate(site);
  site.apply(R"({"name": "A", "source": "S", "retries": 1, "retry_delay": "1h", "steps": [)" + gate.step() + "]}");
  site.up();
  site.deliver("S", "2024-06-01", "a.dat", "bad\n");
  ASSERT_TRUE(gate.entered());
  site.deliver("S", "2024-06-01", "a.dat", "good\n");
  ASSERT_TRUE(eventually([&] { return site.ctl({"arriving"}).find("it is a correction") != std::string::npos; }));
  const pid_t receiver = site.pid_of("etlrecv");
  ::kill(receiver, SIGSTOP);
  ASSERT_TRUE(
      eventually([&] { return read_file(fmt::format("/proc/{}/stat", receiver)).find(") T") != std::string::npos; }));
  EXPECT_FALSE(has_been_nudged(receiver));

  gate.open(1);
  EXPECT_TRUE(eventually([&] { return has_been_nudged(receiver); }));
  ::kill(receiver, SIGCONT);
  gate.open(0);
  EXPECT_EQ(site.wait("A", "2024-06-01"), 0);
  EXPECT_EQ(read_file(site.files(Area::Duplicate).find("a.dat")->second), "bad\n");
}

}  // namespace
}  // namespace etl::test
