#include "flow_tables/query_columns.hpp"

#include "base/text.hpp"
#include "warehouse/sql_tokens.hpp"

namespace etl::flow {
namespace {

// SQLite gives an expression no type, so its first values have to.
void infer_loose_types(Connection& connection, const std::string& sql, Schema& columns) {
  // Its ODBC driver calls such a column text.
  const Kind untyped = connection.open("SELECT 1 + 1 LIMIT 0")->columns()[0].type.kind;
  std::vector<std::string> names;
  std::vector<std::string> seen;
  std::vector<Field*> unknown;
  for (Field& column : columns) {
    names.push_back(fmt::format("c{}", names.size()));
    // Inside another query, it renames a repeated name so.
    if (const std::size_t colon = column.name.rfind(':'); colon != std::string::npos) {
      const std::string name = column.name.substr(0, colon);
      if (all_digits(column.name.substr(colon + 1)) && data::find_field(columns, name)) column.name = name;
    }
    if (column.type.kind != untyped) continue;
    unknown.push_back(&column);
    seen.push_back(fmt::format("MAX(NULLIF(typeof({}), 'null'))", names.back()));
  }
  if (unknown.empty()) return;
  const Row types =
      connection.rows(fmt::format("WITH etl_q({}) AS ({}\n) SELECT {} FROM (SELECT * FROM etl_q LIMIT 10000)",
                                  join(names, ", "), sql, join(seen, ", ")))[0];
  for (std::size_t i = 0; i < unknown.size(); ++i) {
    unknown[i]->type = types[i] == "integer" ? kInteger
                       : types[i] == "real"  ? kFloat
                       : types[i] == "blob"  ? kBinary
                                             : kText;
  }
}

}  // namespace

std::string single_statement(Connection& connection, std::string_view sql) {
  data::Script script(sql, data::syntax_of(connection));
  const auto statement = script.next();
  if (!statement || script.next()) fail("expected one SQL statement in {}", data::shown(sql));
  if (statement->controls_transaction()) fail("{} is not allowed: the flow is one transaction", statement->summary());
  return std::string(statement->text);
}

std::size_t count_marks(Connection& connection, const std::string& sql) {
  const data::Syntax syntax = data::syntax_of(connection);
  std::size_t marks = 0;
  for (std::size_t at = 0; at < sql.size();) {
    const data::Token token = data::token_at(sql, at, syntax);
    at += token.text.size();
    if (token.text == "?") ++marks;
  }
  return marks;
}

Schema describe_query(Connection& connection, const std::string& sql) {
  if (!can_be_nested(connection, sql, false)) return {};
  const std::string_view dialect = connection.dialect().name;
  const bool has_limit = dialect == "sqlite" || dialect == "postgresql" || dialect == "mariadb";
  Schema columns;
  const auto refusal = attempt_any(connection, [&] {
    const auto cursor =
        connection.open(fmt::format("SELECT * FROM ({}\n) etl_q {}", sql, has_limit ? "LIMIT 0" : "WHERE 1 = 0"));
    columns = cursor->columns();
    cursor->finish();
  });
  if (refusal) return {};
  if (connection.dialect().loose_types) infer_loose_types(connection, sql, columns);
  return columns;
}

void add_unique_field(Schema& fields, Field field) {
  const std::string name = field.name;
  for (int number = 1; data::find_field(fields, field.name); ++number) field.name = fmt::format("{}_{}", name, number);
  fields.push_back(std::move(field));
}

Schema result_fields(const Link& link, const Schema& columns, const Schema& before) {
  if (columns.empty()) fail("the SQL is not a query");
  Schema fields = before;
  for (const Field& column : columns) add_unique_field(fields, link.field_of(column));
  return {fields.begin() + std::ssize(before), fields.end()};
}

Chunk result_chunk(const data::TextRows& rows, std::size_t first, const Schema& fields, Faults& faults) {
  if (rows.width != first + fields.size())
    fail("the query gives {} columns, not {}", rows.width - first, fields.size());
  Chunk chunk{rows.size()};
  std::string scratch;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].type.kind != Kind::Timestamp || !fields[i].type.padded) {
      chunk.columns.push_back(parse_column(rows, first + i, fields[i], {}, faults));
      continue;
    }
    auto column = std::make_shared<Column>(fields[i].type, chunk.rows);
    for (std::size_t row = 0; row < chunk.rows; ++row) {
      try {
        column->set(row, result_cell(rows.at(row, first + i), fields[i].type, scratch));
      } catch (const RowError& error) {
        column->set_null(row);
        faults.add(row, error, fields[i].name);
      }
    }
    chunk.columns.push_back(std::move(column));
  }
  return chunk;
}

}  // namespace etl::flow
