
#include "base/modules.hpp"
#include "postgres/entry.hpp"
#include "warehouse/odbc_connection.hpp"

namespace etl::data {
namespace {

// A module of its own, as libpq and OpenSSL take longer to load than a small step takes to run.
std::unique_ptr<Connection> connect_postgres(const DataSource& source, const ConnectionSettings& settings) {
  const auto open = module_function<decltype(etl_connect_postgres)>("postgres.so", "etl_connect_postgres", RTLD_NOW);
  return std::unique_ptr<Connection>(open(source, settings));
}

}  // namespace

std::unique_ptr<Connection> connect(const ConnectionSettings& settings) try {
  const DataSource source(settings);
  const bool native = !settings.generic && settings.dialect.empty();
  if (native && source.driver() == Driver::Postgres) return connect_postgres(source, settings);
  std::unique_ptr<OdbcConnection> connection;
  if (native && source.driver() == Driver::Sqlite) connection = connect_sqlite(source, settings);
  if (native && source.driver() == Driver::Mariadb) connection = connect_mariadb(source, settings);
  if (!connection) connection = std::make_unique<OdbcConnection>(source, settings);
  connection->start(settings);
  return connection;
} catch (const Error& error) {
  if (settings.name.empty()) throw;
  fail("{} (connection {})", error.what(), settings.name);
}

}  // namespace etl::data
