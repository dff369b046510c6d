#include "store/database.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include "base/json.hpp"

namespace etl {

Database::Database(const fs::path& file, Access access) : file_(file) {
  constexpr int kLockWaitMillis = 10000;
  const int mode = access == Access::Read ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  if (const int code = sqlite3_open_v2(file.c_str(), &handle_, mode | SQLITE_OPEN_NOMUTEX, nullptr);
      code != SQLITE_OK) {
    sqlite3_close(handle_);
    throw StoreError(fmt::format("{}: {}", file.native(), sqlite3_errstr(code)));
  }
  sqlite3_busy_timeout(handle_, kLockWaitMillis);
  // Someone who may not write to the folder can read only while the log's files are there. Drafts are renamed alone.
  int keep_log = file.filename() == "store.db" ? 1 : 0;
  sqlite3_file_control(handle_, "main", SQLITE_FCNTL_PERSIST_WAL, &keep_log);
}

Database::~Database() {
  for (const auto& entry : idle_) sqlite3_finalize(entry.second);
  sqlite3_close(handle_);
}

void Database::raise() const {
  const int code = sqlite3_errcode(handle_);
  const bool damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
  throw StoreError(fmt::format("{}: {}{}", file_.native(), sqlite3_errmsg(handle_),
                               damaged ? "; put a backup in its place with: etlctl restore" : ""));
}

std::int64_t Database::last_id() const { return sqlite3_last_insert_rowid(handle_); }

void Database::execute(const std::string& script) {
  if (sqlite3_exec(handle_, script.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) raise();
}

void Database::begin() {
  if (sqlite3_get_autocommit(handle_) != 0) query("BEGIN IMMEDIATE").next();
}

void Database::commit() {
  if (sqlite3_get_autocommit(handle_) == 0) query("COMMIT").next();
}

Query::Query(const Database& database, std::string_view sql) : database_(database) {
  if (auto idle = database.idle_.extract(sql)) {
    statement_ = idle.mapped();
  } else if (sqlite3_prepare_v3(database.handle_, sql.data(), static_cast<int>(sql.size()), SQLITE_PREPARE_PERSISTENT,
                                &statement_, nullptr) != SQLITE_OK) {
    database.raise();
  }
}

Query::~Query() {
  sqlite3_reset(statement_);
  database_.idle_.emplace(sqlite3_sql(statement_), statement_);
}

void Query::bind(std::int64_t value) { sqlite3_bind_int64(statement_, ++bound_, value); }
void Query::bind(std::nullopt_t) { sqlite3_bind_null(statement_, ++bound_); }

void Query::bind(std::string_view value) {
  sqlite3_bind_text64(statement_, ++bound_, value.empty() ? "" : value.data(), value.size(), SQLITE_TRANSIENT,
                      SQLITE_UTF8);
}

void Query::bind(Blob value) {
  sqlite3_bind_blob64(statement_, ++bound_, value.bytes.empty() ? "" : value.bytes.data(), value.bytes.size(),
                      SQLITE_TRANSIENT);
}

bool Query::next() {
  const int code = sqlite3_step(statement_);
  if (code != SQLITE_ROW && code != SQLITE_DONE) database_.raise();
  return code == SQLITE_ROW;
}

bool Query::is_null(int column) const { return sqlite3_column_type(statement_, column) == SQLITE_NULL; }
std::int64_t Query::integer(int column) const { return sqlite3_column_int64(statement_, column); }

std::string Query::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return bytes == nullptr ? std::string() : std::string(bytes, sqlite3_column_bytes(statement_, column));
}

std::optional<Date> Query::date(int column) const {
  return is_null(column) ? std::nullopt : Date::try_parse(text(column));
}

Json Query::object() const {
  Json row = Json::object();
  for (int column = 0; column < sqlite3_column_count(statement_); ++column) {
    Json& value = row[sqlite3_column_name(statement_, column)];
    const int type = sqlite3_column_type(statement_, column);
    if (type == SQLITE_INTEGER) value = integer(column);
    if (type == SQLITE_TEXT || type == SQLITE_BLOB) value = text(column);
  }
  return row;
}

}  // namespace etl
