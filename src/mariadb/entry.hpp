#pragma once

#include "warehouse/connection.hpp"

namespace etl::data {

struct MariadbQuery {
  std::string sql;
  // Asks the server, through the ODBC driver and on this thread.
  std::function<Schema()> describe;
  // Ends the running statement, from any thread. Does not throw.
  std::function<void()> kill;
};

}  // namespace etl::data

// Reads a query's rows as they come, in the ODBC driver's own session. The caller owns the result. It is null if the
// statement describes no columns, or if the driver has a client library of its own, which cannot be reached.
extern "C" etl::data::Cursor* etl_stream_mariadb(const etl::data::MariadbQuery& query);
