#include "warehouse/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "formats/limits.hpp"
#include "rows/values.hpp"

namespace etl::data {
namespace {

std::string folded(std::string_view part, const Dialect& dialect) {
  if (part.size() > 2 && part.starts_with('"') && part.ends_with('"'))
    return std::string(part.substr(1, part.size() - 2));
  if (dialect.unquoted_case == NameCase::AsWritten) return std::string(part);
  return dialect.unquoted_case == NameCase::Lower ? to_lower(part) : to_upper(part);
}

std::vector<std::string> name_parts(std::string_view name, const Dialect& dialect) {
  std::vector<std::string> parts;
  bool quoted = false;
  for (std::size_t begin = 0, at = 0; at <= name.size(); ++at) {
    if (at < name.size() && name[at] == '"') quoted = !quoted;
    if (at < name.size() && (name[at] != '.' || quoted)) continue;
    if (at == begin || name.find('\0') != std::string_view::npos) fail("{} cannot name a table", shown(name));
    parts.push_back(folded(name.substr(begin, at - begin), dialect));
    begin = at + 1;
  }
  return parts;
}

std::vector<Row> ask_catalogue(Connection& connection, std::string_view query, std::string_view name) {
  if (query.empty()) return {};
  const std::vector<std::string> parts = name_parts(name, connection.dialect());
  const std::string schema = parts.size() > 1 ? connection.literal(parts[parts.size() - 2]) : "NULL";
  return connection.rows(fmt::format(fmt::runtime(query),
                                     fmt::arg("table", connection.literal(table_sql(connection, name))),
                                     fmt::arg("schema", schema), fmt::arg("name", connection.literal(parts.back()))));
}

}  // namespace

std::string table_sql(const Connection& connection, std::string_view name) {
  std::vector<std::string> parts = name_parts(name, connection.dialect());
  for (std::string& part : parts) part = connection.quote(part);
  return join(parts, ".");
}

std::string column_sql(const Connection& connection, std::string_view name) {
  return connection.quote(folded(name, connection.dialect()));
}

std::size_t Table::position(std::string_view column) const {
  if (const auto found = find_field(columns, column)) return *found;
  fail("table {} has no column {}{}", name, shown(column), suggestion(column, field_names(columns)));
}

Table describe_table(Connection& connection, std::string_view name) {
  const Dialect& dialect = connection.dialect();
  Table table{.name = to_lower(name), .sql = table_sql(connection, name)};
  if (dialect.table_query.empty()) {
    table.columns = connection.open(fmt::format("SELECT * FROM {} WHERE 1 = 0", table.sql))->columns();
  } else {
    const std::vector<Row> found = ask_catalogue(connection, dialect.table_query, name);
    if (found.empty()) fail("there is no table {}", shown(name));
    table.name = found[0][0].value();
    table.transactional = found[0][1] == "1";
    table.may_truncate = found[0][2] == "1";
    for (const Row& row : ask_catalogue(connection, dialect.columns_query, name)) {
      table.columns.push_back({row[0].value(), declared_type(row[1].value_or(""), dialect), row[2] != "1"});
      if (row[3] != "1") table.without_default.push_back(table.columns.back());
    }
  }
  if (table.columns.size() > kMaxFields) fail("table {} has more columns than the limit of {}", name, kMaxFields);
  return table;
}

std::vector<IndexDefinition> rebuildable_indexes(Connection& connection, std::string_view name) {
  std::vector<IndexDefinition> indexes;
  for (const Row& row : ask_catalogue(connection, connection.dialect().indexes_query, name)) {
    indexes.push_back({row[0].value(), row[1].value()});
  }
  return indexes;
}

bool upserts_natively(Connection& connection, std::string_view name, const Schema& keys) {
  std::map<Value, std::vector<std::string>> indexes;
  for (const Row& row : ask_catalogue(connection, connection.dialect().upsert_keys_query, name))
    indexes[row[0]].push_back(row[1].value());
  return std::ranges::any_of(
      indexes, [&](const auto& index) { return std::ranges::is_permutation(index.second, field_names(keys)); });
}

bool table_answers(Connection& connection, const std::string& table) {
  try {
    connection.execute(fmt::format("SELECT 1 FROM {} WHERE 1 = 0", table));
    return true;
  } catch (const UnknownNameError&) {
    return false;
  }
}

bool ensure_table(Connection& connection, const std::string& table, const std::string& columns) {
  if (table_answers(connection, table)) return false;
  try {
    connection.execute(fmt::format("CREATE TABLE {} ({}){}", table, columns, connection.dialect().table_options));
    return true;
  } catch (const Error& error) {
    if (!table_answers(connection, table)) fail("cannot create the table {}: {}", table, error.what());
    return false;
  }
}

}  // namespace etl::data
