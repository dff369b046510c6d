#include "bteq/requests.hpp"

#include <fcntl.h>

#include "base/text.hpp"
#include "host/statement_counts.hpp"

namespace etl::data {
namespace {

std::string rows_in_words(std::int64_t rows) {
  return rows == 0 ? "No rows" : rows == 1 ? "One row" : fmt::format("{} rows", rows);
}

}  // namespace

void Results::send_to(const std::string& name, std::optional<std::int64_t> limit) {
  close_file();
  file_limit_ = limit;
  if (name.empty()) return;
  path_ = out_.path_of(name);
  file_ = open_file(path_, O_WRONLY | O_CREAT | O_APPEND);
}

void Results::close_file() {
  if (file_ && fs::is_regular_file(path_)) sync_fd(file_.get(), path_);
  file_ = Fd();
}

void Results::apply_setting(const BteqCommand& command) {
  using Action = BteqCommand::Action;
  if (command.action == Action::Separator) style_.separator = command.text;
  if (command.action == Action::NullText) style_.null_text = command.text;
  if (command.action == Action::TitleDashes) style_.dashes = command.number == 1;
  if (command.action == Action::RowLimit) row_limit_ = command.number;
}

std::int64_t Results::show(Cursor& cursor) {
  // BTEQ gives the count before the rows, which takes holding them back.
  constexpr std::size_t kMostHeldBack = std::size_t{8} << 20;
  const std::int64_t limit = std::min(row_limit_.value_or(INT64_MAX), file_limit_.value_or(INT64_MAX));
  std::string held;
  if (file_) {
    Encoding encoding(out_.file_encoding());
    write_report(cursor, style_, encoding, limit,
                 [&](std::string_view bytes) { write_all(file_.get(), bytes, path_); });
  } else {
    write_report(cursor, style_, out_.encoding(), limit, [&](std::string_view bytes) {
      if (held.append(bytes).size() > kMostHeldBack) out_.write(std::exchange(held, {}));
    });
  }
  const std::int64_t rows = cursor.finish();
  out_.line("\n *** Query completed. {} found. {} returned.\n", rows_in_words(rows),
            counted(std::ssize(cursor.columns()), "column"));
  if (!held.empty()) out_.write(held + "\n");
  return rows;
}

std::optional<Failure> Requests::run(const std::vector<Statement>& statements, std::int64_t& activity) {
  std::optional<Failure> failure = failure_of([&] {
    for (const Statement& statement : statements) {
      activity = execute(statement, statements.size() == 1);
      if (statement.commits()) keep_counts();
    }
    transactions_.end_request();
    keep_counts();
  });
  if (failure && abandon_transaction()) failure->message += " (the transaction is rolled back)";
  return failure;
}

bool Requests::abandon_transaction() {
  const bool had_begun = transactions_.has_begun();
  uncommitted_.clear();
  transactions_.roll_back();
  return had_begun;
}

void Requests::keep_counts() {
  if (transactions_.has_begun()) return;
  for (const auto& [name, count] : std::exchange(uncommitted_, {})) counts_[name] += count;
}

std::int64_t Requests::execute(const Statement& statement, bool alone) {
  if (statement.controls_transaction()) {
    transactions_.control(statement);
    return 0;
  }
  const std::string verb = statement.words.empty() ? "" : statement.words[0];
  const std::string sql = step_ != nullptr ? render_sql(statement.text, syntax_of(connection_), step_->parameters)
                                           : std::string(statement.text);
  transactions_.before(statement, alone);
  const Millis start = steady_clock();
  std::int64_t rows = 0;
  bool only_read = false;
  const bool exported = results_.go_to_file() && can_be_nested(connection_, sql, false);
  if (verb == "DATABASE") {
    use_database(connection_, sql);
  } else if (const auto cursor = exported ? connection_.stream(sql) : connection_.open(sql);
             cursor->columns().empty()) {
    rows = cursor->finish();
  } else {
    rows = results_.show(*cursor);
    only_read = verb == "SELECT";
  }
  if (step_ != nullptr && verb != "DATABASE") step_->witness.ran(statement.text);
  if (only_read) return rows;
  if (verb != "DATABASE") transactions_.note_change();
  connection_.forget_settings();
  const char* name = count_name(statement);
  if (name != nullptr) uncommitted_[name] += rows;
  if (verb == "DELETE" && rows > 0 && step_ != nullptr && step_->ledger != nullptr)
    step_->ledger->record_delete(statement.text);
  const std::string title = verb.substr(0, 1) + to_lower(verb.substr(std::min<std::size_t>(verb.size(), 1)));
  const char* fate = verb == "INSERT" ? "added" : verb == "DELETE" ? "removed" : "changed";
  out_.line("\n *** {} completed.{}\n *** Total elapsed time was {}.\n", title,
            name != nullptr ? fmt::format(" {} {}.", rows_in_words(rows), fate) : "",
            format_duration(steady_clock() - start));
  return rows;
}

}  // namespace etl::data
