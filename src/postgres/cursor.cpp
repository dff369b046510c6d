#include "base/text.hpp"
#include "postgres/session.hpp"
#include "rows/values.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::data {
namespace {

// These numbers are fixed in PostgreSQL's catalogue.
Type type_of(Oid type) {
  constexpr std::array<std::pair<Oid, Type>, 15> kTypes{
      {{16, {.kind = Kind::Boolean}},
       {17, {.kind = Kind::Binary}},
       {20, {.kind = Kind::Integer}},
       {21, {.kind = Kind::Integer, .bits = 16}},
       {23, {.kind = Kind::Integer, .bits = 32}},
       {25, {}},
       {700, {.kind = Kind::Float, .bits = 32}},
       {701, {.kind = Kind::Float}},
       {1042, {.padded = true}},
       {1043, {}},
       {1082, {.kind = Kind::Date}},
       {1083, {.kind = Kind::Time, .scale = kMicroDigits}},
       {1114, {.kind = Kind::Timestamp, .scale = kMicroDigits}},
       {1184, {.kind = Kind::Other, .scale = kMicroDigits}},  // with a time zone
       {1700, {.kind = Kind::WideDecimal, .scale = kAnyScale}}}};
  for (const auto& [number, known] : kTypes) {
    if (number == type) return known;
  }
  return {.kind = Kind::Other};
}

// Takes rows as the server sends them, so no result is ever held whole.
class PgCursor final : public Cursor {
 public:
  PgCursor(const PgSession& session, const std::string& sql) : session_(session) {
    const Interruptible scope([this] { interrupt(); });
    // This protocol takes one statement only, whatever the text holds.
    session.check(PQsendQueryParams(session.get(), sql.c_str(), 0, nullptr, nullptr, nullptr, nullptr, 0));
    PQsetSingleRowMode(session.get());
    result_ = session.next_result();
    const ExecStatusType status = PQresultStatus(result_.get());
    if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT) {
      session.drain();
      fail("COPY from or to the client cannot run here; use a load or an export step");
    }
    for (int i = 0; i < PQnfields(result_.get()); ++i) {
      Type type = type_of(PQftype(result_.get(), i));
      // The modifier of CHAR(n) counts a header of four bytes.
      if (type.padded) type.length = std::max(PQfmod(result_.get(), i) - 4, 0);
      columns_.push_back({PQfname(result_.get(), i), type});
    }
    if (!columns_.empty()) return;
    count_ = parse_integer(PQcmdTuples(result_.get())).value_or(0);
    end();
  }
  ~PgCursor() override {
    if (!result_) return;
    if (PQresultStatus(result_.get()) == PGRES_SINGLE_TUPLE) session_.cancel();
    session_.drain();
  }

 private:
  // A statement that commits itself can still fail after its last row.
  void end() {
    while (result_) advance();
  }
  void advance() {
    result_.reset();
    result_ = session_.next_result();
  }

  bool fetch(TextRowsBuilder& row) override {
    const PGresult* const result = result_.get();
    if (PQresultStatus(result) != PGRES_SINGLE_TUPLE) {
      end();
      return false;
    }
    for (int i = 0; i < std::ssize(columns_); ++i) {
      const Type& type = columns_[i].type;
      std::string_view value(PQgetvalue(result, 0, i), PQgetlength(result, 0, i));
      if (PQgetisnull(result, 0, i) != 0) {
        value = {};
      } else if (type.kind == Kind::Boolean) {
        value = value == "t" ? "1" : "0";
      } else if (type.kind == Kind::Binary) {
        value.remove_prefix(2);
      }
      row.add(type.padded ? without_trailing_spaces(value) : value);
    }
    advance();
    return true;
  }

  void interrupt() override { session_.cancel(); }

  const PgSession& session_;
  PgResult result_{nullptr, PQclear};
};

}  // namespace

std::unique_ptr<Cursor> open_pg_cursor(const PgSession& session, const std::string& sql) {
  return std::make_unique<PgCursor>(session, sql);
}

}  // namespace etl::data
