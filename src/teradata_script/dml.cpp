#include "teradata_script/dml.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <span>

#include "base/text.hpp"
#include "rows/moments.hpp"

namespace etl::data {
namespace {

// A token, or a whole reference to a field with its conversion.
struct Item {
  Token token;
  std::string space;  // before it
  std::optional<Operand> reference;

  bool is(std::string_view word) const { return !reference && to_upper(token.text) == word; }
};
using Items = std::span<Item>;

// The parts between the separators that stand outside brackets.
std::vector<Items> split_items(Items items, std::string_view separator) {
  std::vector<Items> parts;
  std::size_t begin = 0;
  int depth = 0;
  for (std::size_t i = 0; i < items.size(); ++i) {
    depth += items[i].is("(") ? 1 : items[i].is(")") ? -1 : 0;
    if (depth != 0 || !items[i].is(separator)) continue;
    parts.push_back(items.subspan(begin, i - begin));
    begin = i + 1;
  }
  parts.push_back(items.subspan(begin));
  return parts;
}

std::string column_name(const Item& item) {
  if (item.reference || (item.token.sort != Token::Sort::Word && item.token.sort != Token::Sort::Name)) return {};
  return item.token.sort == Token::Sort::Name ? unquoted(item.token) : std::string(item.token.text);
}

std::optional<Operand> constant_of(Items value) {
  if (value.size() == 2 && value[0].is("DATE")) value = value.subspan(1);
  if (value.size() == 1 && value[0].is("NULL")) return Operand{};
  if (value.size() == 1 && value[0].token.sort == Token::Sort::Text)
    return Operand{.constant = unquoted(value[0].token)};
  std::string number;
  for (const Item& item : value) number += item.reference ? ":" : item.space + std::string(item.token.text);
  if (value.empty() || !split_decimal(trim(number))) return std::nullopt;
  return Operand{.constant = std::string(trim(number))};
}

class DmlParser {
 public:
  explicit DmlParser(ScriptReader& in) : in_(in) { dml_.line = in.line(); }

  Dml parse() {
    if (in_.take_any({"INSERT INTO", "INSERT", "INS INTO", "INS"})) {
      dml_.table = in_.name();
      dml_.whole_record = in_.take(". *");
      if (!dml_.whole_record) read_insert();
    } else {
      const bool update = in_.take_any({"UPDATE", "UPD"});
      if (!update && !in_.take_any({"DELETE FROM", "DELETE", "DEL FROM", "DEL"})) in_.expect("INSERT");
      dml_.verb = update ? Dml::Verb::Update : Dml::Verb::Delete;
      dml_.table = in_.name();
      if (!update) in_.take("ALL");
      read_change(update);
    }
    in_.finish();
    return std::move(dml_);
  }

 private:
  std::string pattern_of(const std::string& format) {
    std::string pattern = to_upper(format);
    boost::replace_all(pattern, "Y4", "YYYY");
    boost::replace_all(pattern, "B", " ");
    // A fraction may follow the seconds anyway.
    pattern = pattern.substr(0, std::min(pattern.find(".S("), pattern.find("DS(")));
    const auto fits = [&](Kind kind) { return pattern_fits(pattern, kind); };
    if (pattern.find("MMM") != std::string::npos || !(fits(Kind::Date) || fits(Kind::Time) || fits(Kind::Timestamp)))
      in_.unsupported("the FORMAT " + shown(format));
    return pattern;
  }

  // Up to the closing bracket. The column's own type decides the conversion, so only a format matters.
  void read_conversion(Operand& operand) {
    while (!in_.take(")")) {
      if (in_.take("FORMAT")) {
        operand.pattern = pattern_of(in_.quoted());
      } else if (in_.take_any({"TIMESTAMP (", "TIME (", "DECIMAL (", "NUMERIC ("})) {
        do in_.number();
        while (in_.take(","));
        in_.expect(")");
      } else if (!in_.take_any(
                     {",", "DATE", "TIMESTAMP", "TIME", "INTEGER", "INT", "BIGINT", "SMALLINT", "BYTEINT", "FLOAT"})) {
        in_.unsupported("converting a field by " + shown(in_.peek().text));
      }
    }
  }

  // :f, :f (DATE, FORMAT '...'), TRIM(:f), or CAST(:f AS DATE FORMAT '...').
  void read_item(std::vector<Item>& items) {
    Item item;
    if (in_.take(": :")) {
      item.token = {Token::Sort::Symbol, "::"};
    } else if (in_.take(":")) {
      item.reference = Operand{.field = in_.word()};
      wrap(items, item);
    } else {
      item.token = in_.token();
    }
    items.push_back(std::move(item));
  }

  void wrap(std::vector<Item>& items, Item& item) {
    const auto inside = [&](std::string_view function) {
      return items.size() >= 2 && items.back().is("(") && items[items.size() - 2].is(function);
    };
    for (;; items.resize(items.size() - 2)) {
      while (in_.take("(")) read_conversion(*item.reference);
      if (inside("TRIM") && in_.take(")")) {
        item.reference->trimmed = true;
      } else if (inside("CAST") && in_.take("AS DATE FORMAT")) {
        item.reference->pattern = pattern_of(in_.quoted());
        in_.expect(")");
      } else {
        item.space = " ";
        return;
      }
    }
  }

