#pragma once

#include <sql.h>
#include <sqlext.h>

#include <string>

#include "warehouse/connection.hpp"

namespace etl::data {

// Owns an ODBC environment, connection or statement.
class OdbcHandle {
 public:
  OdbcHandle(SQLSMALLINT type, const OdbcHandle* parent);
  OdbcHandle(const OdbcHandle&) = delete;
  OdbcHandle& operator=(const OdbcHandle&) = delete;
  ~OdbcHandle() { SQLFreeHandle(type_, handle_); }

  SQLHANDLE get() const { return handle_; }
  // Throws the driver's message unless the call succeeded or found no data.
  SQLRETURN check(SQLRETURN code) const {
    if (!SQL_SUCCEEDED(code) && code != SQL_NO_DATA) throw_diagnostics();
    return code;
  }
  // After a success with remarks: throws if one of them is an error, or says that a value was cut.
  void check_remarks() const;
  // Of a statement. A procedure, or an array of parameters, may fail after its first result.
  void pass_further_results() const;

 private:
  [[noreturn]] void throw_diagnostics(SQLSMALLINT record = 1) const;

  SQLSMALLINT type_;
  SQLHANDLE handle_ = nullptr;
};

// ODBC takes text as unsigned, changeable bytes, and small numbers in pointers.
inline SQLCHAR* odbc_text(const std::string& text) {
  return reinterpret_cast<SQLCHAR*>(const_cast<char*>(text.c_str()));
}
inline SQLPOINTER odbc_number(std::uintptr_t number) { return std::bit_cast<SQLPOINTER>(number); }

// As text, drivers give a single six digits, and it needs up to nine. So it is fetched as a number.
inline bool is_single(const Type& type) { return type.kind == Kind::Float && type.bits == 32; }
void add_single(TextRowsBuilder& row, float single);
// Any other value, from the text or the bytes that a driver gives.
void add_driver_value(TextRowsBuilder& row, const Type& type, std::string_view value);

// Without running it.
Schema describe_odbc_query(const OdbcHandle& connection, const std::string& sql, const Dialect& dialect);
std::unique_ptr<Cursor> open_odbc_cursor(const OdbcHandle& connection, const std::string& sql, const Dialect& dialect);
// This driver takes dates and times apart, and loses offsets, BC and `infinity`. So the server is asked for their text.
// The query must be fit to stand in a FROM clause.
std::unique_ptr<Cursor> open_psqlodbc_query(const OdbcHandle& connection, const std::string& sql,
                                            const Dialect& dialect);
std::unique_ptr<TableWriter> make_odbc_writer(const OdbcHandle& handle, const Connection& connection,
                                              const WriteTarget& target, bool arrays);

}  // namespace etl::data
