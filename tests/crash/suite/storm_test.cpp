#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <iostream>
#include <map>
#include <random>
#include <thread>

#include "base/date.hpp"
#include "base/text.hpp"
#include "crash/suite/audit.hpp"
#include "crash/suite/processes.hpp"
#include "store/database.hpp"

namespace etl::test {
namespace {

constexpr int kKills = 1000;
constexpr int kSources = 4;
constexpr int kRowsInFile = 2000;
constexpr int kBacklog = 8;

// Each source's job appends a file and then books it; a second job totals it. No step could be repeated unnoticed.
class Storm : public testing::Test {
 protected:
  Storm() {
    std::vector<std::string> jobs;
    site.sql("CREATE TABLE booked (id INTEGER); CREATE TABLE totalled (id INTEGER)");
    for (int source = 0; source < kSources; ++source) {
      site.sql(fmt::format(
          "CREATE TABLE calls{0} (id INTEGER, tx_date DATE); CREATE INDEX day{0} ON calls{0} (tx_date)", source));
      const auto copy_to = [&](const char* table) {
        return fmt::format(
            R"({{"plugin": "sql", "sql": "INSERT INTO {} SELECT id FROM calls{} WHERE tx_date = ${{TXDATE}}"}})", table,
            source);
      };
      jobs.push_back(fmt::format(
          R"({{"name": "LOAD{0}", "source": "S{0}", "keeps_dates": true, "steps": [
               {{"plugin": "load", "table": "calls{0}", "mode": "append", "date_column": "tx_date"}}, {1}]}},
             {{"name": "TOTAL{0}", "after": "LOAD{0}", "steps": [{2}]}})",
          source, copy_to("booked"), copy_to("totalled")));
    }
    site.apply(join(jobs, ","));
    site.up();
  }

  std::int64_t runs_where(const std::string& condition) const try {
    return ask_store(site.home(), "SELECT count(*) FROM runs WHERE " + condition);
  } catch (const StoreError&) {
    return 0;
  }
  std::int64_t runs_done() const { return runs_where("status = 'done'"); }

  void keep_busy() {
    if (deliveries - runs_done() / 2 >= kBacklog) return;
    const std::string date = (Date::parse("2015-01-01") + deliveries / kSources).compact();
    for (const SentFile& file :
         make_delivery(fmt::format("S{}", deliveries % kSources), date, fmt::format("{}.dat", deliveries),
                       deliveries * kRowsInFile, kRowsInFile)) {
      site.drop(file.name, file.content);
      sent.push_back(file);
    }
    ++deliveries;
  }

  bool kill_one(const std::string& program) {
    keep_busy();
    // Each interruption doubles a run's pause, and the storm would end up waiting for its next attempt only to kill it.
    const bool of_attempt = program == "etlslave" || program == "etlstep";
    if (of_attempt && runs_where("status != 'done' AND attempt >= 10") > 0) return false;
    return std::ranges::any_of(processes_of(site),
                               [&](const OwnProcess& each) { return each.program == program && each.signal(SIGKILL); });
  }

  LiveSite site;
  std::vector<SentFile> sent;
  int deliveries = 0;
};

TEST_F(Storm, AThousandKillsLoseAndDoubleNothing) {
  constexpr std::array kVictims{"etlmaster", "etlmaster", "etlmaster", "etlmaster", "etlrecv", "etlrecv",  "etlslave",
                                "etlslave",  "etlslave",  "etlstep",   "etlstep",   "etlstep", "etlagent", "etlclean"};
  std::mt19937 random(1);
  std::map<std::string, int> kills;
  for (int count = 0; count < kKills; ++count) {
    // Not a wait for anything: it scatters the kills over all that the programs do.
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 40'000));
    const std::string victim = kVictims.at(random() % kVictims.size());
    ASSERT_TRUE(eventually([&] { return kill_one(victim); }, 2 * kMinute)) << "no " << victim << " came:\n"
                                                                           << site.ctl({"status", "--json"});
    ++kills[victim];
  }
  const std::int64_t done_in_storm = runs_done();
  (void)eventually([&] { return runs_done() == 2 * deliveries && is_at_rest(site.home()); }, 3 * kMinute);
  site.kill_everything();

  check_all_done(site.home());
  check_files_at_rest(site.home(), sent);
  for (const char* table : {"booked", "totalled"}) check_rows_once(site.home(), table, deliveries * kRowsInFile);
  check_rows_once(site.home(),
                  "(SELECT id FROM calls0 UNION ALL SELECT id FROM calls1 UNION ALL SELECT id FROM calls2 "
                  "UNION ALL SELECT id FROM calls3)",
                  deliveries * kRowsInFile);
  const std::int64_t cut_short = ask_store(site.home(), "SELECT count(*) FROM attempts WHERE outcome = 'interrupted'");
  for (const auto& [program, count] : kills) std::cout << count << ' ' << program << ", ";
  std::cout << deliveries << " deliveries, " << done_in_storm << " runs done in the storm, " << cut_short
            << " attempts cut short\n";
  EXPECT_GE(cut_short, 100);
}

}  // namespace
}  // namespace etl::test
