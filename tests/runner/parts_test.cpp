// Loaders' logs, the shared folder's protocol, and the settings behind scripts and the cluster.

#include <gmock/gmock.h>

#include <atomic>
#include <cstdlib>
#include <random>
#include <thread>

#include "attempt/shared_folder.hpp"
#include "base/text.hpp"
#include "home/alert_settings.hpp"
#include "home/network_settings.hpp"
#include "home/settings.hpp"
#include "ipc/master_client.hpp"
#include "rig/live_site.hpp"
#include "runner/loader_totals.hpp"

namespace etl::test {
namespace {

Json totals_in(std::string_view log) {
  LoaderTotals totals;
  for (const std::string_view line : split(log, '\n')) totals.read_line(line);
  Json report;
  totals.add_to(report);
  return report["records"];
}

TEST(LoaderLogs, GiveTheirTotals) {
  const std::string fast =
      " = FastLoad Utility \r\n Total Inserts Applied =  5\r\n Total Error Table 1 = 2 -- kept\r\n";
  const std::string multi =
      " =  MultiLoad Utility  Release\n  Inserts:  3\n  Updates:  4\n  Deletes:\t5\n"
      "  Number of Rows  Error Table Name\n  =====  =====\n  1  ET_A\n  2  UV_A\n  10  ET_B\n  20  UV_B\n\n  99  "
      "rows\n";
  const std::vector<std::pair<std::string, const char*>> cases{
      {fast, R"({"inserted": 5, "er1": 2})"},
      {"a utility is missing\n" + fast + fast, R"({"inserted": 10, "er1": 4})"},
      {multi, R"({"inserted": 3, "updated": 4, "deleted": 5, "et": 11, "uv": 22})"},
      {"Total Inserts Applied = 5\nInserts: 3\n", "{}"},
      {"= FASTLOAD UTILITY\nTotal Inserts Applied\nTotal Inserts Applied = 99999999999999999999",
       R"({"inserted": 0})"}};
  for (const auto& [log, expected] : cases) EXPECT_EQ(totals_in(log), Json::parse(expected)) << log;
}

TEST(SharedFolders, AreClaimedOnceAndTheMasterLearnsOfEveryRecordThatCounted) {
  const TempFolder temp;
  std::mt19937 random(7);
  for (int round = 0; round < 20; ++round) {
    const SharedFolder folder(temp.path() / std::to_string(round));
    folder.create("order", "{}");
    std::atomic<int> claims = 0;
    std::atomic<std::size_t> published = 0;
    const auto slave = [&] {
      if (!folder.publish(0, "claim")) return;
      ++claims;
      for (published = 1; folder.publish(published, "step");) ++published;
    };
    std::vector<std::string> records;
    {
      const std::jthread first(slave);
      const std::jthread second(slave);
      const std::size_t wanted = random() % 4;
      EXPECT_TRUE(eventually([&] { return published >= wanted; }));
      records = folder.seal(0);
    }
    EXPECT_EQ(claims, records.empty() ? 0 : 1);
    EXPECT_EQ(records.size(), published);
    folder.remove();
    EXPECT_FALSE(folder.publish(0, "late"));
  }
}

TEST(StepDetail, IsReadableWhileTheStepRunsAndTheLastStaysEvenAfterACrash) {
  LiveSite site;
  fs::copy(install_prefix() / "test-plugins/showing.so", site.home().plugins());
  site.apply(R"({"name": "A", "steps": [{"plugin": "showing"}, {"plugin": "showing", "crash": true}]})");
  site.up();
  site.ctl({"run", "T.A", "--date", "2024-06-03"});
  EXPECT_TRUE(eventually([&] {
    Json run = ask_master(site.home(), "console run", {{"job", "T.A"}, {"date", "2024-06-03"}}, false);
    return run["step_now"]["detail"] == "first";
  }));
  write_file(site.home().root() / "go", "");
  ASSERT_EQ(site.wait("A", "2024-06-03"), 1);
  Json steps = site.json({"history"})[0]["steps"];
  EXPECT_EQ(steps[0]["detail"], "last");
  EXPECT_EQ(steps[1]["detail"], "last");
  EXPECT_EQ(steps[1]["outcome"], "failed");
  EXPECT_TRUE(eventually([&] { return fs::is_empty(site.home().attempts()); }));
}

class OldVariables : public testing::Test {
 protected:
  Settings load(const std::string& file, const std::map<std::string, std::string>& variables) {
    temp_.write("etc/etl.json", file);
    for (const auto& [name, value] : variables) ::setenv(names_.emplace_back(name).c_str(), value.c_str(), 1);
    ::setenv(names_.emplace_back("AUTO_HOME").c_str(), temp_.path().c_str(), 1);
    return Settings::load(Home(temp_.path()));
  }
  void TearDown() override {
    for (const std::string& name : names_) ::unsetenv(name.c_str());
  }

