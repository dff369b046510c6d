#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "rows/values.hpp"
#include "warehouse/cancellation.hpp"
#include "warehouse/odbc_handle.hpp"
#include "warehouse/table.hpp"

namespace etl::data {
namespace {

Type described_type(SQLSMALLINT code, SQLULEN size, int digits) {
  const auto length = static_cast<std::int64_t>(size);
  const int second_digits = std::clamp(digits, 0, kMicroDigits);
  switch (code) {
    case SQL_BIT:
      return {.kind = Kind::Boolean};
    case SQL_TINYINT:  // signed in some databases and not in others
    case SQL_SMALLINT:
      return {.kind = Kind::Integer, .bits = 16};
    case SQL_INTEGER:
      return {.kind = Kind::Integer, .bits = 32};
    case SQL_BIGINT:
      return {.kind = Kind::Integer};
    case SQL_DECIMAL:
    case SQL_NUMERIC:
      return digits < 0 || size == 0 ? decimal_type(0, kAnyScale) : decimal_type(static_cast<int>(size), digits);
    case SQL_REAL:
      return {.kind = Kind::Float, .bits = 32};
    case SQL_FLOAT:
    case SQL_DOUBLE:
      return {.kind = Kind::Float};
    case SQL_TYPE_DATE:
      return {.kind = Kind::Date};
    case SQL_TYPE_TIME:
      return {.kind = Kind::Time, .scale = second_digits};
    case SQL_TYPE_TIMESTAMP:
      return {.kind = Kind::Timestamp, .scale = second_digits};
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY:
      return {.kind = Kind::Binary};
    case SQL_CHAR:
    case SQL_WCHAR:
      return {.length = length, .padded = true};
    case SQL_VARCHAR:
    case SQL_WVARCHAR:
      return {.length = length};
    case SQL_LONGVARCHAR:
    case SQL_WLONGVARCHAR:
      return {};
    default:
      return {.kind = Kind::Other};
  }
}

std::string type_name(const OdbcHandle& statement, SQLSMALLINT column) {
  std::array<char, 128> name{};
  statement.check(
      SQLColAttribute(statement.get(), column, SQL_DESC_TYPE_NAME, name.data(), name.size(), nullptr, nullptr));
  return name.data();
}

Field describe_column(const OdbcHandle& statement, SQLSMALLINT column, const Dialect& dialect) {
  std::array<SQLCHAR, 1024> name{};
  SQLSMALLINT name_length = 0;
  SQLSMALLINT code = 0;
  SQLULEN size = 0;
  SQLSMALLINT digits = 0;
  SQLSMALLINT nullable = 0;
  statement.check(SQLDescribeCol(statement.get(), column, name.data(), name.size(), &name_length, &code, &size, &digits,
                                 &nullable));
  // The SQLite driver calls a decimal VARCHAR, but passes on the name that it was declared with.
  Type type =
      dialect.loose_types ? declared_type(type_name(statement, column), dialect) : described_type(code, size, digits);
  const bool has_time = type.kind == Kind::Time || type.kind == Kind::Timestamp;
  if (has_time && !dialect.loose_types && type_name(statement, column).ends_with("tz")) type.kind = Kind::Other;
  return {reinterpret_cast<const char*>(name.data()), type, nullable != SQL_NO_NULLS};
}

Schema describe_columns(const OdbcHandle& statement, const Dialect& dialect) {
  SQLSMALLINT count = 0;
  statement.check(SQLNumResultCols(statement.get(), &count));
  Schema columns;
  for (SQLSMALLINT column = 1; column <= count; ++column)
    columns.push_back(describe_column(statement, column, dialect));
  return columns;
}

class OdbcCursor final : public Cursor {
 public:
  OdbcCursor(const OdbcHandle& connection, const std::string& sql, const Dialect& dialect)
      : statement_(SQL_HANDLE_STMT, &connection) {
    const Interruptible scope([this] { interrupt(); });
    SQLSetStmtAttr(statement_.get(), SQL_ATTR_NOSCAN, odbc_number(SQL_NOSCAN_ON), 0);
    if (statement_.check(SQLExecDirect(statement_.get(), odbc_text(sql), SQL_NTS)) == SQL_NO_DATA) {
      statement_.pass_further_results();
      return;
    }
    columns_ = describe_columns(statement_, dialect);
    if (!columns_.empty()) return;
    SQLLEN changed = 0;
    statement_.check(SQLRowCount(statement_.get(), &changed));
    count_ = std::max<SQLLEN>(changed, 0);
    statement_.pass_further_results();
  }

  void describe_as(Schema columns) { columns_ = std::move(columns); }

