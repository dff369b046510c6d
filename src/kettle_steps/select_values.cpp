// Steps that choose, rename and convert fields.

#include <algorithm>

#include "kettle/plumbing.hpp"
#include "kettle_steps/common.hpp"

namespace etl::kettle {
namespace {

constexpr int kUnchanged = -2;

void resize(const Element& change, Style& style) {
  if (const int length = change.small_integer("length", kUnchanged); length != kUnchanged) style.length = length;
  if (const int digits = change.small_integer("precision", kUnchanged); digits != kUnchanged) style.precision = digits;
}

std::vector<std::size_t> others_by_name(const Schema& fields, const std::vector<std::size_t>& chosen) {
  std::vector<std::size_t> others;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (std::ranges::count(chosen, i) == 0) others.push_back(i);
  }
  std::ranges::stable_sort(others, {}, [&](std::size_t i) { return std::string_view(fields[i].name); });
  return others;
}

// The whole step is one selection, so that a row that it rejects is still as it came.
struct Selection {
  Schema fields;
  Texts values;
};

Selection chosen_fields(const Rows& rows, const Element& xml) {
  Selection chosen;
  std::vector<std::size_t> positions;
  for (const Element& each : xml.list("fields/field")) {
    Field field = rows.fields()[positions.emplace_back(rows.position(each.text("name")))];
    Style style = style_of(field);
    resize(each, style);
    field.name = each.text("rename", field.name);
    field.style = style;
    add_field(chosen.fields, field);
  }
  if (positions.empty()) {
    positions = positions_of(rows, {});
    chosen.fields = rows.fields();
  } else if (xml.flag("fields/select_unspecified")) {
    for (const std::size_t other : others_by_name(rows.fields(), positions))
      add_field(chosen.fields, rows.fields()[positions.emplace_back(other)]);
  }
  for (const std::size_t position : positions) chosen.values.push_back(rows.at(position));
  for (const std::string& name : names_in(xml, "fields/remove")) {
    const auto position = static_cast<std::ptrdiff_t>(position_in(chosen.fields, name));
    chosen.fields.erase(chosen.fields.begin() + position);
    chosen.values.erase(chosen.values.begin() + position);
  }
  return chosen;
}

Style changed_style(const Element& change, Style style) {
  style.mask = change.text("conversion_mask", style.mask);
  style.decimal = change.text("decimal_symbol", style.decimal);
  style.grouping = change.text("grouping_symbol", style.grouping);
  style.currency = change.text("currency_symbol", style.currency);
  style.zone = change.word("date_format_timezone");
  style.lenient_dates = change.flag("date_format_lenient");
  style.lenient_numbers = change.flag("lenient_string_to_number");
  return style;
}

void change_fields(Selection& chosen, const Element& xml) {
  // A new name may be one that a later change still means by its old owner.
  const Schema before = chosen.fields;
  for (const Element& change : xml.list("fields/meta")) {
    const std::size_t position = position_in(before, change.text("name"));
    const ValueType type = read_type(change);
    Style style = changed_style(change, style_of(before[position]));
    if (type != value_type(before[position])) chosen.values[position] = converted(chosen.values[position], type, style);
    resize(change, style);
    chosen.fields[position].name = change.text("rename", before[position].name);
    chosen.fields[position].style = style;
  }
}

void check_change(const Element& change) {
  const ValueType type = read_type(change);
  const Style style = changed_style(change, read_style(change, type));
  const std::string locale = change.word("date_format_locale", "en_US");
  // Of a mask for a field of unknown type, only the letters tell that it is a date's.
  const bool has_names =
      style.mask.find("MMM") != std::string::npos || style.mask.find_first_of("EawWG") != std::string::npos;
  if (!locale.starts_with("en") && !is_numeric(type) && has_names)
    change.unsupported("names of months or days in the locale " + locale);
  if (!style.zone.empty()) date_mask(ValueType::Date, {.zone = style.zone});
  if (type == ValueType::Binary && !same_name(change.word("encoding", "UTF-8"), "UTF-8"))
    change.unsupported("text as bytes in an encoding other than UTF-8");
}

OperatorPtr translate_select(Step& step) {
  for (const Element& change : step.xml.list("fields/meta")) check_change(change);
  if (step.variables->is_on("KETTLE_COMPATIBILITY_SELECT_VALUES_TYPE_CHANGE_USES_TYPE_DEFAULTS"))
    step.xml.unsupported("KETTLE_COMPATIBILITY_SELECT_VALUES_TYPE_CHANGE_USES_TYPE_DEFAULTS");
  step.error_code = "SELECT001";
  step.one_copy_suffices = true;
  return chain([&step](const Rows& rows) {
    Selection chosen = chosen_fields(rows, step.xml);
    change_fields(chosen, step.xml);
    rows.select(chosen.values, chosen.fields);
  });
}

void rename_fields(const Rows& rows, const Renames& renames, bool required) {
  for (const auto& [from, to] : renames) {
    if (required || data::find_field(rows.fields(), from)) rows.fields()[rows.position(from)].name = to;
  }
}

OperatorPtr translate_mapping_input(Step& step) {
  return chain([&step](const Rows& rows) {
    rename_fields(rows, step.renames, true);
    std::vector<std::size_t> positions;
    for (const std::string& name : names_in(step.xml, "fields/field")) positions.push_back(rows.position(name));
    if (!step.xml.flag("fields/select_unspecified")) return;
    for (const std::size_t other : others_by_name(rows.fields(), positions)) positions.push_back(other);
    rows.keep(positions);
  });
}

OperatorPtr translate_mapping_output(Step& step) {
  return chain([&step](const Rows& rows) { rename_fields(rows, step.renames, false); });
}

// A mapping's own steps take its place. One is left only in a check that cannot tell which file is meant.
OperatorPtr translate_unknown_mapping(Step& /*step*/) { return make_pass(); }

const StepKinds kSelecting{
    {"SelectValues", translate_select, Input::Needed, "Names of months and days in other languages than English"},
    {"Mapping", translate_unknown_mapping, Input::Optional, "Several copies"},
    {"SimpleMapping", translate_unknown_mapping, Input::Optional, "Several copies"},
    {"MappingInput", translate_mapping_input},
    {"MappingOutput", translate_mapping_output}};

}  // namespace
}  // namespace etl::kettle
