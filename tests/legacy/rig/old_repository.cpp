#include "legacy/rig/old_repository.hpp"

#include "base/text.hpp"
#include "warehouse/connection.hpp"

namespace etl::test {
namespace {

// Each column is a name and its type: Cn is CHAR(n), Vn VARCHAR(n), I INTEGER and D DATE. J stands for a job's two.
const std::map<std::string, std::string> kOldSchema{
    {"ETL_Sys", "ETL_System C3,Description V50,DataKeepPeriod I,LogKeepPeriod I,RecordKeepPeriod I"},
    {"ETL_Server", "ETL_Server V10,Description V50,IPAddress V15,AgentPort I,LiveCount I"},
    {"ETL_Job",
     "J,Frequency V30,JobType C1,Enable C1,Last_JobStatus C20,Last_TXDate D,JobSessionID I,Last_StartTime C19,"
     "Last_EndTime C19,Last_FileCnt I,AutoOff C1,CheckCalendar C1,CheckLastStatus C1,TimeTrigger C1,Job_Priority I,"
     "ETL_Server V10,Description V50,Last_CubeStatus C20,CubeFlag C1,CheckFlag C1,CalendarBU V15,RunningScript V50,"
     "ExpectedRecord I"},
    {"ETL_Job_Source",
     "Source C36,J,Conv_File_Head V50,AutoFilter C1,Alert C1,BeforeHour I,BeforeMin I,OffsetDay I,LastCount I"},
    {"ETL_Job_Dependency", "J,Dependency_System C3,Dependency_Job V50,Enable C1,Description V50"},
    {"ETL_Job_Stream", "J,Stream_System C3,Stream_Job V50,Enable C1,Description V50"},
    {"ETL_RelatedJob", "J,RelatedSystem C3,RelatedJob V50,CheckMode C1,Description V50"},
    {"ETL_Job_Group", "GroupName V50,J,AutoOnChild C1,Description V50"},
    {"ETL_Job_GroupChild", "GroupName V50,J,Enable C1,CheckFlag C1,TurnOnFlag C1,TxDate C10,Description V50"},
    {"ETL_Job_TimeWindow", "J,Allow C1,BeginHour I,EndHour I"},
    {"ETL_Job_Queue", "ETL_Server V10,SeqID I,J,TXDate D,RequestTime V19"},
    {"ETL_Job_Status",
     "J,JobSessionID I,TXDate D,StartTime C19,EndTime C19,JobStatus V20,FileCnt I,CubeStatus V20,ExpectedRecord I"},
    {"ETL_Job_Log", "J,JobSessionID I,ScriptFile V60,TXDate D,StartTime C19,EndTime C19,ReturnCode I,Seconds I"},
    {"ETL_Received_File",
     "J,JobSessionID I,ReceivedFile V50,FileSize I,ExpectedRecord I,ArrivalTime C19,ReceivedTime C19,Location V128,"
     "Status C1"},
    {"ETL_Record_Log",
     "J,JobSessionID I,RecordTime C19,InsertedRecord I,UpdatedRecord I,DeletedRecord I,DuplicateRecord I,"
     "OutputRecord I,ETRecord I,UVRecord I,ER1Record I,ER2Record I"},
    {"DataCalendar", "J,CalendarYear I,SeqNum I,CalendarMonth I,CalendarDay I,CheckFlag C1"},
    {"ETL_TimeTrigger", "J,TriggerType C1,StartHour I,StartMin I,OffsetDay I,LastRunDate I,LastRunTime I"},
    {"ETL_TimeTrigger_Weekly", "J,Timing C7"},
    {"ETL_TimeTrigger_Monthly", "J,Timing C31,EndOfMonth C1"},
    {"ETL_TimeTrigger_Calendar", "J,Seq I,YearNum I,MonthNum I,DayNum I"},
    {"ETL_Notification",
     "J,SeqID I,DestType C1,GroupName V15,UserName V15,Timing C1,AttachLog C1,Email C1,ShortMessage C1,"
     "MessageSubject V160,MessageContent V255"},
    {"ETL_User", "UserName V15,Email V50,Mobile V20,Status C1,Description V50"},
    {"ETL_GroupMember", "UserName V15,GroupName V15"}};

std::vector<std::string> declared_columns(const std::string& table) {
  std::vector<std::string> columns;
  for (const std::string_view column : split(kOldSchema.at(table), ',')) {
    if (column == "J") {
      columns.insert(columns.end(), {"ETL_System CHAR(3)", "ETL_Job CHAR(50)"});
      continue;
    }
    const auto words = split_words(column);
    const std::string type = words[1] == "I" ? "INTEGER"
                             : words[1] == "D"
                                 ? "DATE"
                                 : fmt::format("{}CHAR({})", words[1][0] == 'V' ? "VAR" : "", words[1].substr(1));
    columns.push_back(fmt::format("{} {}", words[0], type));
  }
  return columns;
}

int hours_to_noon() {
  static const int kHours = 12 - static_cast<int>(wall_clock() % kDay / kHour);
  return kHours;
}

}  // namespace

OldRepository::OldRepository(const std::string& kind) : in_schema_(kind == "postgresql") {
  if (kind == "sqlite") {
    settings_.odbc = odbc_ = "Driver=SQLite3;Database=" + file().native();
  } else {
    settings_ =
        server_.emplace(kind, in_schema_ ? std::vector<std::string>{"-F"} : std::vector<std::string>{}).settings();
    odbc_ = settings_.odbc + ";UID=etl";
  }
  // The account's own schema would be found without its name.
  std::string script = in_schema_ ? "CREATE SCHEMA old; SET search_path = old;" : "";
  for (const auto& entry : kOldSchema)
    script += fmt::format("CREATE TABLE {} ({});", entry.first, join(declared_columns(entry.first), ", "));
  execute(server_ ? script : to_upper(script));
}

void OldRepository::add_row(const std::string& table, const std::vector<std::string>& values) {
  static std::map<std::string, std::size_t> widths;
  if (!widths.contains(table)) widths[table] = declared_columns(table).size();
  std::string row;
  for (std::size_t i = 0; i < widths[table]; ++i) {
    row += i == 0 ? "(" : ",";
    row += i >= values.size() || values[i].empty() ? "NULL" : "'" + values[i] + "'";
  }
  rows_[table].push_back(row + ")");
}

void OldRepository::execute(const std::string& script) {
  constexpr std::size_t kRowsAtOnce = 1000;
  const auto connection = data::connect(settings_);
  if (in_schema_) connection->execute("SET search_path = old");
  connection->begin();
  for (const auto& [table, rows] : std::exchange(rows_, {})) {
    for (std::size_t first = 0; first < rows.size(); first += kRowsAtOnce) {
      const auto some = std::span(rows).subspan(first, std::min(kRowsAtOnce, rows.size() - first));
      connection->execute(fmt::format("INSERT INTO {} VALUES {}", table, fmt::join(some, ",")));
    }
  }
  for (const std::string_view statement : split(script, ';')) {
    if (!trim(statement).empty()) connection->execute(std::string(statement));
  }
  connection->commit();
}

std::vector<std::string> OldRepository::import_into(LiveSite& site) const {
  if (server_) site.environment["ETL_PASSWORD"] = Server::kPassword;
  if (in_schema_) site.environment["AUTO_DB"] = "OLD.";
  return {"import", "--odbc", odbc_, "--out", site.scratch().path() / "jobs"};
}

std::string query_store(const fs::path& store, const std::string& sql) {
  const Finished shell = run_program({.argv = {"sqlite3", "-init", "/dev/null", "-batch", "-readonly", store, sql},
                                      .environment = {{"TZ", Json::parse(noon_settings())["timezone"]}}});
  if (shell.exit_code != 0) fail("sqlite3: {}", shell.err);
  return std::string(trim(shell.out));
}

std::string noon_settings() { return fmt::format(R"({{"slots": 4, "timezone": "Etc/GMT{:+}"}})", -hours_to_noon()); }

Date today_at_noon() { return {static_cast<std::int32_t>((wall_clock() + hours_to_noon() * kHour) / kDay)}; }

}  // namespace etl::test
