#pragma once

#include <sqlite3.h>

#include <span>

#include "rows/values.hpp"

namespace etl::data {

// A value as SQLite stores it.
struct SqliteValue {
  int storage = 0;  // as SQLITE_TEXT, or 0 for NULL
  int size = 0;
  union {
    std::int64_t whole = 0;
    double real;
    const char* bytes;
  };

  void give(sqlite3_context* result) const {
    if (storage == SQLITE_TEXT) return sqlite3_result_text(result, bytes, size, SQLITE_STATIC);
    if (storage == SQLITE_INTEGER) return sqlite3_result_int64(result, whole);
    if (storage == SQLITE_FLOAT) return sqlite3_result_double(result, real);
    if (storage == SQLITE_BLOB) sqlite3_result_blob(result, bytes, size, SQLITE_STATIC);
  }
};

// Turns columns into rows of such values, a few at a time, so that SQLite finds them ready and in the cache.
class SqliteValues {
 public:
  explicit SqliteValues(Schema fields);

  std::size_t width() const { return fields_.size(); }
  // Some of the rows from `first` up to `end`, one after another. They hold until the next call.
  std::span<const SqliteValue> spell(const Batch& batch, std::size_t first, std::size_t end);

 private:
  Schema fields_;
  std::size_t most_rows_;
  std::vector<SqliteValue> values_;
  std::vector<ValueBuffer> texts_;  // of dates and times
};

}  // namespace etl::data
