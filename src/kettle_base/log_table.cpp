#include "kettle_base/log_table.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <random>

#include "base/machine.hpp"
#include "base/text.hpp"
#include "formats/encoding.hpp"
#include "kettle_base/clock.hpp"
#include "kettle_base/log_sheet.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::kettle {
namespace {

// Fits the smallest of the types that such a column has, MariaDB's TEXT.
constexpr std::size_t kLongestLogField = 60000;
constexpr std::int64_t kYear1900 = -2208988800LL * 1000 * 1000;
constexpr std::array<std::pair<const char*, std::int64_t LineCounts::*>, 6> kLineCounts{
    {{"LINES_READ", &LineCounts::read},
     {"LINES_WRITTEN", &LineCounts::written},
     {"LINES_UPDATED", &LineCounts::updated},
     {"LINES_INPUT", &LineCounts::input},
     {"LINES_OUTPUT", &LineCounts::output},
     {"LINES_REJECTED", &LineCounts::rejected}}};

std::array<std::string_view, 3> log_kinds(const Element& root) {
  if (same_name(root.tag(), "job")) return {"JOB", "JOBENTRY", "CHANNEL"};
  return {"TRANS", "STEP", "CHANNEL"};
}

std::string new_channel_id() {
  std::random_device random;
  return fmt::format("{:08x}-{:04x}-4{:03x}-a{:03x}-{:04x}{:08x}", random(), random() & 0xFFFF, random() & 0xFFF,
                     random() & 0xFFF, random() & 0xFFFF, random());
}

void add_counts(LogRecord& record, const LineCounts& lines, std::int64_t errors) {
  for (const auto& [id, count] : kLineCounts) record[id] = std::to_string(lines.*count);
  record["ERRORS"] = std::to_string(errors);
}

}  // namespace

struct LogTables::State {
  const Site& site;
  Element root;
  std::shared_ptr<Variables> variables;
  bool is_job = same_name(root.tag(), "job");
  std::optional<LogPlace> own = LogPlace::find(root, log_kinds(root)[0], *variables);
  std::optional<LogPlace> parts = LogPlace::find(root, log_kinds(root)[1], *variables);
  std::optional<LogPlace> channels = LogPlace::find(root, "CHANNEL", *variables);
  std::string key = is_job ? "ID_JOB" : "ID_BATCH";
  std::string name_id = is_job ? "JOBNAME" : "TRANSNAME";
  std::int64_t batch = 0;
  Instant start = instant_of_date(kYear1900);
  Instant end = wall_clock();
  LogRecord record;
  std::vector<LogRecord> part_records;
  std::deque<std::string> lines;
  std::size_t bytes = 0;
  std::optional<Site::Listener> listener;

  void listen() {
    const std::string limit =
        variables->expand(own->xml.word("size_limit_lines", variables->get("KETTLE_LOG_SIZE_LIMIT")));
    listener.emplace(site, site.level, [this, most = parse_integer(limit).value_or(0)](std::string_view line) {
      bytes +=
          lines.emplace_back(stamped_line(data::is_valid_utf8(line) ? std::string(line) : escape_bytes(line))).size();
      for (; bytes > kLongestLogField || (most > 0 && std::ssize(lines) > most); lines.pop_front())
        bytes -= lines.front().size();
    });
  }

  void begin() {
    LogSheet sheet(site, *own, *variables);
    start = sheet.last_end(name_id, name_of(root)).value_or(start);
    for (const char* id : {"ENDDATE", "LOGDATE", "DEPDATE", "REPLAYDATE"}) record[id] = log_time(end);
    record.insert({{"STARTDATE", log_time(start)},
                   {"STATUS", "start"},
                   {"EXECUTING_SERVER", host_name()},
                   {"EXECUTING_USER", variables->get("user.name")},
                   {"CLIENT", "etlauto"}});
    add_counts(record, {}, 0);
    if (sheet.has(key)) {
      batch = sheet.insert_numbered(record, key);
    } else {
      sheet.insert(record);
    }
    if (sheet.has("LOG_FIELD")) listen();
  }

  LogRecord& add_part(const LineCounts& counts, std::int64_t errors) {
    LogRecord& part = part_records.emplace_back(LogRecord{{"ID_BATCH", std::to_string(batch)},
                                                          {"CHANNEL_ID", new_channel_id()},
                                                          {"LOG_DATE", log_time(wall_clock())},
                                                          {name_id, name_of(root)}});
    add_counts(part, counts, errors);
    return part;
  }

