#include "postgres/session.hpp"

#include <array>

#include "rows/values.hpp"

namespace etl::data {

PgSession::PgSession(PGconn* connection)
    : connection_(connection, PQfinish), cancel_(PQgetCancel(connection), PQfreeCancel) {}

void PgSession::check(int sent) const {
  if (sent != 1) throw_sql_error("08006", one_line(PQerrorMessage(get())));
}

PgResult PgSession::next_result() const {
  PgResult result(PQgetResult(get()), PQclear);
  if (!result || PQresultStatus(result.get()) != PGRES_FATAL_ERROR) return result;
  const auto field = [&](int code) {
    const char* text = PQresultErrorField(result.get(), code);
    return std::string(text != nullptr ? text : "");
  };
  std::string message = field(PG_DIAG_MESSAGE_PRIMARY);
  if (message.empty()) message = PQresultErrorMessage(result.get());
  for (const int code : {int{PG_DIAG_MESSAGE_DETAIL}, int{PG_DIAG_MESSAGE_HINT}}) {
    if (!field(code).empty()) message += ". " + field(code);
  }
  drain();
  throw_sql_error(field(PG_DIAG_SQLSTATE), one_line(message));
}

void PgSession::drain() const {
  while (PQstatus(get()) == CONNECTION_OK) {
    const PgResult result(PQgetResult(get()), PQclear);
    if (!result) return;
    if (PQresultStatus(result.get()) == PGRES_COPY_IN) PQputCopyEnd(get(), "abandoned");
    if (PQresultStatus(result.get()) != PGRES_COPY_OUT) continue;
    for (char* row = nullptr; PQgetCopyData(get(), &row, 0) > 0;) PQfreemem(row);
  }
}

void PgSession::cancel() const {
  std::array<char, 256> ignored{};
  PQcancel(cancel_.get(), ignored.data(), ignored.size());
}

}  // namespace etl::data