 private:
  TempFolder temp_;
  std::vector<std::string> names_;
};

TEST_F(OldVariables, StandInForWhatTheFileLeavesOut) {
  const Settings loose = load("{}", {{"AUTO_JOB_COUNT", " 5"},
                                     {"AUTO_AGENT_PORT", "7000"},
                                     {"AUTO_SERVER_IP", "localhost"},
                                     {"AUTO_KEEP_PERIOD", "30"},
                                     {"AUTO_SMTP_SERVER", "localhost"}});
  EXPECT_EQ(loose.slots, 5);
  EXPECT_EQ(loose.network->agent.listeners[0].endpoint.text(), "127.0.0.1:7000");
  EXPECT_EQ(loose.alerts->smtp.url, "smtp://localhost:25");
  EXPECT_EQ(std::tuple(loose.keep_daemon_logs, loose.keep_unknown, loose.keep.logs, loose.keep.data),
            std::tuple(30, 30, 90, 0));

  const Settings set = load(R"({"slots": 2, "agent": {"listen": "127.0.0.1:1"}, "keep": {"logs": 7}})", {});
  EXPECT_EQ(std::tuple(set.slots, set.keep_daemon_logs, set.keep_unknown), std::tuple(2, 7, 30));
  EXPECT_EQ(set.network->agent.listeners[0].endpoint.port, 1);
  EXPECT_THAT([&] { load("{}", {{"AUTO_JOB_COUNT", "many"}}); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("AUTO_JOB_COUNT must be a number")));
}

TEST(Placements, ThatCannotWorkAreRefusedWithTheReason) {
  const LiveSite site(R"({"connections": {"dw": {"odbc": "DSN=dw", "password_env": "DW"}}})");
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"("cluster": true, "steps": [{"plugin": "sql", "sql": "SELECT 1"}])", "SQLite's locks cannot be trusted"},
      {R"("cluster": true, "steps": [{"plugin": "sql", "sql": "SELECT 1", "connection": "dw"}])",
       "only the master has"},
      {R"("cluster": {"memory": "4"})", R"(such as "512M")"},
      {R"("cluster": {"node": "/etc/passwd"})", "must be a name"},
      {R"("cluster": {"cpu": 2})", R"(did you mean "cpus")"},
      {R"("cluster": "yes")", "must be true, false or an object"}};
  for (const auto& [keys, reason] : cases)
    EXPECT_THAT(site.try_ctl({"apply", site.job_file(R"({"name": "A", )" + keys + "}")}).err,
                testing::HasSubstr(reason));
}

TEST(Placements, FailWithTheReasonWhereSlurmIsNotInstalled) {
  LiveSite site(R"({"cluster": {"commands": "no-slurm"}})");
  site.apply(R"({"name": "A", "cluster": true, "steps": [{"command": ["true"]}]})");
  site.up();
  site.ctl({"run", "T.A", "--date", "2024-06-03"});
  EXPECT_EQ(site.wait("A", "2024-06-03"), 1);
  EXPECT_THAT(site.run("A", "2024-06-03")["message"].get<std::string>(), testing::HasSubstr("install Slurm's client"));
}

}  // namespace
}  // namespace etl::test
