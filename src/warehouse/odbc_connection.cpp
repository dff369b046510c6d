#include "warehouse/odbc_connection.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "warehouse/commit.hpp"

namespace etl::data {
namespace {

// Otherwise MariaDB locks the rows that it reads into a temporary table, and holds up their writers.
constexpr const char* kReadCommitted = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED";

// The drivers' defaults cut numbers to 32 bits, hold whole results in memory, log to /tmp, or turn TLS down.
void correct_defaults(DataSource& source, const ConnectionSettings& settings) {
  using Pairs = std::vector<std::pair<std::string, std::string>>;
  Pairs pairs;
  if (source.driver() == Driver::Sqlite) {
    pairs = {
        {"BigInt", "1"}, {"StepAPI", "1"}, {"NoWCHAR", "1"}, {"Timeout", std::to_string(sqlite_patience(settings))}};
  } else if (source.driver() == Driver::Postgres) {
    pairs = {{"UseDeclareFetch", "1"}, {"Fetch", "5000"},     {"CommLog", "0"},
             {"Debug", "0"},           {"BoolsAsChar", "0"},  {"ByteaAsLongVarBinary", "1"},
             {"LFConversion", "0"},    {"UnknownSizes", "1"}, {"KeepaliveTime", "60"}};
    if (source.find({"SSLmode", "CA"}).empty()) source.set("SSLmode", "prefer");
  } else if (source.driver() == Driver::Mariadb) {
    source.set("CHARSET", "utf8mb4");
    // As elsewhere, an UPDATE counts the rows that it finds, and not just those that it changes.
    constexpr std::int64_t kFoundRows = 2;
    // A new session in place of a lost one would have neither its settings nor its transaction.
    constexpr std::int64_t kReconnect = 1 << 22;
    const std::int64_t options = parse_integer(source.find({"OPTION", "OPTIONS"})).value_or(0);
    source.set("OPTION", std::to_string((options | kFoundRows) & ~kReconnect));
    source.set("AUTO_RECONNECT", "0");
  }
  for (const auto& [key, value] : pairs) source.suggest(key, value);
}

bool holds_any(std::string_view sql, std::initializer_list<std::string_view> words) {
  const std::string text = to_lower(sql);
  return std::ranges::any_of(words, [&](std::string_view word) { return text.find(word) != std::string::npos; });
}

// Scripts and dumps name the encoding that they were saved in, but all that we send is UTF-8. Returns the statement
// that undoes such a one, or null.
const char* utf8_again(Driver driver, std::string_view sql) {
  if (to_upper(sql.substr(0, 3)) != "SET" && !sql.starts_with("/*!")) return nullptr;
  if (!holds_any(sql, {"names", "character_set", "character set", "charset", "client_encoding"})) return nullptr;
  if (driver == Driver::Postgres) return "SET client_encoding = 'UTF8'";
  if (driver != Driver::Mariadb) return nullptr;
  return "SET character_set_client = utf8mb4, character_set_results = utf8mb4, collation_connection = "
         "IF(@@character_set_connection = 'utf8mb4', @@collation_connection, 'utf8mb4_general_ci')";
}

// psqlODBC declares a cursor for whatever starts with SELECT or WITH, which fails if it writes.
bool defies_cursor(std::string_view sql) {
  const std::string start = to_upper(sql.substr(0, 6));
  return start.starts_with("WITH") || (start == "SELECT" && holds_any(sql, {"into"}));
}

bool is_query(std::string_view sql) {
  const std::string start = to_upper(sql.substr(0, 6));
  return std::ranges::any_of(std::array{"SELECT", "WITH", "VALUES", "TABLE", "("},
                             [&](const char* word) { return start.starts_with(word); });
}

}  // namespace

Millis sqlite_patience(const ConnectionSettings& settings) {
  return settings.lock_timeout > 0 ? settings.lock_timeout : kHour;
}

OdbcConnection::OdbcConnection(DataSource source, const ConnectionSettings& settings) : driver_(source.driver()) {
  constexpr std::uintptr_t kLoginSeconds = 30;
  correct_defaults(source, settings);
  SQLSetConnectAttr(connection_.get(), SQL_ATTR_LOGIN_TIMEOUT, odbc_number(kLoginSeconds), 0);
  try {
    connection_.check(SQLDriverConnect(connection_.get(), nullptr, odbc_text(source.connection_string()), SQL_NTS,
                                       nullptr, 0, nullptr, SQL_DRIVER_NOPROMPT));
  } catch (const Error& error) {
    fail("cannot connect: {}", source.scrub(error.what()));
  }
}

OdbcConnection::~OdbcConnection() {
  if (in_transaction_) SQLEndTran(SQL_HANDLE_DBC, connection_.get(), SQL_ROLLBACK);
  SQLDisconnect(connection_.get());
}

void OdbcConnection::start(const ConnectionSettings& settings) {
  std::array<char, 128> product{};
  connection_.check(SQLGetInfo(connection_.get(), SQL_DBMS_NAME, product.data(), product.size(), nullptr));
  SQLUSMALLINT transactions = SQL_TC_ALL;
  SQLGetInfo(connection_.get(), SQL_TXN_CAPABLE, &transactions, sizeof transactions, nullptr);
  has_transactions_ = transactions != SQL_TC_NONE;
  const Dialect& actual = find_dialect("", product.data());
  arrays_ =
      settings.inserts == InsertStyle::ByDatabase ? actual.prefers_arrays : settings.inserts == InsertStyle::Arrays;
  // This driver takes the length of every binary value in an array from the first.
  if (driver_ == Driver::Sqlite) arrays_ = false;
  start_session(actual, settings);
  if (!settings.dialect.empty()) start_session(find_dialect(settings.dialect), settings);
}

std::unique_ptr<Cursor> OdbcConnection::open(const std::string& sql) {
  const bool disguised = driver_ == Driver::Postgres && defies_cursor(sql);
  if (driver_ == Driver::Postgres && !disguised && is_query(sql))
    return open_psqlodbc_query(connection_, sql, dialect());
  auto cursor = open_odbc_cursor(connection_, disguised ? "/**/ " + sql : sql, dialect());
  const char* undo = cursor->columns().empty() ? utf8_again(driver_, sql) : nullptr;
  if (undo != nullptr) open_odbc_cursor(connection_, undo, dialect());
  return cursor;
}

std::unique_ptr<Cursor> OdbcConnection::stream(const std::string& sql) {
  if (driver_ == Driver::Postgres && is_query(sql)) return open_psqlodbc_query(connection_, sql, dialect());
  if (driver_ != Driver::Mariadb) return open(sql);
  if (!in_transaction_) execute(kReadCommitted);
  return open_paged_cursor(*this, sql);
}

std::unique_ptr<TableWriter> OdbcConnection::writer(const WriteTarget& target) {
  return make_odbc_writer(connection_, *this, target, arrays_);
}

void OdbcConnection::set_autocommit(bool on) {
  connection_.check(SQLSetConnectAttr(connection_.get(), SQL_ATTR_AUTOCOMMIT,
                                      odbc_number(on ? SQL_AUTOCOMMIT_ON : SQL_AUTOCOMMIT_OFF), 0));
  in_transaction_ = !on;
}

void OdbcConnection::begin() {
  // Such a driver reports success for a rollback.
  if (!has_transactions_)
    fail("the ODBC driver has no transactions, so a failure could not be undone; it may only be read");
  set_autocommit(false);
}

void OdbcConnection::begin_reading() {
  if (has_transactions_) begin();
  if (driver_ == Driver::Mariadb) execute(kReadCommitted);
}

void OdbcConnection::end_transaction(SQLSMALLINT how) {
  if (!in_transaction_) return;
  connection_.check(SQLEndTran(SQL_HANDLE_DBC, connection_.get(), how));
  set_autocommit(true);
}

void OdbcConnection::commit() {
  send_commit([this] { end_transaction(SQL_COMMIT); });
}

}  // namespace etl::data
