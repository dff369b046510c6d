// ETL Automation's scripts and variables, through the real programs.

#include <gmock/gmock.h>

#include <csignal>

#include "base/text.hpp"
#include "rig/live_site.hpp"
#include "store/schema.hpp"

namespace etl::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kDay = "2024-06-03";
constexpr const char* kTraceShell = "echo \"${0##*/} $*\" >> trace\n";
constexpr const char* kTracePerl = R"(open my $f, '>>', 'trace'; print $f $0 =~ s{.*/}{}r, " @ARGV\n";)";

class OldScripts : public testing::Test {
 protected:
  void script(const std::string& name, const std::string& text) const {
    const fs::path path = site.home().app() / "T/JOB/bin" / name;
    fs::create_directories(path.parent_path());
    write_file(path, text);
    fs::permissions(path, fs::perms::owner_all);
  }
  void start(const std::string& keys = R"("source": {"name": "S", "head": "HEAD"})") {
    site.apply(R"({"name": "JOB", )" + keys + "}");
    site.up();
  }
  std::string trace() const { return read_file(site.home().root() / "trace"); }
  std::vector<std::string> stored(const std::string& query) const {
    std::vector<std::string> rows;
    const auto store = open_store_for_reading(site.home().store_file());
    for (Query row = store->query(query); row.next();) rows.push_back(row.text(0));
    return rows;
  }
  std::map<std::string, std::string> logs() const {
    std::map<std::string, std::string> found;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(site.home().log() / "T")) {
      if (entry.is_regular_file()) found[entry.path().filename()] = read_file(entry.path());
    }
    return found;
  }

  LiveSite site{R"({"alerts": {"users": {"ann": {"command": ["true"]}}, "rules": [{"on": "rejects", "to": "ann"}]}})"};
};

TEST_F(OldScripts, RunInByteOrderWithTheirArguments) {
  for (const char* name : {"job0100.sh", "job0200.sh", "job_a.sh", "JOB0050.sh", "other0100.sh", "job0300.sh.bak"})
    script(name, kTraceShell);
  script("job0090.pl", kTracePerl);
  script("merge_file.sh", std::string(kTraceShell) + "exit 9\n");
  start();
  site.drop("a.dat", "1\n");
  site.drop("$(b).dat", "2\n");
  site.drop("dir.S20240603", "a.dat 2\n$(b).dat 2\n");
  ASSERT_EQ(site.wait("JOB", kDay), 0);
  EXPECT_EQ(trace(),
            "merge_file.sh T_HEAD_20240603.dir\njob0090.pl T_HEAD_20240603.dir\njob0100.sh a.dat $(b).dat\n"
            "job0200.sh 2024-06-03 a.dat $(b).dat\njob_a.sh 2024-06-03 a.dat $(b).dat\n");
  EXPECT_THAT(stored("SELECT script FROM script_runs"),
              ElementsAre("job0090.pl", "job0100.sh", "job0200.sh", "job_a.sh"));
  EXPECT_THAT(stored("SELECT inserted + duplicate + er1 FROM record_logs"), ElementsAre("0"));
}

TEST_F(OldScripts, KeepSessionsLogsAndStandardErrorAndResumeByName) {
  script("job0100.pl", std::string(kTracePerl) + R"($| = 1; print "said\n"; warn "warned\n";)");
  script("job0200.sh", "printf 'no line end'; [ -e mended ] || exit 12\n");
  start();
  site.deliver("S", kDay, "a.dat", "1\n");
  ASSERT_EQ(site.wait("JOB", kDay), 1);
  EXPECT_TRUE(site.arrives(Area::Error, "a.dat"));
  EXPECT_EQ(logs().at("job0100.pl.0.log"), "said\nwarned\n");
  EXPECT_THAT(site.ctl({"logs", "T.JOB", "--date", kDay}),
              AllOf(logs().at("T_HEAD_20240603.0.log"), HasSubstr("said\nwarned\n"), HasSubstr("no line end\n"),
                    HasSubstr("job0200.sh exited with code 12")));

  script("job0050.sh", "touch mended\n");
  site.ctl({"rerun", "T.JOB", "--date", kDay, "--resume"});
  ASSERT_EQ(site.wait("JOB", kDay), 0);
  site.ctl({"rerun", "T.JOB", "--date", kDay});
  ASSERT_EQ(site.wait("JOB", kDay), 0);
  site.deliver("S", "2024-06-04", "b.dat", "2\n");
  ASSERT_EQ(site.wait("JOB", "2024-06-04"), 0);
  EXPECT_TRUE(logs().contains("T_HEAD_20240604.3.log"));
  EXPECT_THAT(stored("SELECT format('%d %s %d', session, script, return_code) FROM script_runs JOIN attempts ON id = "
                     "attempt_id WHERE session < 3"),
              ElementsAre("0 job0100.pl 0", "0 job0200.sh 12", "1 job0050.sh 0", "1 job0200.sh 0", "2 job0050.sh 0",
                          "2 job0100.pl 0", "2 job0200.sh 0"));
}

