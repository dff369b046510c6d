// The pre-check, scripts' messages and corrections, through the real daemons.

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/text.hpp"
#include "intake/handover.hpp"
#include "rig/live_site.hpp"

namespace etl::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

class PrecheckedSite : public testing::Test {
 protected:
  PrecheckedSite() {
    site.environment.insert({{"AUTO_HOME", site.home().root()}, {"AUTO_DATA_PRD", landing}, {"AUTO_DATA_ERR", errors}});
    site.sql("CREATE TABLE stg (id INTEGER, name VARCHAR(4))");
    site.apply(R"({"name": "LOAD", "source": "S", "frequency": "weekdays", "params": {"T": "stg"},
                   "steps": [{"plugin": "load", "table": "${T}", "encoding": "gbk", "max_rejects": 1}]},
                  {"name": "FAR", "source": "FAR", "steps": [{"plugin": "load", "table": "t", "connection": "far"}]})");
  }

  // Returns the path of its control file.
  fs::path send(const std::string& folder, const std::string& control, const std::string& data,
                std::string figures = "") {
    const std::string name = control.substr(4) + ".dat";
    site.scratch().write(fs::path(folder) / name, data);
    if (figures.empty()) figures = std::to_string(data.size());
    fs::path path = site.scratch().path() / folder / control;
    fs::rename(site.scratch().write("draft", name + " " + figures + "\n"), path);
    return path;
  }

  LiveSite site{R"({"connections": {"far": {"odbc": "Driver=SQLite3;Database=far.db", "password_file": "etc/far"}}})"};
  fs::path landing = site.scratch().path() / "prd";
  fs::path errors = site.scratch().path() / "err";
};

TEST_F(PrecheckedSite, EachDeliveryGoesOnOrToTheErrorFolderAsValidateForetells) {
  site.up();
  for (const auto& [control, data, figures, reason] : std::vector<std::array<std::string, 4>>{
           {"dir.S20240603", "1|a\nx|b\n3|longer\n", "",
            R"(S20240603.dat line 2, column id: "x" is not a whole number)"},
           {"dir.S20240604", "1|a\n", "4 2", "has 1 records, but the control file states 2"},
           {"dir.S20240608", "1|a\n", "", "not due on 2024-06-08"},
           {"dir.S20240230", "1|a\n", "", "not a possible date"},
           {"dir.NONE20240603", "1|a\n", "", "no job has the source NONE"}}) {
    const Finished verdict = site.try_ctl({"validate", send("own", control, data, figures)});
    EXPECT_EQ(verdict.exit_code, 1);
    send("prd", control, data, figures);
    const fs::path moved = errors / control;
    ASSERT_TRUE(eventually([&] { return fs::exists(moved); })) << site.daemon_output();
    EXPECT_THAT(verdict.out, HasSubstr(reason));
    EXPECT_EQ("failed: " + read_file(errors / (control + ".reason")), verdict.out);
    EXPECT_EQ(read_file(errors / (control.substr(4) + ".dat")), data);
  }
  send("prd", "dir.S20240603", "x\ny\n");
  ASSERT_TRUE(eventually([&] { return fs::exists(errors / "dir.S20240603.2/dir.S20240603"); }));
  EXPECT_EQ(site.sql("SELECT count(*) FROM stg"), "0");

  const std::string good = "1|\xAB\x7C\nx|b\n";
  const fs::path own = send("own", "dir.S20240603", good);
  EXPECT_THAT(site.ctl({"validate", own}), HasSubstr("passed: 2 rows for stg, of which 1 will be rejected"));
  EXPECT_EQ(site.json({"validate", own.parent_path() / "S20240603.dat", "--source", "s"})["passed"], true);
  send("prd", "dir.S20240603", good);
  ASSERT_EQ(site.wait("LOAD", "2024-06-03"), 0);
  EXPECT_EQ(site.sql("SELECT * FROM stg"), "1|珅");
  EXPECT_TRUE(fs::is_empty(landing));
  EXPECT_THAT(site.events("precheck_failed"), SizeIs(6));
  EXPECT_THAT(site.ctl({"report"}), AllOf(HasSubstr("dir.NONE20240603 failed the pre-check"),
                                          HasSubstr("dir.S20240603 passed the pre-check: 2 rows")));
}

TEST_F(PrecheckedSite, ADeliveryWaitsWithItsReasonWhileItsWarehouseCannotBeReached) {
  site.up();
  const fs::path control = send("prd", "dir.FAR20240603", "1\n");
  ASSERT_TRUE(
      eventually([&] { return site.ctl({"arriving"}).find("its rows cannot be checked") != std::string::npos; }));
  EXPECT_THAT(site.try_ctl({"validate", control}).err, HasSubstr("etc/far"));
  EXPECT_TRUE(fs::exists(control));
  send("prd", "dir.S20240603", "1|a\n");
  EXPECT_EQ(site.wait("LOAD", "2024-06-03"), 0);
}

