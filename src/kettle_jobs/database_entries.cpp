// The entries that use a database. As in Kettle, each has a connection of its own, and each statement commits itself.

#include <algorithm>

#include "base/saved_text.hpp"
#include "base/text.hpp"
#include "host/step_context.hpp"
#include "kettle_base/sql_names.hpp"
#include "kettle_jobs/entry.hpp"
#include "transfer/waiting.hpp"
#include "warehouse/sql_text.hpp"
#include "warehouse/table.hpp"

namespace etl::kettle {
namespace {

std::unique_ptr<data::Connection> connect_entry(const Entry& entry, const std::string& name) {
  auto connection = data::connect(entry.job.site.connection(entry.xml, name, entry.variables).settings);
  connection->on_notice = [&entry](std::string_view notice) { entry.log(Level::Basic, notice); };
  return connection;
}

std::unique_ptr<data::Connection> connect_entry(const Entry& entry) {
  return connect_entry(entry, entry.xml.word("connection"));
}

std::string table_of(const Entry& entry, const data::Connection& connection) {
  return table_in_schema(connection, entry.word("schemaname"), entry.word("tablename"));
}

// This entry alone writes its flags as T and F.
bool sql_flag(const Entry& entry, std::string_view tag) {
  return same_name(entry.xml.word(tag), "T") || entry.xml.flag(tag);
}

std::string statements_of(const Entry& entry) {
  std::string sql = entry.xml.text("sql");
  if (sql_flag(entry, "sqlfromfile")) {
    const fs::path file = entry.path("sqlfilename");
    sql = decode_saved_text(read_file(file), entry.job.session.step.settings.encoding, file.native(),
                            "save it in the home's encoding, or as UTF-8 with a byte order mark");
  }
  return sql_flag(entry, "useVariableSubstitution") ? entry.variables.expand(sql) : sql;
}

// PostgreSQL makes one transaction of statements that are sent together.
bool is_one_transaction(const std::string& sql, data::Connection& connection) {
  data::Script script(sql, data::syntax_of(connection));
  int count = 0;
  for (; const std::optional<data::Statement> statement = script.next(); ++count) {
    if (statement->controls_transaction()) return false;
  }
  return count > 1;
}

// For lineage, which can look into SQL on the step's own connection only.
void witness_sql(const Entry& entry, const std::string& sql) {
  const data::StepContext& step = entry.job.session.step;
  const FoundConnection found = entry.job.site.connection(entry.xml, entry.xml.word("connection"), entry.variables);
  if (step.connection == nullptr || !found.in_home || found.name != entry.job.session.databases.resolve({}))
    return step.witness.unknown(fmt::format("{} runs SQL on the connection {}", entry.xml.label(), found.name));
  for (data::Script script(sql, data::syntax_of(*step.connection)); const auto statement = script.next();)
    step.witness.ran(statement->text);
}

void run_sql(Entry& entry) {
  const std::string sql = statements_of(entry);
  witness_sql(entry, sql);
  const Aside aside(entry.job);
  const auto connection = connect_entry(entry);
  const std::string_view dialect = connection->dialect().name;
  const bool whole = sql_flag(entry, "sendOneStatement");
  if (whole && dialect != "postgresql" && dialect != "sqlite" && dialect != "mariadb") {
    connection->execute(sql);
    return;
  }
  const bool together = whole && dialect == "postgresql" && is_one_transaction(sql, *connection);
  if (together) connection->begin();
  data::Script script(sql, data::syntax_of(*connection));
  while (const std::optional<data::Statement> statement = script.next()) {
    try {
      const std::int64_t rows = connection->execute(std::string(statement->text));
      entry.log(Level::Detailed, fmt::format("line {}: {}", statement->line, counted(rows, "row")));
    } catch (const Error& error) {
      fail("line {}: {}", statement->line, error.what());
    }
    connection->forget_settings();
  }
  if (together) connection->commit();
}

void run_table_exists(Entry& entry) {
  const auto connection = connect_entry(entry);
  if (const std::string table = table_of(entry, *connection); !data::table_answers(*connection, table))
    entry.deny("there is no table " + table);
}

void run_columns_exist(Entry& entry) {
  const auto connection = connect_entry(entry);
  const std::string table = table_of(entry, *connection);
  const data::Schema columns = connection->open(fmt::format("SELECT * FROM {} WHERE 1 = 0", table))->columns();
  for (const auto& item : entry.items({}, {"name"})) {
    if (!data::find_field(columns, item[0])) fail("{} has no column {}", table, item[0]);
  }
}

void run_truncate_tables(Entry& entry) {
  const Aside aside(entry.job);
  const auto connection = connect_entry(entry);
  const std::string_view dialect = connection->dialect().name;
  const char* verb =
      dialect == "sqlite" || dialect == "teradata" || dialect == "db2" ? "DELETE FROM" : "TRUNCATE TABLE";
  entry.result.lines.deleted = 0;
  for (const auto& item : entry.items("arg_from_previous", {"name", "schemaname"})) {
    connection->execute(fmt::format("{} {}", verb, table_in_schema(*connection, item[1], item[0])));
    ++entry.result.lines.deleted;
  }
}

void run_check_connections(Entry& entry) {
  const Aside aside(entry.job);
  for (const Element& each : entry.xml.list("connections/connection")) {
    const auto connection = connect_entry(entry, each.word("name"));
    const std::string unit = to_lower(each.word("waittime"));
    const Millis scale = unit == "hour" ? kHour : unit == "minute" ? kMinute : unit == "second" ? kSecond : 1;
    const std::int64_t span = parse_integer(entry.variables.expand(each.word("waitfor"))).value_or(0);
    transfer::pause_for(std::clamp<std::int64_t>(span, 0, INT32_MAX) * scale);
  }
}

// The rows of the entry's table or query. Those of a query go to `kept`, if the entry passes them on.
std::int64_t count_rows(const Entry& entry, std::vector<ResultRow>& kept) {
  const auto connection = connect_entry(entry);
  if (!entry.xml.flag("is_custom_sql"))
    return connection->count("SELECT COUNT(*) FROM " + table_of(entry, *connection));
  const std::string sql = entry.xml.flag("is_usevars") ? entry.text("custom_sql") : entry.xml.text("custom_sql");
  const std::optional<data::Statement> query = data::Script(sql, data::syntax_of(*connection)).next();
  if (!query) fail("the query is empty");
  const auto cursor = connection->open(std::string(query->text));
  if (!entry.xml.flag("add_rows_result")) return cursor->finish();
  kept.clear();
  const auto fields = std::make_shared<const data::Schema>(cursor->columns());
  for (data::TextRows rows; cursor->next(rows);) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      ResultRow& added = kept.emplace_back(ResultRow{fields});
      for (std::size_t i = 0; i < rows.width; ++i)
        added.values.push_back(data::is_null(rows.at(row, i)) ? data::Value() : data::Value(rows.at(row, i)));
    }
  }
  return std::ssize(kept);
}