TEST_F(OldScripts, WithoutADeliveryGetAnEmptyListAndShowTheirOutputAsTheyRun) {
  site.environment["AUTO_DATADB"] = " p data ";
  script(
      "job0100.pl",
      R"($| = 1; print "[$ENV{AUTO_DATADB}] ", (-z "DATA/process/$ARGV[0]" ? "empty" : "?"), " @ARGV\n"; sleep 600;)");
  start(R"("head": "HEAD")");
  site.ctl({"run", "T.JOB", "--date", kDay});
  EXPECT_TRUE(eventually([&] {
    return site.try_ctl({"logs", "T.JOB", "--date", kDay}).out.find("[ p data ] empty T_HEAD_20240603.dir") !=
           std::string::npos;
  }));
  ::kill(site.slaves().at(0), SIGKILL);
  ASSERT_EQ(site.wait("JOB", kDay), 1);
  EXPECT_THAT(site.run("JOB", kDay)["message"].get<std::string>(), HasSubstr("its effect is unknown"));
  EXPECT_THAT(stored("SELECT script FROM script_runs WHERE return_code IS NULL"), ElementsAre("job0100.pl"));
  EXPECT_TRUE(fs::is_empty(site.home().area(Area::Process)));
}

TEST_F(OldScripts, AreNotShownAStrayFileInPlaceOfTheirOwn) {
  script("job0100.sh", kTraceShell);
  write_file(site.home().area(Area::Process) / "a.dat", "of another day\n");
  start();
  site.deliver("S", kDay, "a.dat", "1\n");
  ASSERT_EQ(site.wait("JOB", kDay), 1);
  EXPECT_THAT(site.run("JOB", kDay)["message"].get<std::string>(), HasSubstr("move it away"));
  EXPECT_FALSE(fs::exists(site.home().root() / "trace"));
}

TEST_F(OldScripts, HaveTheirLoadersTotalsStoredAndLostRowsAnnounced) {
  script("job0100.sh", R"(cat <<END
     =          FASTLOAD UTILITY     VERSION 16
     Total Error Table 1             =  2  ---- Table has been kept
     Total Error Table 2             =  1
     Total Inserts Applied           =  90
     Total Duplicate Rows            =  7
END
)");
  start();
  site.deliver("S", kDay, "a.dat", "1\n");
  ASSERT_EQ(site.wait("JOB", kDay), 0);
  EXPECT_THAT(stored("SELECT format('%d %d %d %d', inserted, duplicate, er1, er2) FROM record_logs"),
              ElementsAre("90 7 2 1"));
  EXPECT_THAT(stored("SELECT message FROM outbox"),
              ElementsAre("T.JOB for 2024-06-03 rejected 3 rows and dropped 7 duplicate rows"));
}

TEST_F(OldScripts, FollowTheFoldersAndLimitsThatVariablesSet) {
  const fs::path inbox = site.scratch().path() / "inbox";
  site.environment.insert({{"AUTO_DATA_RECEIVE", inbox},
                           {"AUTO_JOB_COUNT", "1"},
                           {"AUTO_CONVERT_CONTROL", "1"},
                           {"AUTO_HOME", "/another"}});
  site.ctl({"init"});
  EXPECT_FALSE(fs::exists(inbox));

  site.environment["AUTO_HOME"] = site.home().root();
  write_file(site.home().area(Area::Receive) / "waiting", "");
  EXPECT_THAT(site.try_ctl({"init"}).err, HasSubstr("AUTO_DATA_RECEIVE"));
  fs::remove(site.home().area(Area::Receive) / "waiting");
  script("job0100.sh", "cat DATA/process/*.dir > trace\n");
  const Gate gate(site);
  start(R"("source": "S"}, {"name": "FIRST", "steps": [)" + gate.step() + "]");
  site.ctl({"run", "T.FIRST", "--date", kDay});
  write_file(inbox / "a.dat", "1\n");
  write_file(inbox / "dir.S20240603", "a.dat 2\n");
  ASSERT_TRUE(site.reaches("JOB", kDay, "waiting"));
  EXPECT_THAT(site.why("JOB", kDay), HasSubstr("1 of 1 in use"));
  gate.open();
  ASSERT_EQ(site.wait("JOB", kDay), 0);
  EXPECT_EQ(trace(), "a.dat\n");
}

}  // namespace
}  // namespace etl::test
