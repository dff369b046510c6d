#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "home/connection_settings.hpp"
#include "rows/batch.hpp"
#include "rows/text_rows.hpp"
#include "warehouse/dialect.hpp"

namespace etl::data {

// The database refused the data itself, as for a constraint, and would take other rows.
class RefusedError : public Error {
 public:
  using Error::Error;
};

// A name in the statement is unknown, or not for this account.
class UnknownNameError : public Error {
 public:
  using Error::Error;
};

inline constexpr std::string_view kDiskFull = "53100";

// Throws the class of Error that the SQLSTATE calls for.
[[noreturn]] void throw_sql_error(std::string_view state, const std::string& message);

// The result of a statement. Values come as exact text: booleans as 0 and 1, bytes in hexadecimal, CHAR unpadded.
class Cursor {
 public:
  virtual ~Cursor() = default;

  // Empty for a statement that gives no rows.
  const Schema& columns() const { return columns_; }
  // False at the end.
  bool next(TextRows& rows);
  // Reads to the end, and returns how many rows the statement gave or changed.
  std::int64_t finish();

 protected:
  // Adds one row's fields; false at the end.
  virtual bool fetch(TextRowsBuilder& row) = 0;
  // What makes a wait in `fetch` end early.
  virtual void interrupt() = 0;

  Schema columns_;
  std::int64_t count_ = 0;

 private:
  TextRowsBuilder builder_;
  bool ended_ = false;
};

// Adds rows to one table. Until it is flushed, its connection can do nothing else, and an error may not have shown.
class TableWriter {
 public:
  virtual ~TableWriter() = default;

  // Writes the batch's first columns, as many as the writer has fields.
  virtual void write(const Batch& batch, std::size_t first, std::size_t count) = 0;
  virtual void flush() {}
};

struct WriteTarget {
  std::string table;  // as SQL
  Schema fields;
  bool truncated = false;  // in this transaction, and since its last savepoint
};

using Value = std::optional<std::string>;
using Row = std::vector<Value>;

// A session with a database. Outside begin and commit, each statement commits itself.
class Connection {
 public:
  Connection() = default;
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  virtual ~Connection() = default;

  const Dialect& dialect() const { return *dialect_; }

  // Runs one statement. The connection serves nothing else until the cursor is gone.
  virtual std::unique_ptr<Cursor> open(const std::string& sql) = 0;
  // The same for a query whose rows may not fit in memory.
  virtual std::unique_ptr<Cursor> stream(const std::string& sql) { return open(sql); }
  // The fastest way in that shares the transaction.
  virtual std::unique_ptr<TableWriter> writer(const WriteTarget& target) = 0;

  virtual void begin() = 0;
  // For a transaction that is not meant to write.
  virtual void begin_reading() { begin(); }
  virtual void commit() = 0;
  virtual void rollback() = 0;

  std::int64_t execute(const std::string& sql) { return open(sql)->finish(); }
  std::vector<Row> rows(const std::string& sql);
  // The first field of the first row.
  Value value(const std::string& sql);
  std::int64_t count(const std::string& sql);
  bool has_rows(const std::string& table);

  // Makes `text` a literal that stays text, whatever it holds.
  std::string literal(std::string_view text);
  std::string quote(std::string_view name) const;
  // The quoted names of the fields, each after the prefix, between commas.
  std::string name_list(const Schema& fields, std::string_view prefix = {}) const;
  bool backslash_escapes();
  // To be called after a user's statement, which may have changed the session's settings.
  void forget_settings() { backslash_escapes_.reset(); }

  // Hears the server's notices and warnings.
  std::function<void(std::string_view)> on_notice;

 protected:
  void start_session(const Dialect& dialect, const ConnectionSettings& settings);

 private:
  const Dialect* dialect_ = &find_dialect("standard");
  std::optional<bool> backslash_escapes_;
};

// Runs `work`. If the database refuses its data, undoes just that and returns the reason.
std::optional<std::string> attempt(Connection& connection, const std::function<void()>& work);

// Connects by the fastest path that the settings allow.
std::unique_ptr<Connection> connect(const ConnectionSettings& settings);

}  // namespace etl::data