bool count_passes(const Entry& entry, std::int64_t count, std::int64_t limit) {
  const std::string condition = to_lower(entry.xml.word("success_condition", "rows_count_equal"));
  if (count == limit) return condition.ends_with("equal");
  return condition.ends_with("different") || condition.find(count < limit ? "smaller" : "greater") != std::string::npos;
}

void pass_rows_on(Entry& entry, std::vector<ResultRow> rows) {
  if (entry.xml.flag("is_custom_sql") && entry.xml.flag("clear_result_rows")) entry.result.rows.clear();
  std::ranges::move(rows, std::back_inserter(entry.result.rows));
}

void run_evaluate_rows(Entry& entry) {
  const Aside aside(entry.job);
  std::vector<ResultRow> rows;
  const std::int64_t count = entry.result.lines.read = count_rows(entry, rows);
  pass_rows_on(entry, std::move(rows));
  if (!count_passes(entry, count, entry.integer("limit", 0))) entry.deny("it finds " + counted(count, "row"));
}

void run_wait_for_sql(Entry& entry) {
  std::vector<ResultRow> rows;
  const std::int64_t limit = entry.integer("rows_count_value", 0);
  connect_entry(entry);
  const bool came = entry.wait_for("the rows", [&] {
    try {
      return count_passes(entry, count_rows(entry, rows), limit);
    } catch (const data::UnknownNameError& error) {
      return entry.log(Level::Basic, error.what()), false;
    }
  });
  pass_rows_on(entry, came ? std::move(rows) : std::vector<ResultRow>());
  if (!entry.result.ok) entry.result.errors = 1;
}

Limit count_condition_limit() {
  return {"success_condition",
          {"rows_count_equal", "rows_count_different", "rows_count_smaller", "rows_count_smaller_equal",
           "rows_count_greater", "rows_count_greater_equal"}};
}

const EntryKinds kDatabaseEntries{
    {"SQL", "SQL", run_sql},
    {"TABLE_EXISTS", "Table exists", run_table_exists},
    {"COLUMNS_EXIST", "Columns exist in a table", run_columns_exist},
    {"TRUNCATE_TABLES", "Truncate tables", run_truncate_tables},
    {"CHECK_DB_CONNECTIONS", "Check DB connections", run_check_connections},
    {"EVAL_TABLE_CONTENT", "Evaluate rows number in a table", run_evaluate_rows, {count_condition_limit()}},
    {"WAIT_FOR_SQL", "Wait for SQL", run_wait_for_sql, {count_condition_limit()}}};

}  // namespace
}  // namespace etl::kettle
