#include "data_commands/printing.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "data_commands/session.hpp"
#include "rows/values.hpp"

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

}  // namespace

void print_rows(Cursor& cursor, bool json, bool aligned) {
  json ? print_json(cursor) : aligned ? print_table(cursor) : print_plain(cursor);
}

}  // namespace etl::data
