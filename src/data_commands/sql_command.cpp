#include <unistd.h>

#include "base/saved_text.hpp"
#include "base/text.hpp"
#include "data_commands/printing.hpp"
#include "data_commands/session.hpp"
#include "warehouse/sql_hint.hpp"
#include "warehouse/sql_text.hpp"

namespace etl::data {
namespace {

void run_statement(Connection& connection, const Statement& statement, const Parameters& parameters, bool json) {
  const std::string sql = render_sql(statement.text, syntax_of(connection), parameters);
  const auto cursor = can_be_nested(connection, sql, false) ? connection.stream(sql) : connection.open(sql);
  static const bool terminal = ::isatty(STDOUT_FILENO) != 0;
  if (!cursor->columns().empty()) print_rows(*cursor, json, terminal);
  if (json && cursor->columns().empty()) print(fmt::format("{{\"changed\":{}}}\n", cursor->finish()));
  if (!json && terminal) print(fmt::format("({})\n", counted(cursor->finish(), "row")));
}

}  // namespace
}  // namespace etl::data

int etl_sql_command(const etl::Invocation& invocation) {
  using namespace etl;
  using namespace etl::data;
  const Session session(invocation);
  std::string text = invocation.arguments.at("statement");
  if (text == "-") text = saved_text(read_all(STDIN_FILENO, "standard input"), "standard input");
  const auto connection = connect(session.settings.connection(session.connection));
  connection->on_notice = [](std::string_view notice) { fmt::print(stderr, "{}\n", notice); };

  std::size_t count = 0;
  bool has_own_transactions = false;
  for (Script script(text, syntax_of(*connection)); const auto statement = script.next(); ++count)
    has_own_transactions = has_own_transactions || statement->controls_transaction();
  // One statement stands alone, as VACUUM must. Several are all or nothing, unless they say otherwise.
  const bool together = count > 1 && !has_own_transactions;
  if (together) connection->begin();
  const Parameters parameters(session.parameters);
  for (Script script(text, syntax_of(*connection)); const auto statement = script.next();
       connection->forget_settings()) {
    try {
      run_statement(*connection, *statement, parameters, invocation.json);
    } catch (const Error& error) {
      const std::string hint = lookalike_hint(*statement, syntax_of(*connection));
      if (count > 1) fail("line {}: {}: {}{}", statement->line, statement->summary(), error.what(), hint);
      if (hint.empty()) throw;
      fail("{}{}", error.what(), hint);
    }
  }
  if (together) connection->commit();
  return 0;
}
