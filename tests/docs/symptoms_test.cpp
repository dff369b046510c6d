// docs/symptoms.md: its messages are the programs' own, and its main remedies work.

#include <gmock/gmock.h>

#include <algorithm>
#include <csignal>

#include "base/text.hpp"
#include "docs/page.hpp"
#include "rig/live_site.hpp"

namespace etl::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// The code in the first column of the tables.
std::vector<std::string> listed_symptoms() {
  const std::string page = Page::read("docs/symptoms.md").text;
  std::string cells;
  for (const std::string_view line : split(page, '\n')) {
    if (line.starts_with("| `")) cells.append(split(line, '|')[1]).append("\n");
  }
  return Page::parse("cells.md", cells).spans;
}

MATCHER_P(ShowsSymptom, symptom, std::string("shows the listed symptom: ") + symptom) {
  return std::ranges::count(listed_symptoms(), symptom) == 1 && fits(symptom, arg, false);
}

TEST(Symptoms, EveryMessageIsInTheSource) {
  std::string source;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(source_tree() / "src")) {
    if (entry.is_regular_file()) source += read_file(entry.path());
  }
  const std::vector<std::string> symptoms = listed_symptoms();
  ASSERT_GT(symptoms.size(), 50U);
  for (const std::string& symptom : symptoms) {
    for (const std::string& piece : pieces_between_dots(symptom))
      EXPECT_TRUE(source.find(piece) != std::string::npos) << symptom;
  }
}

class Remedy : public testing::Test {
 protected:
  static constexpr const char* kFirst = "2024-06-01";
  static constexpr const char* kSecond = "2024-06-02";
  static constexpr const char* kLoadJob =
      R"({"name": "L", "source": "S", "steps": [{"plugin": "load", "table": "t"}]})";

  void begin(const std::string& jobs) {
    site.sql("CREATE TABLE t (name TEXT)");
    site.apply(jobs);
    site.up();
  }
  void load(const std::string& date, const std::string& content) const {
    site.deliver("S", date, "a.dat", content);
    ASSERT_EQ(site.wait("L", date), 0);
  }
  void act(const std::string& action, const std::string& job, const std::string& date) const {
    site.ctl({action, "T." + job, "--date", date});
  }
  std::string failure(const std::string& job, const std::string& date) const {
    EXPECT_EQ(site.wait(job, date), 1);
    return site.why(job, date);
  }
  std::string rows() const { return site.sql("SELECT group_concat(name) FROM t"); }

  LiveSite site{R"({"grace": "300ms"})"};
};

TEST_F(Remedy, ForDaemonsThatAreDown) {
  site.sql("CREATE TABLE t (name TEXT)");
  site.apply(kLoadJob);
  const std::vector<std::string> send{"send", "S", site.scratch().write("a.dat", "a\n"), "--date", kFirst};
  site.ctl(send);
  EXPECT_THAT(site.why("L", kFirst),
              AllOf(ShowsSymptom("etlrecv is not running"), ShowsSymptom("etlmaster is not running")));
  EXPECT_THAT(site.try_ctl(send).err, ShowsSymptom("... which has not been taken in; nothing was sent"));
  site.up();
  EXPECT_EQ(site.wait("L", kFirst), 0);
  EXPECT_THAT(site.why("L", kSecond), ShowsSymptom("no control file has arrived"));
  EXPECT_THAT(site.try_ctl({"up"}).err, ShowsSymptom("... is already running in ..."));
}

TEST_F(Remedy, ForADamagedStore) {
  begin(kLoadJob);
  const fs::path backup = site.scratch().path() / "backup.db";
  site.ctl({"backup", backup});
  site.down();
  for (const char* suffix : {"-wal", "-shm"}) fs::remove(site.home().store_file().native() + suffix);
  write_file(site.home().store_file(), std::string(8192, 'x'));
  EXPECT_THAT(site.try_ctl({"up"}).err, ShowsSymptom("put a backup in its place"));

  site.ctl({"restore", backup});
  site.up();
  site.deliver("S", kFirst, "a.dat", "a\n");
  EXPECT_THAT(site.why("L", kFirst), ShowsSymptom("held since the store was restored"));
  site.ctl({"release", "T"});
  EXPECT_EQ(site.wait("L", kFirst), 0);
}

TEST_F(Remedy, ForAMissingDateAndAnUnreadStagingTable) {
  begin(
      R"({"name": "L", "source": "S", "frequency": "daily", "steps": [{"plugin": "load", "table": "t", "mode": "replace"}]},
           {"name": "R", "after": "L", "steps": [{"command": ["test", "${TXDATE}", "!=", "2024-06-01"]}]})");
  load(kFirst, "a\n");
  EXPECT_THAT(failure("R", kFirst), ShowsSymptom("exited with code ..."));
  site.deliver("S", "2024-06-03", "a.dat", "c\n");
  ASSERT_TRUE(site.reaches("L", "2024-06-03", "waiting"));
  EXPECT_THAT(site.why("L", "2024-06-03"), ShowsSymptom("waits for its own missing date ..."));
  act("skip", "L", kSecond);
  EXPECT_THAT(site.why("L", "2024-06-03"), ShowsSymptom("must not overwrite its output before it is read by ..."));
  act("skip", "R", kFirst);
  EXPECT_EQ(site.wait("R", "2024-06-03"), 0);
}

TEST_F(Remedy, ForAnUnknownSource) {
  begin("");
  site.deliver("S", kFirst, "a.dat", "a\n");
  EXPECT_THAT(site.reason(Area::Unknown, "dir.S20240601"), ShowsSymptom("no job has the source ..."));
  site.apply(kLoadJob);
  site.ctl({"accept", "S", "--date", kFirst});
  EXPECT_EQ(site.wait("L", kFirst), 0);
}

