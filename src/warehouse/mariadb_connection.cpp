// MariaDB's ODBC driver holds a whole result in memory. Its client library need not, so large queries are read by that.

#include "base/modules.hpp"
#include "mariadb/entry.hpp"
#include "warehouse/odbc_connection.hpp"

namespace etl::data {
namespace {

class MariadbConnection final : public OdbcConnection {
 public:
  MariadbConnection(const DataSource& source, const ConnectionSettings& settings)
      : OdbcConnection(source, settings), source_(source), settings_(settings) {}

  // Behind a balancer the second connection may reach another server, where the number is another session's.
  void prepare_kill() {
    constexpr std::string_view kServer = "CRC32(CONCAT(@@hostname, ':', @@port))";
    const Row own = rows(fmt::format("SELECT {}, CONNECTION_ID()", kServer)).at(0);
    kill_ = fmt::format("KILL QUERY IF({} = {}, {}, 0)", kServer, own[0].value(), own[1].value());
  }

  std::unique_ptr<Cursor> stream(const std::string& sql) override {
    // Loaded after the driver, so that it shares the library that the driver chose.
    static const auto open =
        module_function<decltype(etl_stream_mariadb)>("mariadb.so", "etl_stream_mariadb", RTLD_NOW);
    std::unique_ptr<Cursor> cursor(open({.sql = sql,
                                         .describe = [&] { return describe_odbc_query(handle(), sql, dialect()); },
                                         .kill = [this] { kill_query(); }}));
    return cursor ? std::move(cursor) : OdbcConnection::stream(sql);
  }

 private:
  // Not by a cursor, which refuses to start once the work is cancelled.
  void kill_query() const try {
    const MariadbConnection other(source_, settings_);
    const OdbcHandle statement(SQL_HANDLE_STMT, &other.handle());
    SQLExecDirect(statement.get(), odbc_text(kill_), SQL_NTS);
  } catch (const Error&) {
    return;  // With no second connection to be had, the query runs to its end.
  }

  DataSource source_;
  ConnectionSettings settings_;
  std::string kill_;
};

}  // namespace

std::unique_ptr<OdbcConnection> connect_mariadb(const DataSource& source, const ConnectionSettings& settings) {
  auto connection = std::make_unique<MariadbConnection>(source, settings);
  connection->prepare_kill();
  return connection;
}

}  // namespace etl::data
