#include <unistd.h>

#include <algorithm>

#include "base/text.hpp"
#include "data_commands/session.hpp"
#include "rows/values.hpp"
#include "warehouse/sql_text.hpp"

namespace etl::data {
namespace {

void print_plain(Cursor& cursor) {
  std::string text;
  for (TextRows rows; cursor.next(rows); text.clear()) {
    for (std::size_t i = 0; i < rows.fields.size(); ++i) {
      text.append(rows.fields[i]).push_back((i + 1) % rows.width == 0 ? '\n' : '|');
    }
    print(text);
  }
}

// Only what every JSON reader keeps exactly is written as a number.
std::string json_value(std::string_view field, const Type& type) {
  constexpr std::int64_t kExactInJson = std::int64_t{1} << 53;
  if (is_null(field)) return "null";
  if (type.kind == Kind::Boolean && (field == "0" || field == "1")) return field == "1" ? "true" : "false";
  const auto number = type.kind == Kind::Integer || type.kind == Kind::Other ? parse_integer(field) : std::nullopt;
  const bool exact = number && *number > -kExactInJson && *number < kExactInJson && std::to_string(*number) == field;
  return exact ? std::string(field) : dump_json(Json(field));
}

void print_json(Cursor& cursor) {
  std::vector<std::string> names;
  for (const Field& field : cursor.columns()) {
    std::string name = dump_json(Json(field.name));
    for (int n = 2; std::ranges::count(names, name) > 0; ++n)
      name = dump_json(Json(fmt::format("{}_{}", field.name, n)));
    names.push_back(name);
  }
  std::string text = "[";
  bool first = true;
  for (TextRows rows; cursor.next(rows); text.clear()) {
    for (std::size_t i = 0; i < rows.fields.size(); ++i) {
      const std::size_t column = i % rows.width;
      text.append(column > 0 ? "," : std::exchange(first, false) ? "{" : ",\n{").append(names[column]).append(":");
      text.append(json_value(rows.fields[i], cursor.columns()[column].type))
          .append(column + 1 == rows.width ? "}" : "");
    }
    print(text);
  }
  print(text + "]\n");
}

// fmt knows which characters are twice as wide, but tells only by how much it pads.
std::size_t display_width(const std::string& text) {
  const std::size_t room = 2 * text.size() + 1;
  return room - (fmt::formatted_size("{:{}}", text, room) - text.size());
}

// Columns are as wide as the first batch needs, and widen later if they must.
void print_table(Cursor& cursor) {
  const Schema& columns = cursor.columns();
  std::vector<std::size_t> widths(columns.size(), 1);
  std::vector<std::string> cells;
  for (const Field& field : columns) cells.push_back(escape_bytes(field.name));
  TextRows rows;
  cursor.next(rows);
  bool heading = true;
  do {
    for (const std::string_view field : rows.fields) cells.push_back(is_null(field) ? "NULL" : escape_bytes(field));
    for (std::size_t i = 0; i < cells.size(); ++i) {
      widths[i % widths.size()] = std::max(widths[i % widths.size()], display_width(cells[i]));
    }
    for (std::size_t row = 0; row < cells.size(); row += widths.size()) {
      std::string line;
      std::string rule;
      for (std::size_t i = 0; i < widths.size(); ++i) {
        line +=
            fmt::format(fmt::runtime(columns[i].type.is_number() ? "{:>{}}  " : "{:<{}}  "), cells[row + i], widths[i]);
        if (heading) rule.append(widths[i], '-').append("  ");
      }
      print(fmt::format("{}\n", without_trailing_spaces(line)));
      if (std::exchange(heading, false)) print(fmt::format("{}\n", without_trailing_spaces(rule)));
    }
    cells.clear();
  } while (cursor.next(rows));
}

void run_statement(Connection& connection, const Statement& statement, const Parameters& parameters, bool json) {
  const std::string sql = render_sql(statement.text, syntax_of(connection), parameters);
  const bool is_query = !statement.words.empty() && (statement.words[0] == "SELECT" || statement.words[0] == "WITH");
  const auto cursor = is_query ? connection.stream(sql) : connection.open(sql);
  const bool terminal = ::isatty(STDOUT_FILENO) != 0;
  if (!cursor->columns().empty()) json ? print_json(*cursor) : terminal ? print_table(*cursor) : print_plain(*cursor);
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
  if (text == "-") text = read_all(STDIN_FILENO, "standard input");
  const auto connection = connect(session.settings.connection(session.connection));
  connection->on_notice = [](std::string_view notice) { fmt::print(stderr, "{}\n", notice); };

  std::vector<Statement> statements;
  for (Script script(text, syntax_of(*connection)); auto statement = script.next();) statements.push_back(*statement);
  // One statement stands alone, as VACUUM must. Several are all or nothing, unless they say otherwise.
  const bool together = statements.size() > 1 && std::ranges::none_of(statements, &Statement::controls_transaction);
  if (together) connection->begin();
  const Parameters parameters(session.parameters);
  for (Script script(text, syntax_of(*connection)); const auto statement = script.next();
       connection->forget_settings()) {
    try {
      run_statement(*connection, *statement, parameters, invocation.json);
    } catch (const Error& error) {
      if (statements.size() == 1) throw;
      fail("line {}: {}: {}", statement->line, statement->summary(), error.what());
    }
  }
  if (together) connection->commit();
  return 0;
}