TEST_F(Remedy, ForCorruptDeliveries) {
  begin(kLoadJob);
  site.drop("dir.S20240601", "a.dat 2\n");
  EXPECT_THAT(site.reason(Area::Corrupt, "dir.S20240601"),
              AllOf(ShowsSymptom("... has not arrived"), ShowsSymptom("..., and nothing has changed for ...")));
  load(kFirst, "a\n");

  site.drop("b.dat", "b\n");
  site.drop("dir.S20240602", "b.dat 2 5\n");
  EXPECT_THAT(site.reason(Area::Corrupt, "dir.S20240602"),
              ShowsSymptom("... records, but the control file states ..."));
  site.ctl({"accept", "dir.S20240602"});
  EXPECT_EQ(site.wait("L", kSecond), 0);
  EXPECT_EQ(rows(), "a,b");
}

TEST_F(Remedy, ForAnOldDateAndARepeatedFile) {
  begin(kLoadJob);
  load(kSecond, "b\n");
  site.deliver("S", kFirst, "a.dat", "a\n");
  EXPECT_THAT(site.reason(Area::Bypass, "dir.S20240601"),
              ShowsSymptom("... is older than ..., the newest date that ... has done"));
  site.ctl({"accept", "dir.S20240601"});
  EXPECT_EQ(site.wait("L", kFirst), 0);

  site.deliver("S", "2024-06-03", "a.dat", "b\n");
  EXPECT_THAT(site.reason(Area::Duplicate, "dir.S20240603"), ShowsSymptom("its files were accepted for another date"));
  site.ctl({"accept", "dir.S20240603"});
  EXPECT_EQ(site.wait("L", "2024-06-03"), 0);
  EXPECT_EQ(rows(), "b,a,b");
}

TEST_F(Remedy, ForACorrectionOfADoneDate) {
  begin(R"({"name": "L", "source": "S", "steps": [{"plugin": "load", "table": "t", "mode": "replace"}]},
           {"name": "R", "after": "L", "steps": [{"command": ["true"]}]})");
  load(kFirst, "a\n");
  ASSERT_EQ(site.wait("R", kFirst), 0);
  site.deliver("S", kFirst, "a.dat", "b\n");
  EXPECT_THAT(site.reason(Area::Duplicate, "dir.S20240601"),
              ShowsSymptom("it is a correction, but ... is already done"));
  site.ctl({"accept", "S", "--date", kFirst});
  ASSERT_EQ(site.wait("L", kFirst), 0);
  EXPECT_THAT(site.why("R", kFirst), AllOf(ShowsSymptom("is done, but stale"), HasSubstr("etlctl rerun")));
  site.ctl({"rerun", "--stale", "--date", kFirst});
  ASSERT_EQ(site.wait("R", kFirst), 0);
  EXPECT_EQ(site.why("R", kFirst), "T.R for 2024-06-01 is done\n");
}

TEST_F(Remedy, ForAMissingTableAndAWrongEncoding) {
  begin(kLoadJob);
  site.sql("DROP TABLE t");
  site.deliver("S", kFirst, "a.dat", "\xCD\xF5\n");
  EXPECT_THAT(failure("L", kFirst), ShowsSymptom("there is no table ..."));
  site.sql("CREATE TABLE t (name TEXT)");
  act("rerun", "L", kFirst);
  EXPECT_THAT(failure("L", kFirst), AllOf(ShowsSymptom("nothing was loaded: ... rejected, and max_rejects is ..."),
                                          ShowsSymptom("... bytes that are not valid ...")));
  site.apply(replaced(kLoadJob, R"("table")", R"("encoding": "gbk", "table")"));
  act("rerun", "L", kFirst);
  EXPECT_EQ(site.wait("L", kFirst), 0);
  EXPECT_EQ(rows(), "王");
}

TEST_F(Remedy, ForAConnectionThatFails) {
  const fs::path sources = site.scratch().write("odbc.ini", "");
  site.environment["ODBCINI"] = sources;
  Json settings = Json::parse(read_file(site.home().settings_file()));
  settings["connections"]["dw"]["odbc"] = "DSN=dw";
  write_file(site.home().settings_file(), settings.dump());
  begin(R"({"name": "Q", "steps": [{"plugin": "sql", "connection": "dw", "sql": "SELECT 1"}]})");
  act("run", "Q", kFirst);
  EXPECT_THAT(failure("Q", kFirst),
              AllOf(ShowsSymptom("cannot connect: ..."), HasSubstr("Data source name not found")));
  EXPECT_THAT(site.try_ctl({"doctor"}).out, HasSubstr("connection dw: cannot connect"));
  write_file(sources, fmt::format("[dw]\nDriver=SQLite3\nDatabase={}/dw.db\n", site.scratch().path().native()));
  site.ctl({"rerun", "--failed", "--date", kFirst});
  EXPECT_EQ(site.wait("Q", kFirst), 0);
}

TEST_F(Remedy, ForACommandThatWasCutOff) {
  const Gate gate(site);
  begin(R"({"name": "C", "steps": [)" + gate.step() + "]}");
  act("run", "C", kFirst);
  ASSERT_TRUE(gate.entered());
  ::kill(site.slaves().at(0), SIGKILL);
  EXPECT_THAT(failure("C", kFirst), AllOf(ShowsSymptom("its effect is unknown"), HasSubstr("etlctl mark")));
  gate.open();
  site.ctl({"rerun", "T.C", "--date", kFirst, "--resume"});
  EXPECT_EQ(site.wait("C", kFirst), 0);
}

}  // namespace
}  // namespace etl::test
