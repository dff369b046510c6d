#include "host/user_sql.hpp"

#include "base/object_reader.hpp"
#include "base/text.hpp"
#include "host/statement_counts.hpp"
#include "warehouse/sql_hint.hpp"
#include "warehouse/table.hpp"

namespace etl::data {
namespace {

// Finds a script's faults before any of it runs. A BEGIN first with a COMMIT last says just what the step does anyway.
void vet(std::string_view text, const Syntax& syntax, bool in_transaction, const Parameters* parameters) {
  std::vector<Statement> statements;
  for (Script script(text, syntax); auto statement = script.next();) statements.push_back(std::move(*statement));
  if (statements.empty()) fail("there is no statement in it");
  const bool wrapped = statements.front().begins_transaction() && statements.back().commits();
  for (const Statement& statement : statements) {
    try {
      const bool wrapper = wrapped && (&statement == &statements.front() || &statement == &statements.back());
      if (in_transaction && statement.controls_transaction() && !wrapper) {
        fail("{} would break up the step's transaction; remove it, split the step, or set \"transaction\": false",
             statement.summary());
      }
      if (parameters != nullptr) render_sql(statement.text, syntax, *parameters);
    } catch (const Error& error) {
      fail("line {}: {}", statement.line, error.what());
    }
  }
}

}  // namespace

const char* count_name(const Statement& statement) {
  for (const std::string& word : statement.words) {
    if (word == "INSERT") return "inserted";
    if (word == "UPDATE" || word == "MERGE") return "updated";
    if (word == "DELETE") return "deleted";
    if (statement.words[0] != "WITH") break;
  }
  return nullptr;
}

UserSql::UserSql(std::string text, std::string origin, bool in_transaction)
    : text_(std::move(text)), origin_(std::move(origin)), in_transaction_(in_transaction) {
  std::optional<std::string> problem;
  for (const std::string_view name : {"sqlite", "postgresql", "mariadb", "oracle"}) {
    try {
      vet(text_, {find_dialect(name), [name] { return name == "mariadb"; }}, in_transaction_, nullptr);
      return;
    } catch (const Error& error) {
      if (!problem) problem = error.what();
    }
  }
  fail("{}: {}", origin_, *problem);
}

UserSql UserSql::from_option(const ObjectReader& options, std::string_view key, bool in_transaction) {
  if (!options.has(key)) return {};
  // The line feed keeps a comment at the end of one from swallowing the semicolon.
  return {join(options.texts(key), "\n;"), fmt::format("\"{}\"", key), in_transaction};
}

UserSql UserSql::from_option_or_file(const StepContext& context, const ObjectReader& options, std::string_view key,
                                     bool in_transaction) {
  if (options.has(key) == options.has("file")) options.reject(key, "or \"file\" must be given, and not both");
  if (options.has(key)) return from_option(options, key, in_transaction);
  const std::string name = options.required_text("file");
  if (context.attachment() == nullptr) options.reject("file", "was not stored with the job; apply the job again");
  return {*context.attachment(), name, in_transaction};
}

Counts UserSql::run(StepContext& context) const {
  Counts counts;
  if (text_.empty()) return counts;
  Connection& connection = context.warehouse();
  const Syntax syntax = syntax_of(connection);
  std::string place = origin_;
  std::optional<Statement> running;
  try {
    vet(text_, syntax, in_transaction_, &context.parameters);
    if (!in_transaction_) context.leave_transaction();
    bool own_transaction = false;
    for (Script script(text_, syntax); const auto statement = script.next();) {
      if (statement->controls_transaction()) {
        if (in_transaction_) continue;
        own_transaction = statement->begins_transaction();
      }
      place = fmt::format("{} line {}: {}", origin_, statement->line, statement->summary());
      running = statement;
      const Millis start = steady_clock();
      const std::string sql = render_sql(statement->text, syntax, context.parameters);
      const std::int64_t rows = connection.execute(sql);
      connection.forget_settings();
      context.witness.ran(statement->text);
      context.log("{}: {} in {}", place, counted(rows, "row"), format_duration(steady_clock() - start));
      const char* name = count_name(*statement);
      if (name == nullptr) continue;
      counts[name] += rows;
      if (rows > 0 && context.ledger != nullptr && std::string_view(name) == "deleted")
        context.ledger->record_delete(sql);
    }
    place = origin_;
    running.reset();
    if (own_transaction) fail("it begins a transaction and never commits it");
  } catch (const Error& error) {
    fail("{}: {}{}", place, error.what(), running ? lookalike_hint(*running, syntax) : "");
  }
  return counts;
}

UserQuery::UserQuery(const StepContext& context, const ObjectReader& options, std::string_view table_key) {
  if (options.has(table_key) == (options.has("query") || options.has("file"))) {
    options.reject(table_key, R"(or "query" or "file" must say what to read, and only one of them)");
  }
  if (options.has(table_key)) {
    table_ = options.required_text(table_key);
  } else {
    sql_ = UserSql::from_option_or_file(context, options, "query");
  }
}

std::string UserQuery::render(Connection& connection, const Parameters& parameters) const {
  if (table_.empty()) return render_single(sql_.text(), connection, parameters);
  return "SELECT * FROM " + table_sql(connection, parameters.expand(table_));
}

}  // namespace etl::data
