// SQLite is opened through ODBC, and then used through the driver's own handle, so that there is one connection and
// one transaction. The driver cannot be interrupted, reads doubles with 15 digits, and inserts at an eighth the speed.

#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "rows/values.hpp"
#include "warehouse/cancellation.hpp"
#include "warehouse/odbc_connection.hpp"
#include "warehouse/sqlite_native.hpp"
#include "warehouse/table.hpp"

namespace etl::data {
namespace {

class SqliteCursor final : public Cursor {
 public:
  SqliteCursor(sqlite3* database, const std::string& sql, const Dialect& dialect)
      : database_(database), statement_(prepare_sqlite(database, sql)) {
    const Interruptible scope([this] { interrupt(); });
    const std::int64_t changes_before = sqlite3_total_changes64(database);
    has_row_ = step();
    for (int i = 0; i < sqlite3_column_count(statement_.get()); ++i) {
      const char* declared = sqlite3_column_decltype(statement_.get(), i);
      columns_.push_back({sqlite3_column_name(statement_.get(), i),
                          declared != nullptr ? declared_type(declared, dialect) : Type{.kind = Kind::Other}});
    }
    // After other statements, the count of changes is still that of the last INSERT, UPDATE or DELETE.
    if (columns_.empty() && sqlite3_total_changes64(database) != changes_before) count_ = sqlite3_changes64(database);
  }

 private:
  bool step() {
    const int code = sqlite3_step(statement_.get());
    if (code != SQLITE_ROW && code != SQLITE_DONE) throw_sqlite_error(database_);
    return code == SQLITE_ROW;
  }

  // A decimal was stored as a binary number, which keeps 15 digits and no trailing zeros.
  std::string_view number_text(int column, bool whole, const Type& type) {
    const bool decimal = type.kind == Kind::Decimal || type.kind == Kind::WideDecimal;
    std::string_view text;
    if (whole) {
      text = format_number({.kind = Kind::Integer}, sqlite3_column_int64(statement_.get(), column), buffer_);
    } else {
      double real = sqlite3_column_double(statement_.get(), column);
      if (decimal) {
        const char* end = std::to_chars(buffer_.begin(), buffer_.end(), real, std::chars_format::scientific, 14).ptr;
        std::from_chars(buffer_.data(), end, real);
      }
      text = {buffer_.data(), std::to_chars(buffer_.begin(), buffer_.end(), real, std::chars_format::fixed).ptr};
      if (!decimal || text.size() == buffer_.size()) text = format_double(real, buffer_);
    }
    if (decimal && type.scale > 0)
      parse_bytes(text, {.kind = Kind::WideDecimal, .scale = type.scale}, standard_, padded_);
    return text;
  }

  bool fetch(TextRowsBuilder& row) override {
    if (!has_row_) return false;
    sqlite3_stmt* const statement = statement_.get();
    for (int i = 0; i < std::ssize(columns_); ++i) {
      const int stored = sqlite3_column_type(statement, i);
      if (stored == SQLITE_NULL) {
        row.add({});
      } else if (stored == SQLITE_INTEGER || stored == SQLITE_FLOAT) {
        row.add(number_text(i, stored == SQLITE_INTEGER, columns_[i].type));
      } else {
        const auto* start = static_cast<const char*>(stored == SQLITE_BLOB ? sqlite3_column_blob(statement, i)
                                                                           : sqlite3_column_text(statement, i));
        const std::string_view bytes(start != nullptr ? start : "", sqlite3_column_bytes(statement, i));
        stored == SQLITE_BLOB ? row.add(to_hex(bytes)) : row.add(bytes);
      }
    }
    has_row_ = step();
    return true;
  }

  void interrupt() override { sqlite3_interrupt(database_); }

  sqlite3* database_;
  SqliteStatement statement_;
  bool has_row_ = false;
  ValueBuffer buffer_{};
  std::string padded_;
  Notation standard_;
};

class SqliteConnection final : public OdbcConnection {
 public:
  using OdbcConnection::OdbcConnection;

