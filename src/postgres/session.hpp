#pragma once

#include <libpq-fe.h>

#include <map>

#include "warehouse/connection.hpp"

namespace etl::data {

using PgResult = std::unique_ptr<PGresult, void (*)(PGresult*)>;

// A libpq connection, and the waits and errors that all its users share.
class PgSession {
 public:
  explicit PgSession(PGconn* connection);

  PGconn* get() const { return connection_.get(); }
  // Takes 1 for success, as libpq's sending functions return it.
  void check(int sent) const;
  // Null once the statement has ended. An error is thrown only after the connection is free again.
  PgResult next_result() const;
  // Discards what is left of a statement.
  void drain() const;
  // Asks the server to stop the statement. Safe from any thread.
  void cancel() const;

 private:
  std::unique_ptr<PGconn, void (*)(PGconn*)> connection_;
  std::unique_ptr<PGcancel, void (*)(PGcancel*)> cancel_;
};

std::unique_ptr<Cursor> open_pg_cursor(const PgSession& session, const std::string& sql);
std::unique_ptr<TableWriter> make_copy_writer(const PgSession& session, const Connection& connection,
                                              const WriteTarget& target);
// By table. A flow makes a writer for every few rows, so the answer is kept for the transaction.
using InsertsNeeded = std::map<std::string, bool>;
// By COPY wherever that does what INSERT would.
std::unique_ptr<TableWriter> make_pg_writer(const PgSession& session, Connection& connection, const WriteTarget& target,
                                            InsertsNeeded& known);

}  // namespace etl::data
