#include "bteq/transactions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "bteq/teradata_ways.hpp"

namespace etl::data {
namespace {

constexpr int kTooManyEnds = 3510;
constexpr int kAbortedByUser = 3514;

bool fits_in_transaction(const Statement& statement) {
  constexpr std::array<std::string_view, 7> kVerbs{"SELECT", "WITH", "INSERT", "UPDATE", "DELETE", "MERGE", "DATABASE"};
  return !statement.words.empty() && std::ranges::count(kVerbs, statement.words[0]) > 0;
}

}  // namespace

void Transactions::control(const Statement& statement) {
  const std::string& verb = statement.words[0];
  if (statement.begins_transaction()) {
    ++depth_;
  } else if (!statement.commits()) {
    const bool plain = statement.words.size() == 1 || statement.words == std::vector<std::string>{verb, "WORK"};
    if ((verb != "ROLLBACK" && verb != "ABORT") || !plain) fail("{} is not supported", statement.summary());
    throw_failure(kAbortedByUser, "the script rolled its transaction back");
  } else if (depth_ > 0) {
    if (--depth_ == 0) commit();
  } else if (verb != "COMMIT") {
    throw_failure(kTooManyEnds, "there is no transaction to end; a failure ends one too");
  }
}

void Transactions::before(const Statement& statement, bool alone_in_request) {
  if (open_) return;
  const bool needed = depth_ > 0 || !alone_in_request;
  // Some statements cannot run in a transaction, and on some databases DDL would end it.
  const Dialect& dialect = connection_.dialect();
  if (in_step_transaction() && (dialect.savepoint.empty() || (!needed && !fits_in_transaction(statement))))
    step_->leave_transaction();
  if (in_step_transaction()) {
    savepoint(dialect.savepoint);
  } else if (needed) {
    connection_.begin();
  } else {
    return;
  }
  open_ = true;
  changed_ = false;
}

void Transactions::before_side_effect() {
  if (!in_step_transaction()) return;
  if (open_) fail("a step cannot first reach outside the database in the midst of a transaction; do so before the BT");
  step_->leave_transaction();
}

void Transactions::end_request() {
  if (depth_ == 0) commit();
}

void Transactions::commit() {
  if (!open_) return;
  if (!in_step_transaction()) {
    connection_.commit();
  } else if (changed_) {
    step_->leave_transaction();
  } else {
    savepoint(connection_.dialect().release);
  }
  open_ = false;
}

void Transactions::roll_back() {
  depth_ = 0;
  if (!std::exchange(open_, false)) return;
  if (!in_step_transaction()) return connection_.rollback();
  savepoint(connection_.dialect().rollback_to);
  savepoint(connection_.dialect().release);
}

void Transactions::savepoint(std::string_view pattern) {
  if (!pattern.empty()) connection_.execute(fmt::format(fmt::runtime(pattern), "etl_bteq"));
}

}  // namespace etl::data
