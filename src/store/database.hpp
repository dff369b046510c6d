#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/date.hpp"
#include "base/files.hpp"
#include "base/json_fwd.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace etl {

// Not an Error: the master cannot answer it and go on, because its memory no longer matches the store.
class StoreError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Blob {
  std::string_view bytes;
};

class Database;

// A running statement. Columns count from 0; dates are stored as YYYY-MM-DD.
class Query {
 public:
  Query(const Query&) = delete;
  Query& operator=(const Query&) = delete;
  ~Query();

  bool next();
  bool is_null(int column) const;
  std::int64_t integer(int column) const;
  int small_integer(int column) const { return static_cast<int>(integer(column)); }
  std::string text(int column) const;
  std::optional<Date> date(int column) const;
  // The row as an object, by column name.
  Json object() const;

 private:
  friend class Database;

  template <typename... Values>
  Query(const Database& database, std::string_view sql, const Values&... values) : Query(database, sql) {
    (bind(values), ...);
  }
  Query(const Database& database, std::string_view sql);

  void bind(std::int64_t value);
  void bind(std::string_view value);
  void bind(Blob value);
  void bind(Date value) { bind(value.iso()); }
  void bind(std::nullopt_t);
  template <typename Value>
  void bind(const std::optional<Value>& value) {
    value ? bind(*value) : bind(std::nullopt);
  }

  const Database& database_;
  sqlite3_stmt* statement_ = nullptr;
  int bound_ = 0;
};

// One SQLite connection, with its statements prepared once.
class Database {
 public:
  enum class Access { Read, Write };

  Database(const fs::path& file, Access access);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  template <typename... Values>
  Query query(std::string_view sql, const Values&... values) const {
    return Query(*this, sql, values...);
  }
  // The first column of the first row; 0 without one.
  template <typename... Values>
  std::int64_t number(std::string_view sql, const Values&... values) const {
    Query rows(*this, sql, values...);
    return rows.next() ? rows.integer(0) : 0;
  }
  // Joins the open transaction or begins one. Returns the id of the row inserted last.
  template <typename... Values>
  std::int64_t write(std::string_view sql, const Values&... values) {
    begin();
    Query(*this, sql, values...).next();
    return last_id();
  }
  void execute(const std::string& script);
  void begin();
  // Does nothing if nothing was written.
  void commit();

 private:
  friend class Query;

  [[noreturn]] void raise() const;
  std::int64_t last_id() const;

  fs::path file_;
  sqlite3* handle_ = nullptr;
  mutable std::unordered_multimap<std::string_view, sqlite3_stmt*> idle_;  // keyed by the statement's own text
};

}  // namespace etl