  void write_parts() {
    LogSheet sheet(site, *parts, *variables);
    for (const LogRecord& part : std::exchange(part_records, {})) sheet.insert(part);
    sheet.expire();
  }

  void write_channel() {
    LogSheet sheet(site, *channels, *variables);
    sheet.insert({{"ID_BATCH", std::to_string(batch)},
                  {"CHANNEL_ID", record["CHANNEL_ID"]},
                  {"ROOT_CHANNEL_ID", record["CHANNEL_ID"]},
                  {"LOG_DATE", log_time(wall_clock())},
                  {"LOGGING_OBJECT_TYPE", is_job ? "JOB" : "TRANS"},
                  {"OBJECT_NAME", name_of(root)},
                  {"FILENAME", root.file()}});
    sheet.expire();
  }

  void write_end(const Result& result, bool stopped) {
    listener.reset();
    LogSheet sheet(site, *own, *variables);
    add_counts(record, result.lines, result.errors);
    record[key] = std::to_string(batch);
    record["STATUS"] = stopped ? "stop" : "end";
    record["LOGDATE"] = log_time(wall_clock());
    record["LOG_FIELD"] = join({lines.begin(), lines.end()}, "") + "\n" + to_upper(record["STATUS"]) + "\n";
    sheet.has(key) ? sheet.update(record, key) : sheet.insert(record);
    sheet.expire();
  }
};

void LogTables::check(const Element& root) {
  const Element info = root.child("info");
  if (info.flag("capture_step_performance") && info.has("log/perf-log-table/table"))
    root.unsupported("the performance log table");
  if (info.has("log/table") || root.has("logtable")) root.unsupported("a log table in the format of Kettle 3");
  if (info.has("maxdate/connection") && info.has("maxdate/table"))
    root.unsupported("a date range from a table (maxdate)");
}

bool LogTables::are_wanted(const Element& root, const Variables& variables) {
  return std::ranges::any_of(log_kinds(root),
                             [&](std::string_view kind) { return LogPlace::find(root, kind, variables).has_value(); });
}

LogTables::LogTables(const Site& site, const Element& root, std::shared_ptr<Variables> variables)
    : state_(new State{site, root, std::move(variables)}) {
  if (!are_wanted(root, *state_->variables)) return;
  state_->record = {{state_->name_id, name_of(root)}, {"CHANNEL_ID", new_channel_id()}};
  if (state_->own) state_->begin();
}

LogTables::~LogTables() = default;

std::int64_t LogTables::batch_id() const { return state_->batch; }
Instant LogTables::range_start() const { return state_->start; }
Instant LogTables::range_end() const { return state_->end; }

void LogTables::add_entry(const std::string& name, int copy, const Result& result) {
  constexpr std::size_t kMostHeld = 1000;
  if (!state_->parts) return;
  state_->add_part(result.lines, result.errors)
      .insert({{"JOBENTRYNAME", name},
               {"COPY_NR", std::to_string(copy)},
               {"RESULT", result.ok ? "Y" : "N"},
               {"NR_RESULT_ROWS", std::to_string(result.rows.size())},
               {"NR_RESULT_FILES", std::to_string(result.files.size())}});
  if (state_->part_records.size() == kMostHeld) state_->write_parts();
}

void LogTables::finish(Result& result) {
  State& state = *state_;
  for (const Element& field : state.root.list("info/log/trans-log-table/field")) {
    const auto step = std::ranges::find(result.steps, field.word("subject"), &StepCounts::name);
    for (const auto& [id, count] : kLineCounts) {
      if (step != result.steps.end() && field.word("id") == id) result.lines.*count = step->lines.*count;
    }
  }
  const bool stopped = data::is_cancelled();
  const data::Uninterrupted cleaning;
  for (const StepCounts& step : result.steps) {
    if (state.parts && !state.is_job)
      state.add_part(step.lines, step.errors).insert({{"STEPNAME", step.name}, {"STEP_COPY", "0"}});
  }
  if (state.own) state.write_end(result, stopped);
  if (state.parts) state.write_parts();
  if (state.channels) state.write_channel();
}

}  // namespace etl::kettle
