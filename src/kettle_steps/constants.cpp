// Steps whose values stand in the file, or in variables.

#include <algorithm>

#include "kettle_steps/common.hpp"

namespace etl::kettle {
namespace {

using Constants = std::vector<std::pair<Field, std::string>>;

bool is_blank_string(const Element& field) {
  return field.flag("set_empty_string") && read_type(field) == ValueType::String;
}

OperatorPtr adding(const Constants& constants, std::int64_t rows_made = 1) {
  return chain([constants, rows_made](const Rows& rows) {
    rows.start_with_one_row(rows_made);
    for (const auto& [field, value] : constants) rows.add(field, value);
  });
}

// Unlike other steps, it reads only numbers and dates by the mask, forgivingly, and does not pass the mask on.
OperatorPtr translate_constant(Step& step) {
  Constants constants;
  for (const Element& each : step.xml.list("fields/field")) {
    if (!each.has("name")) continue;
    const ValueType type = read_type(each);
    Style style = read_style(each, type);
    const Field field = make_field(each.text("name"), type, plain_style(type, style.length, style.precision));
    if (type != ValueType::Number && type != ValueType::Date) style = {};
    style.lenient_dates = true;
    style.lenient_numbers = type == ValueType::Number;
    std::string text = each.text("nullif");
    if (type == ValueType::Boolean && !text.empty()) text = same_name(text, "y") || same_name(text, "true") ? "Y" : "N";
    if (type == ValueType::Date && style.mask.empty() && text.find('/') < 3) style.mask = "M/d/yy h:mm a";
    constants.emplace_back(field, is_blank_string(each) ? "''" : constant(make_field(field.name, type, style), text));
  }
  step.one_copy_suffices = true;
  return adding(constants);
}

OperatorPtr translate_generator(Step& step) {
  step.xml.refuse_flag("never_ending", "rows without end");
  Constants constants;
  for (const Element& each : step.xml.list("fields/field")) {
    if (!each.has("name")) continue;
    const Field field = read_field(each);
    constants.emplace_back(field, is_blank_string(each) ? "''" : constant(field, each.text("nullif")));
  }
  const std::int64_t limit = step.integer("limit", -1);
  if (limit < 0 && !step.xml.flag("never_ending") && !(step.checking() && names_variable(step.xml.text("limit"))))
    fail("the limit \"{}\" is no number of rows", step.text("limit"));
  if (!step.sources.empty()) step.xml.unsupported("a hop to a generator of rows");
  return adding(constants, limit);
}

OperatorPtr translate_grid(Step& step) {
  const std::vector<Element> columns = step.xml.list("fields/field");
  const std::vector<Element> lines = step.xml.list("data/line");
  Schema fields;
  std::vector<Values> table(lines.size());
  for (const Element& column : columns) {
    const std::size_t position = fields.size();
    add_field(fields, read_field(column));
    const Parser parser(fields.back(), column.text("field_null_if"));
    for (std::size_t line = 0; line < lines.size(); ++line) {
      const std::vector<Element> items = lines[line].list("item");
      const std::string text = position < items.size() ? items[position].text() : std::string();
      std::string scratch;
      std::string spelt;
      const Cell cell = is_blank_string(column) ? Cell::of_bytes("") : parser.parse(text, scratch);
      table[line].emplace_back();
      if (!cell.null) table[line].back() = flow::cell_text(cell, fields.back().type, spelt);
    }
  }
  return make_source(fields, [table] { return table; });
}

OperatorPtr translate_get_variable(Step& step) {
  const std::vector<Element> wanted = step.xml.list("fields/field");
  int longest = -1;
  for (const Element& each : wanted)
    longest = std::max(longest, static_cast<int>(data::count_characters(step.variables->expand(each, "variable"))));
  Constants constants;
  for (const Element& each : wanted) {
    Field field = read_field(each);
    Style style = style_of(field);
    if (style.length < 0) style.length = longest;
    field.style = style;
    const std::string text = step.checking() ? std::string() : step.variables->expand(each, "variable");
    const bool is_text = value_type(field) == ValueType::String && each.has("variable");
    constants.emplace_back(field, is_text ? quote_text(trimmed(text, style.trim)) : constant(field, text));
  }
  return adding(constants);
}

const StepKinds kConstants{{"Constant", translate_constant},
                           {"RowGenerator", translate_generator, Input::Optional, "Rows without end"},
                           {"DataGrid", translate_grid, Input::Optional},
                           {"GetVariable", translate_get_variable, Input::Optional}};

}  // namespace
}  // namespace etl::kettle
