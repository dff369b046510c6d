#include "postgres/entry.hpp"
#include "postgres/session.hpp"
#include "rows/values.hpp"
#include "warehouse/commit.hpp"
#include "warehouse/sql_text.hpp"

namespace etl::data {
namespace {

// The keys are those of psqlODBC, with its abbreviations. Its "pqopt" holds further libpq settings, which the others
// override.
PGconn* open_server(const DataSource& source) {
  const std::string options = source.find({"pqopt", "D5"});
  const std::vector<std::pair<const char*, std::string>> settings{
      {"connect_timeout", "30"},
      {"keepalives_idle", "60"},
      {"dbname", options.find('=') != std::string::npos ? options : ""},
      {"dbname", source.find({"Database", "DX"})},
      {"host", source.find({"Servername", "Server"})},
      {"port", source.find({"Port"})},
      {"user", source.find({"UID", "Username"})},
      {"password", source.find({"PWD", "Password"})},
      {"sslmode", source.find({"SSLmode", "CA"})},
      {"client_encoding", "UTF8"},
      {"fallback_application_name", "etlauto"}};
  std::vector<const char*> keys;
  std::vector<const char*> values;
  for (const auto& [key, value] : settings) {
    if (value.empty()) continue;
    keys.push_back(key);
    values.push_back(value.c_str());
  }
  keys.push_back(nullptr);
  values.push_back(nullptr);
  return PQconnectdbParams(keys.data(), values.data(), options.empty() ? 0 : 1);
}

// The whole step runs here: a second connection through ODBC would be a second transaction.
class PgConnection final : public Connection {
 public:
  PgConnection(const DataSource& source, const ConnectionSettings& settings) : session_(open_server(source)) {
    if (PQstatus(session_.get()) != CONNECTION_OK) {
      fail("cannot connect: {}", source.scrub(one_line(PQerrorMessage(session_.get()))));
    }
    PQsetNoticeProcessor(session_.get(), pass_notice, this);
    start_session(find_dialect("postgresql"), settings);
    const std::string own_setup = source.find({"ConnSettings", "A6"});
    Script script(own_setup, syntax_of(*this));
    while (const auto statement = script.next()) execute(std::string(statement->text));
    if (!own_setup.empty()) start_session(dialect(), settings);
    forget_settings();
    if (source.find({"ReadOnly", "A0"}).find_first_of("1Yy") == 0) execute("SET default_transaction_read_only = on");
  }

  std::unique_ptr<Cursor> open(const std::string& sql) override {
    auto cursor = open_pg_cursor(session_, sql);
    // Scripts and dumps name the encoding that they were saved in, but all that we send is UTF-8.
    const char* encoding = cursor->columns().empty() ? PQparameterStatus(session_.get(), "client_encoding") : nullptr;
    if (encoding != nullptr && std::string_view(encoding) != "UTF8")
      open_pg_cursor(session_, "SET client_encoding = 'UTF8'");
    return cursor;
  }
  std::unique_ptr<TableWriter> writer(const WriteTarget& target) override {
    return make_pg_writer(session_, *this, target, inserts_needed_);
  }
  void begin() override {
    inserts_needed_.clear();
    execute("BEGIN");
  }
  void commit() override {
    // COMMIT would roll back and report success.
    if (PQtransactionStatus(session_.get()) == PQTRANS_INERROR) fail("the transaction has failed and cannot commit");
    send_commit([this] { execute("COMMIT"); });
  }
  void rollback() override {
    if (PQtransactionStatus(session_.get()) != PQTRANS_IDLE) execute("ROLLBACK");
  }

 private:
  static void pass_notice(void* context, const char* message) {
    const auto& listener = static_cast<PgConnection*>(context)->on_notice;
    if (listener) listener(one_line(message));
  }

  PgSession session_;
  InsertsNeeded inserts_needed_;
};

}  // namespace
}  // namespace etl::data

etl::data::Connection* etl_connect_postgres(const etl::data::DataSource& source,
                                            const etl::ConnectionSettings& settings) {
  return new etl::data::PgConnection(source, settings);
}
