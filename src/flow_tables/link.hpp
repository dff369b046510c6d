#pragma once

// What all operators on databases share: their way to a connection, and how values become text and SQL.

#include <functional>
#include <string>

#include "base/object_reader.hpp"
#include "expression/conversion.hpp"
#include "flow/operator.hpp"
#include "warehouse/table.hpp"

namespace etl::flow {

using data::Connection;
using data::Row;
using data::Value;

// Gives a value that is not NULL in standard text, or a view with no address for NULL. It may point into `scratch`.
using Speller = std::function<std::string_view(const Cell& cell, std::string& scratch)>;
using SpellerMaker = std::function<Speller(const Field& from, const Field& column)>;
// Changes no value, so that what the column cannot hold is rejected.
Speller exact_speller(const Field& from, const Field& column);

// A connection by name, with the habits of the front end that uses it.
struct Link {
  Context* context = nullptr;
  std::string name;
  SpellerMaker speller = exact_speller;
  // May change the fields that come from the database.
  std::function<void(Field& field)> retype;

  Databases& databases() const { return context->session.databases; }
  Connection& reading(const void* user = nullptr) const { return databases().reading(name, user); }
  Connection& writing() const { return databases().writing(name); }
  data::Dataset table(std::string table) const;
  data::Dataset query(std::string sql) const;
  // A column as a field of the flow.
  Field field_of(Field column) const;
  // The SQL with its parameters, and with a value for each ?.
  std::string render(Connection& connection, std::string_view sql, const std::vector<std::string>& literals) const;
  // To be called before SQL that may commit by itself. On the job step's own connection the ledger shows that it did.
  void expect_commits() const;
  // Notes, for lineage, SQL that is run for its effect.
  void note_statement(const std::string& sql) const;
};

// By the option "connection".
Link read_link(const ObjectReader& options, Context& context);

// Throws a RowError for text that SQL cannot hold.
std::string sql_literal(Connection& connection, const Value& value, const Type& type);
// The one spelling of all that is equal in a column of this type. What it cannot hold stays as it is; what is not of
// its kind at all is a RowError.
std::string comparable(std::string_view text, const Type& type);
bool same_value(const Value& left, const Value& right, const Type& type);
// Tells rows apart.
std::string identity_of(const Row& row);
// A value from the database. Throws a RowError.
Cell result_cell(std::string_view text, const Type& type, std::string& scratch);
inline std::string_view view_of(const Value& value) { return value ? std::string_view(*value) : std::string_view(); }

// Like data::attempt, but a statement that is itself at fault is also undone alone.
std::optional<std::string> attempt_any(Connection& connection, const std::function<void()>& work);

// Expressions on the input whose values go to the database.
class Operands {
 public:
  // With no column, the value keeps its own type. Returns its position.
  std::size_t add(const Binding& binding, const Link& link, const std::string& expression,
                  const Field* column = nullptr);

  std::size_t size() const { return columns_.size(); }
  const Schema& columns() const { return columns_; }
  // The columns, with the origins of their values.
  Schema written() const;
  std::vector<Row> rows(const Chunk& chunk, Faults& faults) const;
  std::vector<std::string> literals(Connection& connection, const Row& row) const;

 private:
  Schema columns_;
  std::vector<BoundExpression> values_;
  std::vector<Speller> spellers_;
};

// A column and the expression that gives its value.
struct ColumnValue {
  std::string column;
  std::string value;
};
// A list of "column" or "column = expression".
std::vector<ColumnValue> read_column_values(const ObjectReader& options, std::string_view key);

}  // namespace etl::flow
