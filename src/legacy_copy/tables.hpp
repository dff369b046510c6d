#pragma once

#include <array>
#include <string_view>

namespace etl::data {

struct RepositoryTable {
  std::string_view name;
  // Each after its kind: ^ a name or flag, # a number, @ a date, ' text, / a file's name, - not copied. One that ends
  // in ! must be there.
  std::string_view columns;
  bool required = false;
};

inline constexpr std::array<RepositoryTable, 23> kRepositoryTables{{
    {"ETL_Job",
     "^ETL_System! ^ETL_Job! 'ETL_Server 'Description 'Frequency! ^JobType ^Enable! 'Last_JobStatus! @Last_TXDate! "
     "#Last_FileCnt ^AutoOff ^CheckCalendar #JobSessionID ^CheckLastStatus ^TimeTrigger #Job_Priority #Priority "
     "'Last_StartTime 'Last_EndTime -Last_CubeStatus -CubeFlag -CheckFlag -CalendarBU -RunningScript #ExpectedRecord",
     true},
    {"ETL_Job_Source",
     "^Source! ^ETL_System! ^ETL_Job! ^Conv_File_Head ^AutoFilter ^Alert #BeforeHour #BeforeMin #OffsetDay -LastCount",
     true},
    {"ETL_Job_Dependency", "^ETL_System! ^ETL_Job! ^Dependency_System! ^Dependency_Job! -Description ^Enable", true},
    {"ETL_Job_Stream", "^ETL_System! ^ETL_Job! ^Stream_System! ^Stream_Job! -Description ^Enable", true},
    {"ETL_Sys", "^ETL_System! 'Description #DataKeepPeriod #LogKeepPeriod #RecordKeepPeriod"},
    {"ETL_Server", "'ETL_Server! -Description 'IPAddress -AgentPort -LiveCount"},
    {"ETL_RelatedJob", "^ETL_System! ^ETL_Job! ^RelatedSystem! ^RelatedJob! ^CheckMode -Description"},
    {"ETL_Job_Group", "^GroupName! -Description ^ETL_System! ^ETL_Job! ^AutoOnChild"},
    {"ETL_Job_GroupChild", "^GroupName! ^ETL_System! ^ETL_Job! -Description ^Enable ^CheckFlag -TxDate ^TurnOnFlag"},
    {"ETL_Job_TimeWindow", "^ETL_System! ^ETL_Job! ^Allow! #BeginHour! #EndHour!"},
    {"ETL_Job_Queue", "-ETL_Server -SeqID ^ETL_System! ^ETL_Job! @TXDate! -RequestTime"},
    {"ETL_Job_Status",
     "^ETL_System! ^ETL_Job! #JobSessionID! @TXDate! 'StartTime 'EndTime 'JobStatus! #FileCnt -CubeStatus "
     "-ExpectedRecord"},
    {"ETL_Job_Log",
     "^ETL_System! ^ETL_Job! #JobSessionID! 'ScriptFile! -TXDate 'StartTime 'EndTime #ReturnCode -Seconds"},
    {"ETL_Received_File",
     "^ETL_System! ^ETL_Job! #JobSessionID /ReceivedFile! #FileSize #ExpectedRecord 'ArrivalTime 'ReceivedTime "
     "/Location -Status"},
    {"ETL_Record_Log",
     "^ETL_System! ^ETL_Job! #JobSessionID! 'RecordTime #InsertedRecord #UpdatedRecord #DeletedRecord #DuplicateRecord "
     "#OutputRecord #ETRecord #UVRecord #ER1Record #ER2Record"},
    {"DataCalendar", "^ETL_System! ^ETL_Job! #CalendarYear! -SeqNum #CalendarMonth! #CalendarDay! -CheckFlag"},
    {"ETL_TimeTrigger",
     "^ETL_System! ^ETL_Job! -TriggerType #StartHour! #StartMin! #OffsetDay #LastRunDate -LastRunTime"},
    {"ETL_TimeTrigger_Weekly", "^ETL_System! ^ETL_Job! ^Timing!"},
    {"ETL_TimeTrigger_Monthly", "^ETL_System! ^ETL_Job! ^Timing! ^EndOfMonth"},
    {"ETL_TimeTrigger_Calendar", "^ETL_System! ^ETL_Job! -Seq #YearNum! #MonthNum! #DayNum!"},
    {"ETL_Notification",
     "^ETL_System! ^ETL_Job! -SeqID ^DestType! ^GroupName ^UserName ^Timing! ^AttachLog ^Email ^ShortMessage "
     "'MessageSubject 'MessageContent"},
    {"ETL_User", "^UserName! -Description 'Email 'Mobile ^Status"},
    {"ETL_GroupMember", "^UserName! ^GroupName!"},
}};

}  // namespace etl::data
