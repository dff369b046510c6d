// Start, success, abort, the log, delays and variables.

#include <ctime>

#include "base/text.hpp"
#include "kettle_jobs/entry.hpp"
#include "transfer/waiting.hpp"

namespace etl::kettle {
namespace {

enum class Schedule : std::uint8_t { None, Interval, Daily, Weekly, Monthly };

void sleep_in_job(const Entry& entry, Millis span) {
  entry.log(Level::Basic, "waiting " + format_duration(span));
  entry.wait_until([] { return false; }, kHour, span);
}

Millis time_to_start(const Element& xml, Schedule schedule) {
  if (schedule == Schedule::Interval)
    return xml.small_integer("intervalSeconds") * kSecond + xml.small_integer("intervalMinutes") * kMinute;
  const std::time_t now = std::time(nullptr);
  for (int ahead = 0;; ++ahead) {
    std::tm moment{};
    ::localtime_r(&now, &moment);
    moment.tm_hour = xml.small_integer("hour");
    moment.tm_min = xml.small_integer("minutes");
    moment.tm_sec = 0;
    moment.tm_isdst = -1;
    if (schedule == Schedule::Daily) moment.tm_mday += ahead;
    if (schedule == Schedule::Weekly) moment.tm_mday += xml.small_integer("weekDay") - moment.tm_wday + 7 * ahead;
    if (schedule == Schedule::Monthly) {
      moment.tm_mday = xml.small_integer("DayOfMonth");
      moment.tm_mon += ahead;
    }
    if (const std::time_t next = std::mktime(&moment); next > now) return (next - now) * kSecond;
  }
}

void run_special(Entry& entry) {
  if (!entry.xml.flag("start")) {
    entry.result.ok = entry.came_true;
  } else if (const auto schedule = static_cast<Schedule>(entry.xml.integer("schedulerType"));
             schedule != Schedule::None) {
    sleep_in_job(entry, std::max<Millis>(0, time_to_start(entry.xml, schedule)));
  }
}

void run_abort(Entry& entry) {
  entry.job.stopped = true;
  const std::string& earlier = entry.result.message;
  entry.add_error(entry.text("message", "the job is aborted") + (earlier.empty() ? "" : "; earlier, " + earlier));
}

void run_write_to_log(Entry& entry) {
  const Level level = find_level(entry.xml.word("loglevel")).value_or(Level::Basic);
  if (level != Level::Nothing && entry.xml.has("logmessage"))
    entry.job.site.log(level, entry.text("logsubject", entry.xml.word("name")), entry.text("logmessage"));
}

// Outside Spoon, Kettle shows no box either.
void run_message_box(Entry& entry) {
  entry.log(Level::Basic, fmt::format("{}: {}", entry.text("titremessage"), entry.text("bodymessage")));
}

void run_delay(Entry& entry) {
  const std::int64_t scale = entry.xml.integer("scaletime");
  const Millis unit = scale == 0 ? kSecond : scale == 1 ? kMinute : kHour;
  sleep_in_job(entry, std::max<std::int64_t>(0, entry.integer("maximumTimeout", 0)) * unit);
}

Reach reach_of(const Element& xml, std::string_view tag) {
  constexpr std::array kReaches{Reach::Root, Reach::Own, Reach::Parent, Reach::Root};
  return kReaches.at(xml.choice(tag, {"JVM", "CURRENT_JOB", "PARENT_JOB", "ROOT_JOB"}));
}

void check_set_variables(const Element& xml) {
  reach_of(xml, "file_variable_type");
  for (const Element& field : xml.list("fields/field")) reach_of(field, "variable_type");
}

void run_set_variables(Entry& entry) {
  Variables& variables = entry.variables;
  const bool expands = entry.xml.flag("replacevars");
  const auto set = [&](const std::string& name, std::optional<std::string> value, Reach reach) {
    if (reach == Reach::Parent && variables.depth() < 2) fail("{} is for the parent job, but there is none", name);
    if (value && expands) value = variables.expand(*value);
    variables.set(expands ? variables.expand(name) : name, value, reach);
  };
  if (!entry.word("filename").empty()) {
    const fs::path file = entry.path("filename");
    for (const auto& [name, value] : parse_properties(read_file(file, kLargestFile), file))
      set(name, value, reach_of(entry.xml, "file_variable_type"));
  }
  for (const Element& field : entry.xml.list("fields/field")) {
    const std::string value = field.text("variable_value");
    set(field.word("variable_name"), value.empty() ? std::nullopt : std::optional(value),
        reach_of(field, "variable_type"));
  }
}

void run_connected_to_repository(Entry& entry) {
  if (entry.job.site.repository.empty()) fail("no folder stands in for a repository");
}

const EntryKinds kControlEntries{
    {"SPECIAL", "Start, with its timer; Dummy", run_special, {{"schedulerType", {"0", "1", "2", "3", "4"}}}},
    {"SUCCESS", "Success", [](Entry& /*entry*/) {}},
    {"ABORT", "Abort job", run_abort},
    {.type = "WRITE_TO_LOG", .title = "Write to log", .run = run_write_to_log, .sees_errors = true},
    {.type = "MSGBOX_INFO", .title = "Message box; it goes to the log", .run = run_message_box, .sees_errors = true},
    {.type = "DELAY", .title = "Wait for", .run = run_delay, .sees_errors = true},
    {.type = "SET_VARIABLES", .title = "Set variables", .run = run_set_variables, .check = check_set_variables},
    {"CONNECTED_TO_REPOSITORY",
     "Check if connected to repository",
     run_connected_to_repository,
     {{"isspecificrep", {"N"}, "a certain repository or user"},
      {"isspecificuser", {"N"}, "a certain repository or user"}}}};

}  // namespace
}  // namespace etl::kettle
