#include "flow_tables/keyed_rows.hpp"

#include <unordered_map>

#include "base/text.hpp"
#include "loading/keyed_sql.hpp"
#include "loading/pump.hpp"
#include "loading/work_table.hpp"
#include "rows/converter.hpp"

namespace etl::flow {

std::vector<RowList> independent_runs(const TableKey& key, const std::vector<Row>& keys, const Faults& faults,
                                      bool allows_repeats) {
  std::vector<RowList> runs;
  std::unordered_map<std::string, std::uint32_t> seen;
  for (std::uint32_t row = 0; row < keys.size(); ++row) {
    if (faults.has(row)) continue;
    std::optional<std::string> likeness = key.likeness(keys[row]);
    const auto earlier = likeness ? seen.find(*likeness) : seen.end();
    const bool clashes = earlier != seen.end() && !(allows_repeats && keys[earlier->second] == keys[row]);
    if (!likeness || clashes) seen = {};
    if (seen.empty()) runs.emplace_back();
    runs.back().push_back(row);
    if (likeness) seen.emplace(std::move(*likeness), row);
  }
  return runs;
}

void apply_or_reject(Connection& connection, RowSpan rows, Faults& faults, const std::function<void(RowSpan)>& work) {
  data::bisect(
      connection, 0, std::ssize(rows),
      [&](std::int64_t first, std::int64_t count) { work(rows.subspan(first, count)); },
      [&](std::int64_t item, const std::string& reason) { faults.add(rows[item], {"", "database", reason}); });
}

void check_values(const Row& values, const Schema& columns, std::size_t row, Faults& faults) {
  std::string scratch;
  for (std::size_t i = 0; i < values.size(); ++i) {
    try {
      if (values[i]) parse_cell(*values[i], columns[i].type, scratch);
    } catch (const RowError& error) {
      faults.add(row, error, columns[i].name);
    }
  }
}

void insert_rows(Connection& connection, const std::string& table, const Schema& columns,
                 std::span<const Row* const> rows) {
  if (rows.empty()) return;
  data::TextRows text{columns.size()};
  for (const Row* row : rows) std::ranges::transform(*row, std::back_inserter(text.fields), view_of);
  data::Batch batch;
  const auto faults = data::Converter(data::rules_by_position(columns), {}).convert(text, {}, batch);
  if (!faults.empty()) throw data::RefusedError(faults[0].column + ": " + faults[0].reason);
  const auto writer = connection.writer({table, columns});
  writer->write(batch, 0, batch.rows);
  writer->flush();
}

std::int64_t insert_for_key(Connection& connection, const std::string& table, const Schema& columns, const Row& row,
                            const std::string& column) {
  const std::string_view dialect = connection.dialect().name;
  std::vector<std::string> values;
  values.reserve(row.size());
  for (std::size_t i = 0; i < row.size(); ++i) values.push_back(sql_literal(connection, row[i], columns[i].type));
  const std::string insert =
      fmt::format("INSERT INTO {} ({}) VALUES ({})", table, connection.name_list(columns), join(values, ", "));
  if (dialect == "postgresql")
    return connection.count(insert + " RETURNING " + (column.empty() ? "*" : connection.quote(column)));
  const char* ask = dialect == "sqlite"      ? "SELECT last_insert_rowid()"
                    : dialect == "mariadb"   ? "SELECT LAST_INSERT_ID()"
                    : dialect == "sqlserver" ? "SELECT @@IDENTITY"
                    : dialect == "db2"       ? "VALUES IDENTITY_VAL_LOCAL()"
                                             : nullptr;
  if (ask == nullptr) fail("this database cannot be asked for the key that it gave a row; use a sequence");
  connection.execute(insert);
  return connection.count(ask);
}

void update_where(Connection& connection, const std::string& table, const Schema& columns, const Row& values,
                  const std::string& condition) {
  std::vector<std::string> set;
  set.reserve(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    set.push_back(connection.quote(columns[i].name) + " = " + sql_literal(connection, values[i], columns[i].type));
  }
  if (!set.empty()) connection.execute(fmt::format("UPDATE {} SET {} WHERE {}", table, join(set, ", "), condition));
}

data::Table changed_table(const Link& link, const std::string& name) {
  data::Table table = data::describe_table(link.reading(), name);
  if (!table.transactional)
    fail("table {} has no transactions, so a failed flow could not be undone; give it ENGINE = InnoDB", table.name);
  return table;
}

bool ChangeSet::is_possible(const Connection& connection) {
  const std::string_view dialect = connection.dialect().name;
  return dialect == "sqlite" || dialect == "postgresql" || dialect == "mariadb";
}

ChangeSet::ChangeSet(Connection& connection, const data::Table& table, Schema keys, Schema values)
    : table_(table.sql), keys_(std::move(keys)), values_(std::move(values)), all_(keys_) {
  static int made = 0;
  work_ = fmt::format("etl_changes_{}", ++made);
  all_.insert(all_.end(), values_.begin(), values_.end());
  data::run_on_work_table(connection, connection.dialect().create_work, work_, {},
                          fmt::format("SELECT {} FROM {} WHERE 1 = 0", connection.name_list(all_), table_));
}

void ChangeSet::update(Connection& connection, std::span<const Row* const> rows) const {
  // PostgreSQL would keep the deleted rows until the transaction ends.
  connection.execute((connection.dialect().name == "postgresql" ? "TRUNCATE " : "DELETE FROM ") + work_);
  insert_rows(connection, work_, all_, rows);
  data::run_on_work_table(connection, connection.dialect().analyze_work, work_, connection.name_list(keys_));
  const data::KeyedSql sql(connection, table_, work_, keys_);
  sql.update(sql.from_source(values_), {});
}

void ChangeSet::drop(Connection& connection) const {
  data::run_on_work_table(connection, connection.dialect().drop_work, work_);
}

}  // namespace etl::flow
