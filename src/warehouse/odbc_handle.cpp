#include "warehouse/odbc_handle.hpp"

#include <sqlite3.h>

#include <array>

#include "rows/values.hpp"

namespace etl::data {

OdbcHandle::OdbcHandle(SQLSMALLINT type, const OdbcHandle* parent) : type_(type) {
  const SQLRETURN code = SQLAllocHandle(type, parent != nullptr ? parent->get() : nullptr, &handle_);
  if (parent != nullptr) {
    parent->check(code);
  } else {
    check(SQLSetEnvAttr(handle_, SQL_ATTR_ODBC_VERSION, odbc_number(SQL_OV_ODBC3), 0));
  }
}

void OdbcHandle::check_remarks() const {
  std::array<char, 6> text{};
  for (SQLSMALLINT record = 1;
       SQL_SUCCEEDED(SQLGetDiagField(type_, handle_, record, SQL_DIAG_SQLSTATE, text.data(), text.size(), nullptr));
       ++record) {
    const std::string_view state = text.data();
    const bool harmless = state.starts_with("00") || state.starts_with("01");
    if (!harmless || state == "01004" || state == "01S07" || state == "01S01") throw_diagnostics(record);
  }
}

void OdbcHandle::pass_further_results() const {
  while (check(SQLMoreResults(handle_)) != SQL_NO_DATA) continue;
}

void OdbcHandle::throw_diagnostics(SQLSMALLINT record) const {
  constexpr SQLINTEGER kMariadbDiskFull = 1021;
  constexpr SQLINTEGER kMariadbTableFull = 1114;
  constexpr SQLINTEGER kMariadbTruncated = 1265;
  constexpr SQLINTEGER kMariadbBadText = 1366;
  constexpr SQLINTEGER kMariadbNoPartition = 1526;
  std::array<SQLCHAR, 6> state{};
  std::array<SQLCHAR, 2048> text{};
  SQLINTEGER native = 0;
  SQLSMALLINT length = 0;
  if (!SQL_SUCCEEDED(SQLGetDiagRec(type_, handle_, record, state.data(), &native, text.data(), text.size(), &length))) {
    fail("the ODBC driver failed and gave no reason");
  }
  std::string_view message = reinterpret_cast<const char*>(text.data());
  // Two drivers report refused data under a general state.
  const bool refused =
      (message.starts_with("[SQLite]") && (native == SQLITE_CONSTRAINT || native == SQLITE_MISMATCH)) ||
      (message.starts_with("[ma-") &&
       (native == kMariadbTruncated || native == kMariadbBadText || native == kMariadbNoPartition));
  const bool full = (message.starts_with("[SQLite]") && native == SQLITE_FULL) ||
                    (message.starts_with("[ma-") && (native == kMariadbDiskFull || native == kMariadbTableFull));
  while (message.starts_with('[') && message.find(']') != std::string_view::npos) {
    message.remove_prefix(message.find(']') + 1);
  }
  const std::string line = one_line(message.substr(0, message.find(";\nError while")));
  throw_sql_error(refused ? "23000" : full ? kDiskFull : reinterpret_cast<const char*>(state.data()), line);
}

}  // namespace etl::data
