#include "kettle_base/log_sheet.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/text.hpp"
#include "kettle_base/clock.hpp"
#include "kettle_base/sql_names.hpp"
#include "masks/date_mask.hpp"

namespace etl::kettle {
namespace {

constexpr std::string_view kLogTimeMask = "yyyy-MM-dd HH:mm:ss.SSS";
constexpr std::string_view kLineFields =
    "LINES_READ LINES_WRITTEN LINES_UPDATED LINES_INPUT LINES_OUTPUT LINES_REJECTED ERRORS";

// The ids of the fields that are on unless the file says otherwise.
std::string usual_fields(std::string_view kind) {
  constexpr std::string_view kOfRun = "STARTDATE ENDDATE LOGDATE DEPDATE REPLAYDATE LOG_FIELD";
  if (kind == "JOB") return fmt::format("ID_JOB CHANNEL_ID JOBNAME STATUS {} {}", kLineFields, kOfRun);
  if (kind == "TRANS") return fmt::format("ID_BATCH CHANNEL_ID TRANSNAME STATUS {} {}", kLineFields, kOfRun);
  if (kind == "STEP") return fmt::format("ID_BATCH CHANNEL_ID LOG_DATE TRANSNAME STEPNAME STEP_COPY {}", kLineFields);
  if (kind == "JOBENTRY") {
    return fmt::format("ID_BATCH CHANNEL_ID LOG_DATE JOBNAME JOBENTRYNAME {} RESULT NR_RESULT_ROWS NR_RESULT_FILES",
                       kLineFields);
  }
  return "ID_BATCH CHANNEL_ID LOG_DATE LOGGING_OBJECT_TYPE OBJECT_NAME OBJECT_COPY REPOSITORY_DIRECTORY FILENAME "
         "OBJECT_ID OBJECT_REVISION PARENT_CHANNEL_ID ROOT_CHANNEL_ID";
}

// Each enabled field's id and column.
std::vector<std::pair<std::string, std::string>> enabled_fields(const LogPlace& place) {
  std::vector<std::pair<std::string, std::string>> fields;
  const std::string usual = usual_fields(place.kind);
  for (const std::string_view id : split_words(usual)) {
    const bool renamed = place.kind == "JOBENTRY" && id.ends_with("NAME");
    fields.emplace_back(id, !renamed ? id : id == "JOBNAME" ? "TRANSNAME" : "STEPNAME");
  }
  for (const Element& field : place.xml.list("field")) {
    const std::string id = to_upper(field.word("id"));
    auto found = std::ranges::find(fields, id, [](const auto& each) { return each.first; });
    if (found == fields.end()) found = fields.insert(found, {id, id});
    found->second = field.word("name", found->second);
    if (!field.flag("enabled")) fields.erase(found);
  }
  return fields;
}

bool is_count_field(std::string_view id) {
  return id.starts_with("ID_") || id.starts_with("LINES_") || id.starts_with("NR_") || id == "ERRORS" ||
         id == "STEP_COPY" || id == "COPY_NR";
}

std::string field_type(std::string_view id, const data::Dialect& dialect) {
  if (is_count_field(id)) return std::string(dialect.big_integer);
  if (id.ends_with("DATE")) return std::string(dialect.timestamp);
  return id == "LOG_FIELD" ? std::string(dialect.long_text) : fmt::format("{}(255)", dialect.varchar);
}

}  // namespace

std::string log_time(Instant moment) { return clock_text(kLogTimeMask, moment); }

std::optional<LogPlace> LogPlace::find(const Element& root, std::string_view kind, const Variables& variables) {
  const std::string tag = to_lower(kind) + "-log-table";
  LogPlace place{root.child(same_name(root.tag(), "job") ? tag : "info/log/" + tag), std::string(kind)};
  const auto setting = [&](std::string_view option, std::string_view variable) {
    const std::string value = variables.expand(place.xml.word(option));
    return value.empty() ? variables.get(fmt::format("KETTLE_{}_LOG_{}", kind, variable)) : value;
  };
  place.connection = setting("connection", "DB");
  place.schema = setting("schema", "SCHEMA");
  place.table = setting("table", "TABLE");
  if (place.connection.empty() || place.table.empty()) return std::nullopt;
  return place;
}

LogSheet::LogSheet(const Site& site, const LogPlace& place, const Variables& variables)
    : connection_(data::connect(site.connection(place.xml, place.connection, variables).settings)),
      table_(table_in_schema(*connection_, place.schema, place.table)),
      days_(std::strtod(variables.expand(place.xml.word("timeout_days")).c_str(), nullptr)) {
  std::vector<std::string> declarations;
  for (const auto& [id, name] : enabled_fields(place)) {
    columns_[id] = data::column_sql(*connection_, name);
    declarations.push_back(fmt::format("{} {}", columns_[id], field_type(id, connection_->dialect())));
  }
  data::ensure_table(*connection_, table_, join(declarations, ", "));
}

std::string LogSheet::literal(const std::string& id, const LogRecord& record) {
  const auto found = record.find(id);
  if (found == record.end()) return "NULL";
  if (is_count_field(id)) return found->second;
  const std::string_view dialect = connection_->dialect().name;
  if (!id.ends_with("DATE") || dialect == "sqlite" || dialect == "sqlserver")
    return connection_->literal(found->second);
  return fmt::format("TIMESTAMP '{}'", found->second);
}

void LogSheet::insert(const LogRecord& record) {
  std::vector<std::string> names;
  std::vector<std::string> values;
  for (const auto& [id, column] : columns_) {
    names.push_back(column);
    values.push_back(literal(id, record));
  }
  connection_->execute(fmt::format("INSERT INTO {} ({}) VALUES ({})", table_, join(names, ", "), join(values, ", ")));
}

std::int64_t LogSheet::insert_numbered(LogRecord record, const std::string& key) {
  const std::string_view dialect = connection_->dialect().name;
  // A lock of rows would leave two first runs to deadlock there.
  if (dialect == "mariadb") connection_->execute(fmt::format("LOCK TABLES {} WRITE", table_));
  if (dialect != "mariadb") connection_->begin();
  if (dialect == "postgresql" || dialect == "oracle" || dialect == "db2")
    connection_->execute(fmt::format("LOCK TABLE {} IN EXCLUSIVE MODE", table_));
  const data::Value highest = connection_->value(fmt::format("SELECT MAX({}) FROM {}{}", columns_.at(key), table_,
                                                             dialect == "sqlserver" ? " WITH (TABLOCKX)" : ""));
  const std::int64_t number = highest ? std::strtoll(highest->c_str(), nullptr, 10) + 1 : 0;
  record[key] = std::to_string(number);
  insert(record);
  if (dialect == "mariadb") connection_->execute("UNLOCK TABLES");
  if (dialect != "mariadb") connection_->commit();
  return number;
}

void LogSheet::update(const LogRecord& record, const std::string& key) {
  std::vector<std::string> changes;
  changes.reserve(columns_.size());
  for (const auto& [id, column] : columns_) changes.push_back(fmt::format("{} = {}", column, literal(id, record)));
  connection_->execute(fmt::format("UPDATE {} SET {} WHERE {} = {}", table_, join(changes, ", "), columns_.at(key),
                                   literal(key, record)));
}

std::optional<Instant> LogSheet::last_end(const std::string& name_id, const std::string& name) {
  if (!has("ENDDATE") || !has("ERRORS") || !has("STATUS") || !has(name_id)) return std::nullopt;
  const data::Value end = connection_->value(
      fmt::format("SELECT MAX({}) FROM {} WHERE {} = 0 AND {} = 'end' AND {} = {}", columns_["ENDDATE"], table_,
                  columns_["ERRORS"], columns_["STATUS"], columns_[name_id], connection_->literal(name)));
  if (!end) return std::nullopt;
  std::int64_t micros = 0;
  if (!masks::DateMask(kLogTimeMask, {.timestamp = true}).parse(*end, micros))
    fail("the log table {} has the end date \"{}\", which is not a time", table_, *end);
  return instant_of_date(micros);
}

void LogSheet::expire() {
  constexpr double kLongestTimeout = 36500;
  const std::string id = has("LOGDATE") ? "LOGDATE" : "LOG_DATE";
  if (!(days_ > 0) || !has(id)) return;
  const LogRecord oldest{{id, log_time(wall_clock() - static_cast<Millis>(std::min(days_, kLongestTimeout) * kDay))}};
  connection_->execute(fmt::format("DELETE FROM {} WHERE {} < {}", table_, columns_[id], literal(id, oldest)));
}

}  // namespace etl::kettle