  void adopt(sqlite3* database, Millis patience) {
    database_ = database;
    patience_ = patience;
    sqlite3_busy_handler(database, wait_for_lock, this);
    // Otherwise a misspelt "column" is taken for text.
    sqlite3_db_config(database, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
  }

  std::unique_ptr<Cursor> open(const std::string& sql) override {
    return std::make_unique<SqliteCursor>(database_, sql, dialect());
  }
  std::unique_ptr<TableWriter> writer(const WriteTarget& target) override {
    return make_sqlite_writer(database_, *this, target);
  }
  // Taking the write lock first means that two steps wait for each other instead of deadlocking.
  void begin() override { execute("BEGIN IMMEDIATE"); }
  void begin_reading() override { execute("BEGIN"); }
  void commit() override { execute("COMMIT"); }
  void rollback() override {
    if (sqlite3_get_autocommit(database_) == 0) execute("ROLLBACK");
  }

 private:
  static int wait_for_lock(void* context, int tries) {
    auto& self = *static_cast<SqliteConnection*>(context);
    if (tries == 0) self.waiting_since_ = steady_clock();
    if (tries == 100 && self.on_notice) self.on_notice("waiting for another program's lock on the database");
    if (is_cancelled() || steady_clock() - self.waiting_since_ >= self.patience_) return 0;
    sqlite3_sleep(std::min(tries + 1, 20));
    return 1;
  }

  sqlite3* database_ = nullptr;
  Millis patience_ = 0;
  Millis waiting_since_ = 0;
};

thread_local sqlite3* last_opened = nullptr;

int note_handle(sqlite3* database, char** /*error*/, const sqlite3_api_routines* /*api*/) {
  last_opened = database;
  return SQLITE_OK;
}

}  // namespace

void throw_sqlite_error(sqlite3* database) {
  const int code = sqlite3_errcode(database) & 0xFF;
  const bool refused = code == SQLITE_CONSTRAINT || code == SQLITE_MISMATCH || code == SQLITE_TOOBIG;
  throw_sql_error(refused ? "23000" : code == SQLITE_FULL ? kDiskFull : "HY000", sqlite3_errmsg(database));
}

SqliteStatement prepare_sqlite(sqlite3* database, const std::string& sql) {
  sqlite3_stmt* raw = nullptr;
  const char* rest = nullptr;
  if (sqlite3_prepare_v2(database, sql.c_str(), -1, &raw, &rest) != SQLITE_OK) throw_sqlite_error(database);
  SqliteStatement statement(raw, sqlite3_finalize);
  if (raw == nullptr || !trim(rest).empty()) fail("expected one SQL statement in {}", shown(sql));
  if (sqlite3_bind_parameter_count(raw) > 0) fail("the SQL has a ?, :name or $name with no value; write ${{NAME}}");
  return statement;
}

std::unique_ptr<OdbcConnection> connect_sqlite(const DataSource& source, const ConnectionSettings& settings) {
  // A connection serves one thread at a time, so its mutexes only cost. Too late if SQLite is already in use.
  static const bool tuned =
      sqlite3_config(SQLITE_CONFIG_MULTITHREAD) == SQLITE_OK && sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0) == SQLITE_OK;
  static_cast<void>(tuned);
  sqlite3_auto_extension(reinterpret_cast<void (*)()>(note_handle));

  // The driver waits for locks while it connects, and nothing can cancel that, so it is given short turns.
  ConnectionSettings impatient = settings;
  impatient.lock_timeout = 100;
  std::unique_ptr<SqliteConnection> connection;
  for (const Millis deadline = steady_clock() + sqlite_patience(settings); !connection; throw_if_cancelled()) {
    try {
      last_opened = nullptr;
      connection = std::make_unique<SqliteConnection>(source, impatient);
    } catch (const Error& error) {
      if (std::string_view(error.what()).find("locked") == std::string_view::npos || steady_clock() > deadline) throw;
    }
  }
  if (last_opened == nullptr) return nullptr;
  connection->adopt(last_opened, sqlite_patience(settings));
  return connection;
}

}  // namespace etl::data
