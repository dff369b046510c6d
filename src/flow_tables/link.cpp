#include "flow_tables/link.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "flow/registry.hpp"
#include "host/step_context.hpp"
#include "warehouse/sql_tokens.hpp"

namespace etl::flow {
namespace {

std::string moment_literal(const Connection& connection, const std::string& quoted, std::string_view text, Kind kind) {
  const std::string_view dialect = connection.dialect().name;
  if (dialect == "sqlite" || dialect == "sqlserver") return quoted;
  return (kind == Kind::Time ? "TIME " : text.size() > 10 ? "TIMESTAMP " : "DATE ") + quoted;
}

}  // namespace

Speller exact_speller(const Field& from, const Field& column) {
  const Type type = from.type;
  if (!type.is_number() || !column.type.is_number() || column.type.kind == Kind::Float || type.kind == Kind::Integer) {
    return [type](const Cell& cell, std::string& scratch) { return cell_text(cell, type, scratch); };
  }
  return [type, whole = column.type.kind == Kind::Integer](const Cell& cell, std::string& scratch) {
    const bool real = type.kind == Kind::Float && std::isfinite(cell.real());
    std::string_view text = real ? convert_cell(cell, type, kDecimal, scratch).bytes : cell_text(cell, type, scratch);
    // A file's 1.000 may mean a thousand, but this one does not.
    if (whole && text.ends_with(".000")) text.remove_suffix(4);
    return text;
  };
}

data::Dataset Link::table(std::string table) const {
  return {data::Dataset::Sort::Table, databases().resolve(name), std::move(table)};
}

data::Dataset Link::query(std::string sql) const {
  return {data::Dataset::Sort::Query, databases().resolve(name), std::move(sql)};
}

Field Link::field_of(Field column) const {
  if (retype) retype(column);
  // Drivers' sizes are not to be trusted, and SQLite enforces none.
  Type& type = column.type;
  if (type.kind == Kind::Integer) type = type.is_unsigned && type.bits == 64 ? data::decimal_type(20, 0) : kInteger;
  if (type.kind == Kind::Text || type.kind == Kind::Other) type = kText;
  if (type.kind == Kind::Binary) type = kBinary;
  if (type.kind == Kind::Time || type.kind == Kind::Timestamp) type.scale = data::kMicroDigits;
  type.stored_as_number = false;
  column.nullable = true;
  return column;
}

std::string Link::render(Connection& connection, std::string_view sql, const std::vector<std::string>& literals) const {
  const data::Syntax syntax = data::syntax_of(connection);
  // A front end has put in its own variables.
  const bool has_parameters = context->scope.dialect.empty() && sql.find("${") != std::string_view::npos;
  std::string text = has_parameters ? data::render_sql(sql, syntax, context->scope.parameters) : std::string(sql);
  if (literals.empty()) return text;
  std::string out;
  std::size_t used = 0;
  for (std::size_t at = 0; at < text.size();) {
    const data::Token token = data::token_at(text, at, syntax);
    at += token.text.size();
    if (token.text == "?" && used++ < literals.size()) {
      out.append(" ").append(literals[used - 1]).append(" ");
    } else {
      out += token.text;
    }
  }
  if (used != literals.size()) fail("the SQL has {} ? for {}", used, counted(std::ssize(literals), "value"));
  return out;
}

void Link::expect_commits() const {
  const Connection& connection = reading();
  const std::string_view dialect = connection.dialect().name;
  if (&connection != context->session.step.connection && dialect != "sqlite" && dialect != "postgresql")
    context->session.act_irrevocably();
}

void Link::note_statement(const std::string& sql) const {
  std::vector<data::Dataset>& known = context->session.trail.statements;
  if (std::ranges::find(known, query(sql)) == known.end()) known.push_back(query(sql));
}

Link read_link(const ObjectReader& options, Context& context) { return {&context, options.text("connection")}; }

std::string sql_literal(Connection& connection, const Value& value, const Type& type) {
  if (!value) return "NULL";
  const bool postgres = connection.dialect().name == "postgresql";
  if (type.kind == Kind::Boolean && (*value == "1" || *value == "0")) {
    const bool has_words = postgres || connection.dialect().name == "standard";
    return !has_words ? *value : *value == "1" ? "TRUE" : "FALSE";
  }
  if (type.is_number() && data::split_decimal(*value)) return value->starts_with('-') ? "(" + *value + ")" : *value;
  std::string quoted;
  try {
    quoted = connection.literal(*value);
  } catch (const Error& error) {
    throw RowError(error.what());
  }
  if (type.kind == Kind::Binary)
    return postgres ? "decode(" + quoted + ", 'hex')" : "X" + quoted.substr(quoted.find('\''));
  const bool moment = type.kind == Kind::Date || type.kind == Kind::Time || type.kind == Kind::Timestamp;
  return moment ? moment_literal(connection, quoted, *value, type.kind) : quoted;
}

std::string comparable(std::string_view text, const Type& type) {
  if (type.kind >= Kind::Text) return std::string(type.padded ? data::without_trailing_spaces(text) : text);
  std::int64_t number = 0;
  const auto digits = type.is_number() ? data::split_decimal(text) : std::nullopt;
  if (digits && type.kind != Kind::Float) {
    std::string plain = digits->negative ? "-" : "";
    plain += digits->whole.empty() ? "0" : digits->whole;
    return digits->fraction.empty() ? plain : plain.append(".").append(digits->fraction);
  }
  const data::Problem problem =
      type.holds_bytes() ? data::Problem::Malformed : data::number_parser(type.kind)(text, type, {}, number);
  if (problem == data::Problem::Malformed) throw RowError(data::explain(problem, text, type, {}), "format");
  data::ValueBuffer buffer;
  return std::string(problem == data::Problem::None ? data::format_number(type, number, buffer) : text);
}

bool same_value(const Value& left, const Value& right, const Type& type) {
  if (!left || !right || left == right) return left == right;
  try {
    return comparable(*left, type) == comparable(*right, type);
  } catch (const RowError&) {
    return false;
  }
}

std::string identity_of(const Row& row) {
  std::string identity;
  for (const Value& value : row) {
    const std::int32_t size = value ? static_cast<std::int32_t>(value->size()) : -1;
    identity.append(reinterpret_cast<const char*>(&size), sizeof size).append(view_of(value));
  }
  return identity;
}

Cell result_cell(std::string_view text, const Type& type, std::string& scratch) {
  // A timestamp is "padded" if it is the session's own time followed by its offset, as PostgreSQL gives one with a
  // zone.
  constexpr std::size_t kSecondsEnd = 19;
  if (type.kind == Kind::Timestamp && type.padded) text = text.substr(0, text.find_first_of("+-", kSecondsEnd));
  return parse_cell(text, type, scratch);
}

std::optional<std::string> attempt_any(Connection& connection, const std::function<void()>& work) {
  return data::attempt(connection, [&] {
    try {
      work();
    } catch (const data::UnknownNameError& error) {
      throw data::RefusedError(error.what());
    }
  });
}

std::size_t Operands::add(const Binding& binding, const Link& link, const std::string& expression,
                          const Field* column) {
  values_.push_back(binding.bind(Expression(expression)));
  columns_.push_back(column != nullptr ? *column : values_.back().field());
  spellers_.push_back(link.speller(values_.back().field(), columns_.back()));
  return values_.size() - 1;
}

Schema Operands::written() const {
  Schema fields = columns_;
  for (std::size_t i = 0; i < fields.size(); ++i) fields[i].origin = values_[i].field().origin;
  return fields;
}

std::vector<Row> Operands::rows(const Chunk& chunk, Faults& faults) const {
  std::vector<Row> rows(chunk.rows, Row(size()));
  std::string scratch;
  for (std::size_t i = 0; i < size(); ++i) {
    const ColumnPtr column = values_[i].evaluate(chunk, faults);
    for (std::size_t row = 0; row < chunk.rows; ++row) {
      if (column->is_null(row)) continue;
      const std::string_view text = spellers_[i](column->cell(row), scratch);
      if (!data::is_null(text) && (!text.empty() || columns_[i].type.kind >= Kind::Text)) rows[row][i].emplace(text);
    }
  }
  return rows;
}

std::vector<std::string> Operands::literals(Connection& connection, const Row& row) const {
  std::vector<std::string> literals;
  literals.reserve(size());
  for (std::size_t i = 0; i < size(); ++i) literals.push_back(sql_literal(connection, row[i], columns_[i].type));
  return literals;
}

std::vector<ColumnValue> read_column_values(const ObjectReader& options, std::string_view key) {
  std::vector<ColumnValue> columns;
  for (const Assignment& each : read_assignments(options, key)) {
    const std::string& text = each.value.text();
    columns.push_back({each.name.empty() ? parse_field(text).name : each.name, text});
  }
  return columns;
}

}  // namespace etl::flow
