#include "loading/keyed_sql.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace etl::data {

KeyedSql::KeyedSql(Connection& connection, std::string table, std::string source, const Schema& keys)
    : connection_(connection), table_(std::move(table)), source_(std::move(source)), keys_(keys) {
  std::vector<std::string> equalities;
  for (const auto& [column, value] : from_source(keys))
    equalities.push_back(fmt::format("{}.{} = {}", table_, column, value));
  match_ = join(equalities, " AND ");
}

Assignments KeyedSql::from(const std::string& owner, const Schema& columns) const {
  Assignments assignments;
  for (const Field& field : columns)
    assignments.emplace_back(connection_.quote(field.name), owner + "." + connection_.quote(field.name));
  return assignments;
}

std::int64_t KeyedSql::run(std::string_view pattern, const std::string& set, const Where& where) const {
  return connection_.execute(fmt::format(fmt::runtime(pattern), fmt::arg("table", table_), fmt::arg("source", source_),
                                         fmt::arg("match", match_), fmt::arg("own", where.own),
                                         fmt::arg("when", where.when), fmt::arg("set", set),
                                         fmt::arg("keys", connection_.name_list(keys_)),
                                         fmt::arg("table_keys", connection_.name_list(keys_, table_ + "."))));
}

std::string KeyedSql::set_list(const Assignments& assignments) const {
  const std::string owner = connection_.dialect().qualifies_assignments ? table_ + "." : "";
  std::vector<std::string> set;
  for (const auto& [column, value] : assignments) set.push_back(fmt::format("{}{} = {}", owner, column, value));
  return join(set, ", ");
}

std::int64_t KeyedSql::update(const Assignments& assignments, const Where& where) const {
  return assignments.empty() ? 0 : run(connection_.dialect().update_from, set_list(assignments), where);
}

std::int64_t KeyedSql::upsert(const Schema& columns, const std::string& when) const {
  const Dialect& dialect = connection_.dialect();
  Assignments changes = from_source(without_fields(columns, keys_));
  for (auto& [column, value] : changes) value = fmt::format(fmt::runtime(dialect.upsert_value), column);
  std::int64_t updated = 0;
  for (const std::string_view statement : split(dialect.upsert, ';')) {
    updated = connection_.count(fmt::format(
        fmt::runtime(statement), fmt::arg("table", table_), fmt::arg("source", source_), fmt::arg("when", when),
        fmt::arg("columns", connection_.name_list(columns)),
        fmt::arg("values", connection_.name_list(columns, "etl_s.")), fmt::arg("keys", connection_.name_list(keys_)),
        fmt::arg("key", connection_.quote(keys_[0].name)), fmt::arg("set", set_list(changes))));
  }
  return updated;
}

std::int64_t KeyedSql::remove(const Where& where) const { return run(connection_.dialect().delete_using, "", where); }

// A join, since SQLite would scan a table with no index once for each row of a NOT EXISTS.
std::int64_t KeyedSql::insert_missing(const Assignments& assignments, const Where& where,
                                      std::string_view order) const {
  return insert_select(
      connection_, table_, assignments,
      fmt::format("FROM {0} etl_s LEFT JOIN {1} ON {2} AND {3} WHERE {1}.{4} IS NULL AND {5}{6}", source_, table_,
                  match_, where.own, connection_.quote(keys_[0].name), where.when, order));
}

std::int64_t KeyedSql::copy_to(const std::string& other, const Assignments& assignments, const Where& where) const {
  return insert_select(
      connection_, other, assignments,
      fmt::format("FROM {} etl_s JOIN {} ON {} WHERE {} AND {}", source_, table_, match_, where.own, where.when));
}

std::string KeyedSql::differs(const Schema& columns) const {
  const Dialect& dialect = connection_.dialect();
  std::vector<std::string> tests;
  for (const Field& field : columns) {
    const Kind kind = field.type.kind;
    std::string_view pattern = kind == Kind::Other ? dialect.other_differs : "";
    if (pattern.empty() && (kind == Kind::Text || kind == Kind::Other)) pattern = dialect.text_differs;
    const std::string column = connection_.quote(field.name);
    tests.push_back(fmt::format(fmt::runtime(pattern.empty() ? dialect.differs : pattern), table_ + "." + column,
                                "etl_s." + column));
  }
  // Paired off, as a chain of a thousand would pass SQLite's limit on depth.
  for (std::size_t i = 0; i + 1 < tests.size(); i += 2) tests.push_back("(" + tests[i] + " OR " + tests[i + 1] + ")");
  return tests.empty() ? "1 = 0" : "(" + tests.back() + ")";
}

std::string KeyedSql::absent() const {
  return fmt::format("NOT EXISTS (SELECT 1 FROM {} etl_s WHERE {})", source_, match_);
}

std::int64_t insert_select(Connection& connection, const std::string& table, const Assignments& assignments,
                           const std::string& rest) {
  std::vector<std::string> columns;
  std::vector<std::string> values;
  for (const auto& [column, value] : assignments) {
    columns.push_back(column);
    values.push_back(value);
  }
  return connection.execute(
      fmt::format("INSERT INTO {} ({}) SELECT {} {}", table, join(columns, ", "), join(values, ", "), rest));
}

}  // namespace etl::data