  // To the end of the statement, or to the bracket that closes a list.
  std::vector<Item> read_items(bool list) {
    std::vector<Item> items;
    for (std::int64_t depth = 0;;) {
      const std::size_t before = in_.mark();
      const bool spaced = in_.done() || !in_.since(before).empty();
      if (in_.done() || (list && depth == 0 && in_.peek().text == ")")) break;
      const std::size_t count = items.size();
      read_item(items);
      if (spaced) items.back().space = " ";
      // Each TRIM or CAST that a reference took in had opened a bracket.
      depth -= static_cast<std::int64_t>(count + 1 - items.size()) / 2;
      depth += items.back().is("(") ? 1 : items.back().is(")") ? -1 : 0;
    }
    if (list) in_.expect(")");
    return items;
  }

  void bind(Items value, Operand::Role role, const std::string& column, std::size_t position = 0) {
    std::optional<Operand> constant = role == Operand::Role::Assigned ? constant_of(value) : std::nullopt;
    Operand* operand = constant                                  ? &dml_.operands.emplace_back(*constant)
                       : value.size() == 1 && value[0].reference ? &*value[0].reference
                                                                 : nullptr;
    if (operand == nullptr) {
      dml_.plain = false;
      return;
    }
    operand->role = role;
    operand->column = column;
    operand->position = position;
  }

  void bind_equation(Items equation, Operand::Role role) {
    if (equation.size() < 3 || column_name(equation[0]).empty() || !equation[1].is("=")) {
      dml_.plain = false;
    } else {
      bind(equation.subspan(2), role, column_name(equation[0]));
    }
  }

  void write(Items items) {
    for (const Item& item : items) {
      dml_.fragments.back().append(item.space).append(item.token.text);
      if (!item.reference) continue;
      dml_.operands.push_back(*item.reference);
      dml_.fragments.emplace_back(" ");
    }
  }

  void read_insert() {
    in_.take("VALUES");
    in_.expect("(");
    std::vector<Item> first = read_items(true);
    std::vector<Item> second = in_.take("VALUES (") ? read_items(true) : std::vector<Item>();
    std::vector<Items> values = split_items(second.empty() ? first : second, ",");
    std::vector<Items> columns = second.empty() ? std::vector<Items>() : split_items(first, ",");
    for (Items& value : values) {
      if (!second.empty() || value.size() < 3 || !value[1].is("=")) break;
      columns.push_back(value.first(1));
      value = value.subspan(2);
    }
    if (!columns.empty() && columns.size() != values.size())
      in_.malformed(fmt::format("the INSERT names {} columns and gives {} values", columns.size(), values.size()));
    std::vector<std::string> names;
    for (const Items column : columns) {
      if (column.size() != 1 || column_name(column[0]).empty()) in_.malformed("expected a list of columns");
      names.emplace_back(column[0].token.text);
    }
    dml_.fragments = {
        fmt::format("INSERT INTO {} {}VALUES (", dml_.table, names.empty() ? "" : "(" + join(names, ", ") + ") ")};
    for (std::size_t i = 0; i < values.size(); ++i) {
      bind(values[i], Operand::Role::Assigned, columns.empty() ? "" : column_name(columns[i][0]), i);
      write(values[i]);
      dml_.fragments.back() += i + 1 < values.size() ? "," : ")";
    }
  }

  void read_change(bool update) {
    std::vector<Item> items = read_items(false);
    const std::vector<Items> clauses = split_items(items, "WHERE");
    const bool sets = update && !clauses[0].empty() && clauses[0][0].is("SET");
    dml_.plain = clauses.size() == 2 && sets && split_items(clauses[1], "OR").size() == 1;
    if (sets) {
      for (const Items assignment : split_items(clauses[0].subspan(1), ","))
        bind_equation(assignment, Operand::Role::Assigned);
    }
    if (clauses.size() == 2) {
      for (const Items test : split_items(clauses[1], "AND")) bind_equation(test, Operand::Role::Key);
    }
    dml_.fragments = {(update ? "UPDATE " : "DELETE FROM ") + dml_.table + " "};
    write(items);
  }

  ScriptReader& in_;
  Dml dml_;
};

}  // namespace

bool is_dml_keyword(std::string_view keyword) {
  constexpr std::array<std::string_view, 6> kKeywords{"INSERT", "INS", "UPDATE", "UPD", "DELETE", "DEL"};
  return std::ranges::count(kKeywords, keyword) > 0;
}

Dml read_dml(ScriptReader& in) { return DmlParser(in).parse(); }

void name_all_fields(Dml& insert, const std::vector<std::string>& fields) {
  insert.whole_record = false;
  insert.fragments = {fmt::format("INSERT INTO {} VALUES (", insert.table)};
  for (const std::string& field : fields) {
    insert.operands.push_back({.field = field, .role = Operand::Role::Assigned, .position = insert.operands.size()});
    insert.fragments.emplace_back(insert.operands.size() < fields.size() ? ", " : ")");
  }
}

}  // namespace etl::data
