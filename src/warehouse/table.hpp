#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "warehouse/connection.hpp"

namespace etl::data {

// The SQL for `name`, `schema.name` or `"Mixed Case"`, always quoted. Unquoted parts follow the database's letter case.
std::string table_sql(const Connection& connection, std::string_view name);
// The same for one name, in which a dot is nothing special.
std::string column_sql(const Connection& connection, std::string_view name);

struct Table {
  std::string name;  // the same however the user spelt it
  std::string sql;
  Schema columns;  // without those that the database computes
  bool transactional = true;
  bool may_truncate = false;
  Schema without_default;  // the columns known to be NULL if they are given nothing

  // Throws with the nearest name if there is no such column.
  std::size_t position(std::string_view column) const;
  const Field& column(std::string_view column) const { return columns[position(column)]; }
};

Table describe_table(Connection& connection, std::string_view name);

struct IndexDefinition {
  std::string drop;
  std::string create;
};
// The indexes that can be dropped and made again inside a transaction with nothing lost.
std::vector<IndexDefinition> rebuildable_indexes(Connection& connection, std::string_view name);

// Whether the database's own upsert by these columns does just what an UPDATE and an INSERT would.
bool upserts_natively(Connection& connection, std::string_view name, const Schema& keys);

// Outside a transaction: whether the table is there for this account.
bool table_answers(Connection& connection, const std::string& table);
// Outside a transaction: creates the table unless it exists, even if another process does so at the same moment.
// Returns whether this call made it.
bool ensure_table(Connection& connection, const std::string& table, const std::string& columns);

// The type that a declaration such as "numeric(12,2)" stands for.
Type declared_type(std::string_view declaration, const Dialect& dialect);
std::string declare_type(const Type& type, const Dialect& dialect);

}  // namespace etl::data
