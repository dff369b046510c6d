#include "warehouse/connection.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "warehouse/cancellation.hpp"
#include "warehouse/sql_state.hpp"
#include "warehouse/sql_text.hpp"

namespace etl::data {
namespace {

template <typename Base>
struct WithState : Base, SqlState {
  WithState(std::string_view state, const std::string& message) : Base(message), SqlState{std::string(state)} {}
};

}  // namespace

void throw_sql_error(std::string_view state, const std::string& message) {
  // Data exceptions, constraints, check options, and what a trigger raises.
  for (const std::string_view kind : {"22", "23", "44", "45", "P0001"}) {
    if (state.starts_with(kind)) throw WithState<RefusedError>(state, message);
  }
  if (state.starts_with("42") || state == "S0002" || message.starts_with("no such table"))
    throw WithState<UnknownNameError>(state, message);
  if (state == kDiskFull) throw_system_error(ENOSPC, message);
  throw WithState<Error>(state, is_cancelled() ? "cancelled" : message);
}

bool Cursor::next(TextRows& rows) {
  builder_.clear();
  if (!ended_ && !columns_.empty()) {
    const Interruptible scope([this] { interrupt(); });
    while (!builder_.full() && !ended_) {
      ended_ = !fetch(builder_);
      if (!ended_) ++count_;
    }
  }
  return builder_.lend(columns_.size(), rows);
}

std::int64_t Cursor::finish() {
  for (TextRows rows; next(rows);) continue;
  return count_;
}

std::vector<Row> Connection::rows(const std::string& sql) {
  std::vector<Row> all;
  const auto cursor = open(sql);
  for (TextRows some; cursor->next(some);) {
    for (std::size_t i = 0; i < some.fields.size(); ++i) {
      if (i % some.width == 0) all.emplace_back();
      all.back().push_back(is_null(some.fields[i]) ? Value() : Value(some.fields[i]));
    }
  }
  return all;
}

Value Connection::value(const std::string& sql) {
  const std::vector<Row> all = rows(sql);
  return all.empty() ? Value() : all[0][0];
}

std::int64_t Connection::count(const std::string& sql) {
  const std::string text = value(sql).value_or("0");
  const auto number = parse_integer(text);
  if (!number) fail("expected a count, but got \"{}\" from: {}", text, sql);
  return *number;
}

bool Connection::has_rows(const std::string& table) {
  // The one-row table that every database spells differently.
  return count(fmt::format("SELECT CASE WHEN EXISTS (SELECT 1 FROM {0}) THEN 1 ELSE 0 END "
                           "FROM (SELECT COUNT(*) AS n FROM {0} WHERE 1 = 0) one_row",
                           table)) > 0;
}

std::string Connection::literal(std::string_view text) {
  return fmt::format("{}'{}'", dialect().text_prefix, escape_text(text, '\'', syntax_of(*this)));
}

std::string Connection::quote(std::string_view name) const {
  std::string quoted(1, dialect().name_quote);
  for (const char c : name) quoted.append(c == quoted[0] ? 2 : 1, c);
  return quoted + quoted[0];
}

std::string Connection::name_list(const Schema& fields, std::string_view prefix) const {
  std::string list;
  for (const Field& field : fields) list.append(list.empty() ? "" : ", ").append(prefix).append(quote(field.name));
  return list;
}

bool Connection::backslash_escapes() {
  if (!dialect().backslash_setting) return false;
  if (!backslash_escapes_) {
    // In GBK or Shift JIS a backslash can be half of a character, and then no escaping is safe.
    const Row probe =
        rows(fmt::format(R"(SELECT CHAR_LENGTH('\\'), {})",
                         dialect().mysql_text ? "@@character_set_client" : "current_setting('client_encoding')"))
            .at(0);
    if (!to_lower(probe[1].value_or("")).starts_with("utf8"))
      fail("the session no longer speaks UTF-8; do not change its character set");
    backslash_escapes_ = probe[0] == "1";
  }
  return *backslash_escapes_;
}

void Connection::start_session(const Dialect& dialect, const ConnectionSettings& settings) {
  dialect_ = &dialect;
  if (settings.lock_timeout > 0 && !dialect.lock_timeout.empty()) {
    execute(fmt::format(fmt::runtime(dialect.lock_timeout), fmt::arg("millis", settings.lock_timeout),
                        fmt::arg("seconds", (settings.lock_timeout + kSecond - 1) / kSecond)));
  }
  for (const std::string_view statement : split(dialect.setup, ';')) {
    if (!statement.empty()) execute(std::string(statement));
  }
}

std::optional<std::string> attempt(Connection& connection, const std::function<void()>& work) {
  const Dialect& dialect = connection.dialect();
  if (dialect.savepoint.empty()) {
    work();
    return std::nullopt;
  }
  static thread_local int serial = 0;
  const std::string name = fmt::format("etl_{}", ++serial);
  const auto run = [&](std::string_view pattern) {
    if (!pattern.empty()) connection.execute(fmt::format(fmt::runtime(pattern), name));
  };
  std::optional<std::string> refusal;
  run(dialect.savepoint);
  try {
    work();
  } catch (const RefusedError& error) {
    refusal = error.what();
  }
  try {
    if (refusal) run(dialect.rollback_to);
  } catch (const Error& error) {
    fail("{} (and the database gave up the transaction: {})", *refusal, error.what());
  }
  run(dialect.release);
  return refusal;
}

}  // namespace etl::data