TEST_F(PrecheckedSite, AMoveThatWasCutOffAtAnyPointIsFinishedAndToldOnce) {
  for (std::size_t moved = 0; moved <= 2; ++moved) {
    const std::string control = fmt::format("dir.S2024060{}", 3 + moved);
    send("prd", control, "1|a\n");
    Handover handover{landing, site.home().area(Area::Receive)};
    for (const std::string& name : {control.substr(4) + ".dat", control})
      handover.files.push_back({name, *FileState::of(landing / name)});
    handover.event = {{"key", control}, {"kind", "precheck_passed"}, {"text", control}};
    for (const char* copy : {"a.json", "b.json"})
      site.scratch().write("home/var/precheck/" + control + copy, handover.serialise());
    for (std::size_t i = 0; i < moved; ++i)
      fs::rename(landing / handover.files[i].name, handover.to / handover.files[i].name);
  }
  site.up();
  ASSERT_EQ(site.wait("LOAD", "2024-06-05"), 0);
  EXPECT_EQ(site.sql("SELECT count(*) FROM stg"), "3");
  EXPECT_THAT(site.events("precheck_passed"), SizeIs(3));
  EXPECT_TRUE(fs::is_empty(landing));
  EXPECT_TRUE(fs::is_empty(site.home().root() / "var/precheck"));
}

TEST(ScriptMessages, EachBecomesOneEventAndOneAlertForEachWhoAsked) {
  LiveSite site(R"({"encoding": "gbk", "alerts": {"users": {"ann": {"command": ["true"]}, "bo": {"command": ["true"]},
      "cy": {"command": ["true"]}}, "rules": [{"to": "ann"}, {"on": "failed", "jobs": "T", "to": "bo"}, {"on": "done", "to": "cy"}]}})");
  site.apply(R"({"name": "A", "source": "S"})");
  const fs::path folder = site.home().root() / "DATA/message";
  write_file(folder / "1.msg",
             "Automation Message Notification\r\nSYSTEM: t\r\nJOB: a\r\nTXDATE: 20240601\r\nTYPE: Failed\r\nATT: \r\n"
             "SUBJECT: \xD5\x5C\r\nCONTENT: one\r\nTYPE: two\r\n");
  fs::create_hard_link(folder / "1.msg", folder / "1.copy");
  site.up();
  const auto taken = [&](const char* name) { return eventually([&] { return !fs::exists(folder / name); }); };
  ASSERT_TRUE(taken("1.msg"));
  EXPECT_THAT(site.events("message"), ElementsAre("T.A for 2024-06-01 says (Failed): 誠\none\nTYPE: two"));
  std::multiset<std::string> told;
  for (const Json& alert : site.json({"alerts", "list"})) told.insert(alert["user"].get<std::string>());
  EXPECT_THAT(told, ElementsAre("ann", "bo"));

  // As if etlrecv had died before it removed the file.
  fs::rename(folder / "1.copy", folder / "1.msg");
  ASSERT_TRUE(taken("1.msg"));
  {
    const Fd growing = open_file(folder / "2.msg", O_WRONLY | O_CREAT);
    write_all(growing.get(), "disk ", "2.msg");
    write_file(folder / "3.MSG", "SUBJECT: long\n" + std::string(70'000, 'x'));
    ASSERT_TRUE(taken("3.MSG"));
    write_all(growing.get(), "full", "2.msg");
  }
  ASSERT_TRUE(taken("2.msg"));
  EXPECT_THAT(site.events("message"), ElementsAre(testing::_, HasSubstr("The whole message is in DATA/message/3.MSG."),
                                                  "a script says: disk full"));
  EXPECT_EQ(fs::directory_iterator(folder)->file_size(), 70'014U);
}

TEST(Corrections, OneThatWaitsIsLeftAloneUntilTheAttemptEnds) {
  LiveSite site;
  const Gate gate(site);
  site.apply(fmt::format(R"({{"name": "A", "source": "S", "steps": [{}]}})", gate.step()));
  site.up();
  site.deliver("S", "2024-06-03", "a.dat", "bad\n");
  ASSERT_TRUE(gate.entered());
  site.deliver("S", "2024-06-03", "a.dat", "good\n");
  ASSERT_TRUE(eventually([&] { return !site.events("waiting").empty(); }));

  // Syncing it would open it. Each unknown delivery that is dealt with shows that another pass has been made.
  const Fd watch(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  ASSERT_GE(::inotify_add_watch(watch.get(), (site.home().area(Area::Receive) / "a.dat").c_str(), IN_OPEN), 0);
  for (const char* control : {"dir.X20240604", "dir.Y20240604"}) {
    site.drop(control, "");
    ASSERT_TRUE(site.arrives(Area::Unknown, control));
  }
  inotify_event event{};
  EXPECT_LT(::read(watch.get(), &event, sizeof event), 0);
  gate.open(1);
  gate.open(0);
  ASSERT_TRUE(site.reaches("A", "2024-06-03", "done"));
  EXPECT_EQ(read_file(site.files(Area::Complete).find("a.dat")->second), "good\n");
}

}  // namespace
}  // namespace etl::test
