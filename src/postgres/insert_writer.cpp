// COPY passes a table's rules by, and refuses views and row security. Such a target gets INSERTs of many rows.

#include <fmt/format.h>

#include <algorithm>

#include "postgres/session.hpp"
#include "rows/values.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::data {
namespace {

class InsertWriter final : public TableWriter {
 public:
  InsertWriter(const PgSession& session, const Connection& connection, const WriteTarget& target)
      : session_(session),
        fields_(target.fields),
        // As with COPY, an identity column takes what it is given.
        insert_(fmt::format("INSERT INTO {} ({}) OVERRIDING SYSTEM VALUE VALUES ", target.table,
                            connection.name_list(fields_))) {}

  void write(const Batch& batch, std::size_t first, std::size_t count) override {
    constexpr std::size_t kValuesInStatement = 4000;
    const std::size_t most = std::max<std::size_t>(kValuesInStatement / fields_.size(), 1);
    for (const std::size_t end = first + count; first < end; first += most)
      insert(batch, first, std::min(first + most, end));
  }

 private:
  Value text_of(const Batch& batch, std::size_t index, std::size_t row) const {
    const Column& column = batch.columns[index];
    const Type& type = fields_[index].type;
    if (column.is_null(row)) return std::nullopt;
    if (type.kind == Kind::Binary) return "\\x" + to_hex(column.bytes(row));
    ValueBuffer buffer;
    std::string text(type.holds_bytes() ? column.bytes(row) : format_number(type, column.number(row), buffer));
    // libpq would end the value there.
    if (text.find('\0') != std::string::npos) throw RefusedError("PostgreSQL cannot store a NUL character in text");
    return text;
  }

  void insert(const Batch& batch, std::size_t first, std::size_t end) const {
    std::string sql = insert_;
    std::vector<Value> values;
    for (std::size_t row = first; row < end; ++row) {
      for (std::size_t i = 0; i < fields_.size(); ++i) {
        values.push_back(text_of(batch, i, row));
        sql += fmt::format("{}${}", i > 0 ? "," : row > first ? "),(" : "(", values.size());
      }
    }
    sql += ')';
    std::vector<const char*> texts(values.size());
    std::ranges::transform(values, texts.begin(), [](const Value& value) { return value ? value->c_str() : nullptr; });
    const Interruptible scope([this] { session_.cancel(); });
    session_.check(PQsendQueryParams(session_.get(), sql.c_str(), static_cast<int>(texts.size()), nullptr, texts.data(),
                                     nullptr, nullptr, 0));
    while (session_.next_result()) continue;
  }

  const PgSession& session_;
  Schema fields_;
  std::string insert_;
};

bool needs_inserts(Connection& connection, const std::string& table) {
  return connection.value(
             fmt::format("SELECT relkind = 'v' OR row_security_active(c.oid) OR EXISTS (SELECT 1 FROM pg_rewrite "
                         "WHERE ev_class = c.oid AND ev_type = '3') FROM pg_class c WHERE c.oid = to_regclass({})",
                         connection.literal(table))) == "1";
}

// Asks the catalogue at the first row, for until then the connection may be busy.
class ChoosingWriter final : public TableWriter {
 public:
  ChoosingWriter(const PgSession& session, Connection& connection, WriteTarget target, InsertsNeeded& known)
      : session_(session), connection_(connection), target_(std::move(target)), known_(known) {}

  void write(const Batch& batch, std::size_t first, std::size_t count) override {
    if (count == 0) return;
    if (!chosen_) chosen_ = choose();
    chosen_->write(batch, first, count);
  }

  void flush() override {
    if (chosen_) chosen_->flush();
  }

 private:
  std::unique_ptr<TableWriter> choose() {
    if (!known_.contains(target_.table)) known_.emplace(target_.table, needs_inserts(connection_, target_.table));
    if (known_.at(target_.table)) return std::make_unique<InsertWriter>(session_, connection_, target_);
    return make_copy_writer(session_, connection_, target_);
  }

  const PgSession& session_;
  Connection& connection_;
  WriteTarget target_;
  InsertsNeeded& known_;
  std::unique_ptr<TableWriter> chosen_;
};

}  // namespace

std::unique_ptr<TableWriter> make_pg_writer(const PgSession& session, Connection& connection, const WriteTarget& target,
                                            InsertsNeeded& known) {
  // Only a plain table is ever truncated.
  if (target.truncated) return make_copy_writer(session, connection, target);
  return std::make_unique<ChoosingWriter>(session, connection, target, known);
}

}  // namespace etl::data
