#pragma once

#include "warehouse/data_source.hpp"
#include "warehouse/odbc_handle.hpp"

namespace etl::data {

// Any database, through standard ODBC.
class OdbcConnection : public Connection {
 public:
  OdbcConnection(DataSource source, const ConnectionSettings& settings);
  ~OdbcConnection() override;
  // The second half of connecting, which runs statements and so needs the finished object.
  void start(const ConnectionSettings& settings);

  std::unique_ptr<Cursor> open(const std::string& sql) override;
  std::unique_ptr<Cursor> stream(const std::string& sql) override;
  std::unique_ptr<TableWriter> writer(const WriteTarget& target) override;
  void begin() override;
  void begin_reading() override;
  void commit() override;
  void rollback() override { end_transaction(SQL_ROLLBACK); }

 protected:
  const OdbcHandle& handle() const { return connection_; }

 private:
  void end_transaction(SQLSMALLINT how);
  void set_autocommit(bool on);

  OdbcHandle environment_{SQL_HANDLE_ENV, nullptr};
  OdbcHandle connection_{SQL_HANDLE_DBC, &environment_};
  Driver driver_;
  bool arrays_ = true;
  bool has_transactions_ = true;
  bool in_transaction_ = false;
};

// How long SQLite waits for another writer.
Millis sqlite_patience(const ConnectionSettings& settings);
// Null if the driver has a SQLite library of its own, which cannot be reached.
std::unique_ptr<OdbcConnection> connect_sqlite(const DataSource& source, const ConnectionSettings& settings);
std::unique_ptr<OdbcConnection> connect_mariadb(const DataSource& source, const ConnectionSettings& settings);
// Reads a query in pages, for a driver that would hold all its rows in memory.
std::unique_ptr<Cursor> open_paged_cursor(Connection& connection, const std::string& sql);

}  // namespace etl::data
