// The original's tables as the sqlite3 shell shows them, and a store of the first format.

#include <gmock/gmock.h>

#include "base/text.hpp"
#include "legacy/rig/old_repository.hpp"
#include "store/schema.hpp"

namespace etl::test {
namespace {

using testing::HasSubstr;

class Views : public testing::Test {
 protected:
  std::string query(const std::string& sql) const { return query_store(site.home().store_file(), sql); }
  std::string columns(const std::string& table) const {
    return query("SELECT group_concat(name, ' ') FROM pragma_table_info('" + table + "')");
  }

  LiveSite site{noon_settings()};
};

TEST_F(Views, TheyHaveTheOriginalsColumnsAndCannotBeWritten) {
  const std::map<std::string, std::string> tables{
      {"ETL_Job",
       "ETL_System ETL_Job ETL_Server Description Frequency JobType Enable Last_StartTime Last_EndTime Last_JobStatus "
       "Last_TXDate Last_FileCnt Last_CubeStatus CubeFlag CheckFlag AutoOff CheckCalendar CalendarBU RunningScript "
       "JobSessionID ExpectedRecord CheckLastStatus TimeTrigger Job_Priority"},
      {"ETL_Job_Source",
       "Source ETL_System ETL_Job Conv_File_Head AutoFilter Alert BeforeHour BeforeMin OffsetDay LastCount"},
      {"ETL_Job_Dependency", "ETL_System ETL_Job Dependency_System Dependency_Job Description Enable"},
      {"ETL_Job_Stream", "ETL_System ETL_Job Stream_System Stream_Job Description Enable"},
      {"ETL_Job_Status",
       "ETL_System ETL_Job JobSessionID TXDate StartTime EndTime JobStatus FileCnt CubeStatus ExpectedRecord"},
      {"ETL_Job_Log", "ETL_System ETL_Job JobSessionID ScriptFile TXDate StartTime EndTime ReturnCode Seconds"},
      {"ETL_Received_File",
       "ETL_System ETL_Job JobSessionID ReceivedFile FileSize ExpectedRecord ArrivalTime ReceivedTime Location Status"},
      {"ETL_Record_Log",
       "ETL_System ETL_Job JobSessionID RecordTime InsertedRecord UpdatedRecord DeletedRecord DuplicateRecord "
       "OutputRecord ETRecord UVRecord ER1Record ER2Record"},
      {"ETL_Event", "EventID EventStatus Severity Description LogTime CloseTime"}};
  for (const auto& [table, names] : tables) {
    EXPECT_EQ(columns(table), names);
    EXPECT_THAT(run_program({.argv = {"sqlite3", site.home().store_file(), "DELETE FROM " + table}}).err,
                HasSubstr("is a view"));
  }
}

TEST_F(Views, DefinitionsInEveryFormThatAJobFileAllows) {
  site.apply(
      R"({"name": "a", "source": "sa", "frequency": ["Monday", "15, month_end"], "expected_by": "6:30+1", "priority": 70},
                {"name": "B", "source": [{"name": "S1", "head": "h"}, "S2"], "after": "a", "frequency": 45, "description": "it's"},
                {"name": "C", "after": {"job": "t.b", "only": "trigger"}, "after_any": ["A"], "virtual": true},
                {"name": "D", "schedule": {"at": "23:59"}, "after": [{"job": "D", "offset": -1}, "C"], "failure_holds": false})");
  site.ctl({"hold", "T.D"});
  EXPECT_EQ(query("SELECT ETL_Job, Description, Frequency, JobType, Enable, Last_JobStatus, Last_TXDate, JobSessionID, "
                  "CheckLastStatus, TimeTrigger, Job_Priority FROM ETL_Job ORDER BY 1"),
            "A||41,15,-1|D|1|Ready||0|Y|N|70\nB|it's|45|W|1|Ready||0|Y|N|30\nC||0|V|1|Ready||0|Y|N|30\nD||0|D|0|Ready||"
            "0|N|Y|30");
  EXPECT_EQ(query("SELECT * FROM ETL_Job_Source ORDER BY 1"),
            "S1|T|B|H|0|0|0|0|0|0\nS2|T|B|S2|0|0|0|0|0|0\nSA|T|A|A|0|1|6|30|1|0");
  EXPECT_EQ(query("SELECT * FROM ETL_Job_Dependency ORDER BY 2"), "T|B|T|A||1\nT|C|T|A||1\nT|D|T|C||1");
  EXPECT_EQ(query("SELECT * FROM ETL_Job_Stream ORDER BY 2"), "T|A|T|C||1\nT|B|T|C||1");
  EXPECT_EQ(query("SELECT ETL_Job FROM etl_job WHERE etl_system = 't' AND Enable = 0"), "D");
  EXPECT_EQ(query("SELECT ETL_Job FROM etl_job WHERE last_jobstatus = 'READY' AND Enable = '0'"), "D");
}

TEST_F(Views, RunsOfNativeSteps) {
  const Gate gate(site);
  site.sql("CREATE TABLE rows (n INTEGER)");
  site.apply(R"({"name": "A", "source": "S", "steps": [{"plugin": "load", "table": "rows"}, )" +
             gate.step(R"("name": "gate",)") + "]}");
  site.up();
  const std::string standing =
      "SELECT Last_JobStatus, Last_TXDate, Last_FileCnt, CheckFlag, JobSessionID, Last_EndTime IS NULL FROM ETL_Job";
  site.ctl({"hold", "T.A"});
  site.deliver("S", "2024-06-01", "a.dat", "1\n2\n");
  ASSERT_TRUE(site.reaches("A", "2024-06-01", "waiting"));
  EXPECT_EQ(query(standing), "Pending|2024-06-01|1|N|0|1");
  site.ctl({"release", "T.A"});
  ASSERT_TRUE(gate.entered());
  EXPECT_EQ(query(standing), "Running|2024-06-01|1|N|0|1");
  gate.open(12);
  ASSERT_EQ(site.wait("A", "2024-06-01"), 1);
  EXPECT_EQ(query(standing), "Failed|2024-06-01|1|N|1|0");
  EXPECT_EQ(query("SELECT JobSessionID, ScriptFile, TXDate, ReturnCode FROM ETL_Job_Log"),
            "0|load|2024-06-01|0\n0|gate|2024-06-01|12");
  EXPECT_EQ(query("SELECT JobSessionID, InsertedRecord, ER1Record FROM ETL_Record_Log"), "0|2|0");
  EXPECT_THAT(query("SELECT substr(EventID, 15, 3), EventStatus, Severity, Description FROM ETL_Event"),
              testing::StartsWith("SLV|O|H|[T], [A] T.A for 2024-06-01 failed"));

  gate.open();
  site.ctl({"rerun", "T.A", "--date", "2024-06-01", "--resume"});
  ASSERT_EQ(site.wait("A", "2024-06-01"), 0);
  EXPECT_EQ(query(standing), "Done|2024-06-01|1|Y|2|0");
  const Json run = site.run("A", "2024-06-01");
  EXPECT_EQ(query("SELECT JobSessionID, FileCnt, StartTime, EndTime FROM ETL_Job_Status WHERE JobSessionID = 1"),
            fmt::format("1|1|{}|{}", run["started"].get<std::string>(), run["ended"].get<std::string>()));
  EXPECT_EQ(query("SELECT JobSessionID, ReceivedFile, FileSize, Status FROM ETL_Received_File"), "0|a.dat|4|1");
}

// The rows of a real night are put into a store that only the first release's script has made.
TEST_F(Views, AStoreOfFormat1MigratesWhole) {
  site.apply(R"({"name": "A", "source": "S", "steps": [{"command": ["true"]}]},
                {"name": "B", "after": "A", "steps": [{"command": ["test", "-e", "mended"]}]})");
  site.up();
  site.deliver("S", "2024-06-01", "a.dat", "1\n");
  site.deliver("S", "2024-06-02", "b.dat", "2\n");
  site.deliver("NOBODY", "2024-06-02", "c.dat", "3\n");
  ASSERT_EQ(site.wait("B", "2024-06-01"), 1);
  ASSERT_TRUE(site.arrives(Area::Queue, "b.dat") && site.arrives(Area::Unknown, "c.dat"));
  site.ctl({"token", "create", "monitor", "--role", "viewer"});
  site.down();

  const fs::path store = site.home().store_file();
  const fs::path first = site.scratch().path() / "format1.db";
  std::vector<std::string> selects;
  {
    const auto old = open_store_for_writing(first, store_migrations().first(1));
    std::string script = fmt::format("ATTACH '{}' AS night; DELETE FROM main.home;", store.native());
    for (Query table =
             old->query("SELECT t.name, group_concat(c.name) FROM sqlite_schema t, pragma_table_info(t.name) c "
                        "WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' GROUP BY 1");
         table.next();) {
      script += fmt::format("INSERT INTO main.{0} ({1}) SELECT {1} FROM night.{0};", table.text(0), table.text(1));
      selects.push_back(fmt::format("SELECT {} FROM {} ORDER BY 1", table.text(1), table.text(0)));
    }
    old->execute(script);
  }
  const std::string every_row = ".mode quote\n" + join(selects, ";\n") + ";\n";
  const auto rows_of = [&](const fs::path& file) {
    return run_program({.argv = {"sqlite3", "-bail", file}}, every_row).out;
  };
  const std::string before = rows_of(first);
  ASSERT_THAT(before, HasSubstr("'monitor'"));
  for (const char* suffix : {"-wal", "-shm"}) fs::remove(store.native() + suffix);
  fs::rename(first, store);
  ASSERT_EQ(query("PRAGMA user_version"), "1");

  site.ctl({"init"});
  EXPECT_EQ(query("PRAGMA user_version"), std::to_string(store_migrations().size()));
  EXPECT_EQ(rows_of(store), before);
  EXPECT_EQ(query("SELECT ETL_Job, TXDate, JobStatus FROM ETL_Job_Status ORDER BY 1"),
            "A|2024-06-01|Done\nB|2024-06-01|Failed");
  site.scratch().write("home/mended", "");
  site.up();
  site.ctl({"rerun", "T.B", "--date", "2024-06-01"});
  EXPECT_EQ(site.wait("B", "2024-06-02"), 0);
  EXPECT_EQ(query("SELECT count(DISTINCT JobSessionID) FROM ETL_Job_Status WHERE ETL_Job = 'B'"), "3");
}

}  // namespace
}  // namespace etl::test