 private:
  // The described size is no guide: drivers guess it for expressions. So a value is read until it ends.
  std::string_view read_value(SQLUSMALLINT column, bool binary) {
    const std::size_t terminator = binary ? 0 : 1;
    for (std::size_t used = 0;;) {
      const std::size_t room = buffer_.size() - used;
      SQLLEN left = 0;
      const SQLRETURN code = statement_.check(SQLGetData(statement_.get(), column, binary ? SQL_C_BINARY : SQL_C_CHAR,
                                                         buffer_.data() + used, static_cast<SQLLEN>(room), &left));
      if (code == SQL_NO_DATA) return {buffer_.data(), used};
      if (left == SQL_NULL_DATA) return {};
      if (left != SQL_NO_TOTAL && left + terminator <= room) return {buffer_.data(), used + left};
      used += room - terminator;
      buffer_.resize(used + (left == SQL_NO_TOTAL ? used : left) + 1);
    }
  }

  void read_single(SQLUSMALLINT column, TextRowsBuilder& row) {
    float single = 0;
    SQLLEN length = 0;
    statement_.check(SQLGetData(statement_.get(), column, SQL_C_FLOAT, &single, sizeof single, &length));
    length == SQL_NULL_DATA ? row.add({}) : add_single(row, single);
  }

  bool fetch(TextRowsBuilder& row) override {
    if (statement_.check(SQLFetch(statement_.get())) == SQL_NO_DATA) {
      statement_.pass_further_results();
      return false;
    }
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const Type& type = columns_[i].type;
      is_single(type) ? read_single(i + 1, row)
                      : add_driver_value(row, type, read_value(i + 1, type.kind == Kind::Binary));
    }
    return true;
  }

  void interrupt() override { SQLCancel(statement_.get()); }

  OdbcHandle statement_;
  std::string buffer_ = std::string(4096, '\0');
};

}  // namespace

void add_single(TextRowsBuilder& row, float single) {
  ValueBuffer digits;
  row.add(format_number({.kind = Kind::Float, .bits = 32}, std::bit_cast<std::int64_t>(double{single}), digits));
}

void add_driver_value(TextRowsBuilder& row, const Type& type, std::string_view value) {
  if (type.kind == Kind::Binary && !is_null(value)) {
    row.add(to_hex(value));
  } else if (type.kind == Kind::Boolean && value.size() == 1 && (value[0] == 0 || value[0] == 1)) {
    row.add(value[0] == 0 ? "0" : "1");  // MariaDB gives a BIT as its byte
  } else {
    row.add(type.padded ? without_trailing_spaces(value) : value);
  }
}

Schema describe_odbc_query(const OdbcHandle& connection, const std::string& sql, const Dialect& dialect) {
  const OdbcHandle statement(SQL_HANDLE_STMT, &connection);
  // psqlODBC leaks the description of a statement that is freed without being closed.
  const auto close = [](SQLHANDLE handle) { SQLFreeStmt(handle, SQL_CLOSE); };
  const std::unique_ptr<void, decltype(close)> closing(statement.get(), close);
  const Interruptible scope([&] { SQLCancel(statement.get()); });
  SQLSetStmtAttr(statement.get(), SQL_ATTR_NOSCAN, odbc_number(SQL_NOSCAN_ON), 0);
  statement.check(SQLPrepare(statement.get(), odbc_text(sql), SQL_NTS));
  return describe_columns(statement, dialect);
}

std::unique_ptr<Cursor> open_odbc_cursor(const OdbcHandle& connection, const std::string& sql, const Dialect& dialect) {
  return std::make_unique<OdbcCursor>(connection, sql, dialect);
}

std::unique_ptr<Cursor> open_psqlodbc_query(const OdbcHandle& connection, const std::string& sql,
                                            const Dialect& dialect) {
  const Schema columns = describe_odbc_query(connection, sql, dialect);
  const auto needs_cast = [](const Field& field) {
    const Kind kind = field.type.kind;
    return kind == Kind::Date || kind == Kind::Time || kind == Kind::Timestamp || kind == Kind::Other;
  };
  if (std::ranges::none_of(columns, needs_cast)) return open_odbc_cursor(connection, sql, dialect);
  std::vector<std::string> aliases;
  std::vector<std::string> values;
  for (const Field& field : columns) {
    aliases.push_back(fmt::format("c{}", aliases.size()));
    values.push_back(aliases.back() + (needs_cast(field) ? "::text" : ""));
  }
  auto cursor = std::make_unique<OdbcCursor>(
      connection, fmt::format("SELECT {} FROM ({}\n) etl_q ({})", join(values, ", "), sql, join(aliases, ", ")),
      dialect);
  cursor->describe_as(columns);
  return cursor;
}

}  // namespace etl::data
