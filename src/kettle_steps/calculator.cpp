#include <fmt/args.h>
#include <fmt/format.h>

#include <algorithm>

#include "kettle_steps/common.hpp"
#include "kettle_steps/digests.hpp"
#include "kettle_steps/text_edits.hpp"

namespace etl::kettle {
namespace {

// In the expression, {a}, {b} and {c} are the fields in the type of the first. A second letter asks for another type:
// i for Integer, n for Number, s for String, d for Date, t for text with no mask. {type} is the name of the first
// field's.
struct Calculation {
  std::string_view code;
  ValueType usual;  // the result's type unless the step names one; None is the first field's
  std::string_view expression;
};

constexpr auto kCalculationTable = std::to_array<Calculation>({
    {"COPY_FIELD", ValueType::None, "{a}"},
    {"NVL", ValueType::None, "coalesce({a}, {b})"},
    {"ADD", ValueType::Number, "{a} + {b}"},
    {"ADD3", ValueType::Number, "{a} + {b} + {c}"},
    {"SUBTRACT", ValueType::Number, "{a} - {b}"},
    {"MULTIPLY", ValueType::Number, "{a} * {b}"},
    {"DIVIDE", ValueType::Number, "kettle_divide({a}, {b})"},
    {"REMAINDER", ValueType::Number, "{a} % {b}"},
    {"SQUARE", ValueType::Number, "{a} * {a}"},
    {"SQUARE_ROOT", ValueType::Number, "kettle_as(kettle_sqrt({an}), '{type}')"},
    {"PERCENT_1", ValueType::Number, "kettle_divide(100 * {a}, {b})"},
    {"PERCENT_2", ValueType::Number, "{a} - kettle_divide({a} * {b}, 100)"},
    {"PERCENT_3", ValueType::Number, "{a} + kettle_divide({a} * {b}, 100)"},
    {"COMBINATION_1", ValueType::Number, "{a} + {b} * {c}"},
    {"COMBINATION_2", ValueType::Number, "kettle_as(kettle_sqrt({an} * {an} + {bn} * {bn}), '{type}')"},
    {"ROUND_1", ValueType::Integer, "kettle_round({a}, 0, -1)"},
    {"ROUND_2", ValueType::Number, "kettle_round({a}, {bi}, {mode})"},
    {"ROUND_STD_1", ValueType::Integer, "kettle_round({a}, 0, 4)"},
    {"ROUND_STD_2", ValueType::Number, "kettle_round({a}, {bi}, 4)"},
    {"ROUND_CUSTOM_1", ValueType::Number, "kettle_round({a}, 0, {bi})"},
    {"ROUND_CUSTOM_2", ValueType::Number, "kettle_round({a}, {bi}, {ci})"},
    {"CEIL", ValueType::Integer, "kettle_round({a}, 0, 2)"},
    {"FLOOR", ValueType::Integer, "kettle_round({a}, 0, 3)"},
    {"ABS", ValueType::Integer, "abs({a})"},
    {"ADD_DAYS", ValueType::Date, "add_days({ad}, {bi})"},
    {"ADD_MONTHS", ValueType::Date, "add_months({ad}, {bi})"},
    {"ADD_HOURS", ValueType::Date, "kettle_as(kettle_as({ad}, 'Integer') + {bi} * 3600000, 'Date')"},
    {"ADD_MINUTES", ValueType::Date, "kettle_as(kettle_as({ad}, 'Integer') + {bi} * 60000, 'Date')"},
    {"ADD_SECONDS", ValueType::Date, "kettle_as(kettle_as({ad}, 'Integer') + {bi} * 1000, 'Date')"},
    {"ADD_TIME_TO_DATE", ValueType::Date,
     "kettle_as(kettle_as({ad}, 'Integer') + coalesce(kettle_time_of_day(nullif({bs}, ''), {clock}), 0), 'Date')"},
    {"REMOVE_TIME_FROM_DATE", ValueType::Date, "date_of({ad})"},
    {"YEAR_OF_DATE", ValueType::Integer, "year({ad})"},
    {"QUARTER_OF_DATE", ValueType::Integer, "quarter({ad})"},
    {"MONTH_OF_DATE", ValueType::Integer, "month({ad})"},
    {"DAY_OF_YEAR", ValueType::Integer, "day_of_year({ad})"},
    {"DAY_OF_MONTH", ValueType::Integer, "day({ad})"},
    {"DAY_OF_WEEK", ValueType::Integer, "weekday({ad}) % 7 + 1"},
    {"WEEK_OF_YEAR", ValueType::Integer, "kettle_week({ad})"},
    {"WEEK_OF_YEAR_ISO8601", ValueType::Integer, "week({ad})"},
    {"YEAR_OF_DATE_ISO8601", ValueType::Integer, "year(add_days(week_start({ad}), 3))"},
    {"HOUR_OF_DAY", ValueType::Integer, "hour({ad})"},
    {"MINUTE_OF_HOUR", ValueType::Integer, "minute({ad})"},
    {"SECOND_OF_MINUTE", ValueType::Integer, "second({ad})"},
    {"DATE_DIFF", ValueType::Integer, "div(kettle_span({ad}, {bd}), 86400000)"},
    {"DATE_DIFF_HR", ValueType::Integer, "div(kettle_span({ad}, {bd}), 3600000)"},
    {"DATE_DIFF_MN", ValueType::Integer, "div(kettle_span({ad}, {bd}), 60000)"},
    {"DATE_DIFF_SEC", ValueType::Integer, "div(kettle_span({ad}, {bd}), 1000)"},
    {"DATE_DIFF_MSEC", ValueType::Integer, "kettle_span({ad}, {bd})"},
    {"DATE_WORKING_DIFF", ValueType::Integer, "kettle_working_days({ad}, {bd})"},
    {"STRING_LEN", ValueType::Integer, "coalesce(length({at}), 0)"},
    {"LEVENSHTEIN_DISTANCE", ValueType::Integer, "kettle_levenshtein({at}, {bt})"},
    {"DAMERAU_LEVENSHTEIN", ValueType::Integer, "kettle_damerau({at}, {bt})"},
    {"JARO", ValueType::Number, "kettle_jaro({at}, {bt})"},
    {"JARO_WINKLER", ValueType::Number, "kettle_jaro_winkler({at}, {bt})"},
});

// These need more than the fields.
constexpr auto kOutsideCalculations = std::to_array<Calculation>({{"CRC32", ValueType::Integer},
                                                                  {"ADLER32", ValueType::Integer},
                                                                  {"MD5", ValueType::String},
                                                                  {"SHA1", ValueType::String},
                                                                  {"LOAD_FILE_CONTENT_BINARY", ValueType::Binary},
                                                                  {"SUBSTITUTE_VARIABLE", ValueType::String}});

const Calculation* find_calculation(std::span<const Calculation> table, std::string_view code) {
  const auto found = std::ranges::find(table, code, &Calculation::code);
  return found == table.end() ? nullptr : &*found;
}

// Some calculations mean something else for text, booleans or dates.
std::string_view special_form(std::string_view code, ValueType first, ValueType second) {
  if (code == "ADD" && first == ValueType::String) return "{a} || {b}";
  if (code == "ADD3" && first == ValueType::String) return "{a} || {b} || {c}";
  if (code == "ADD" && first == ValueType::Boolean) return "{ai} + {bi} > 0";
  if (code == "ADD3" && first == ValueType::Boolean) return "{ai} + {bi} + {ci} > 0";
  if (code == "SUBTRACT" && !is_numeric(first)) return "{ai} - {bi}";
  if (code == "MULTIPLY" && first == ValueType::String) return "repeat({a}, {bi})";
  return code == "MULTIPLY" && second == ValueType::String ? "repeat({bs}, {ai})" : "";
}

std::string calculated(const Step& step, const Rows& rows, const Element& line, const Calculation& calculation,
                       ValueType wanted) {
  const ValueType own = value_type(rows.field(line.text("field_a")));
  const ValueType first = calculation.code == "REMAINDER" ? wanted : own;
  const ValueType second = line.has("field_b") ? value_type(rows.field(line.text("field_b"))) : ValueType::None;
  fmt::dynamic_format_arg_store<fmt::format_context> values;
  for (const std::string letter : {"a", "b", "c"}) {
    if (!line.has("field_" + letter)) continue;
    const std::string field = rows.at(line.text("field_" + letter));
    values.push_back(fmt::arg(letter.c_str(), converted(field, first)));
    for (const auto& [suffix, type] : {std::pair('i', ValueType::Integer),
                                       {'n', ValueType::Number},
                                       {'s', ValueType::String},
                                       {'d', ValueType::Date}})
      values.push_back(fmt::arg((letter + suffix).c_str(), converted(field, type)));
    values.push_back(fmt::arg((letter + 't').c_str(), unformatted_text(field)));
  }
  values.push_back(fmt::arg("type", std::string(name_of(first))));
  values.push_back(fmt::arg("mode", step.variables->get("ROUND_2_MODE") == "ROUND_HALF_EVEN" ? 6 : -1));
  const std::string clock = line.has("field_c") ? unformatted_text(rows.at(line.text("field_c"))) : "null";
  values.push_back(fmt::arg("clock", fmt::format("coalesce({}, 'HH:mm:ss')", clock)));
  const std::string_view special = special_form(calculation.code, first, second);
  try {
    return fmt::vformat(special.empty() ? calculation.expression : special, values);
  } catch (const fmt::format_error&) {
    fail("the calculation of {} lacks a field", line.text("field_name"));
  }
}

std::optional<std::string> from_outside(const Step& step, std::string_view code, const std::string& text) {
  if (code == "SUBSTITUTE_VARIABLE") return step.expand(text);
  if (text.empty()) return code.ends_with("32") ? std::optional("0") : std::nullopt;
  const fs::path path = step.run.site.path(text);
  if (!step.xml.flag("failIfNoFile") && !fs::is_regular_file(path)) return from_outside(step, code, {});
  const std::string bytes = read_file(path);
  return code == "LOAD_FILE_CONTENT_BINARY" ? data::to_hex(bytes) : digest_of(code, bytes);
}

// The mask serves to read the result, if that is text, or to print it.
Style result_style(const Element& line, ValueType type) {
  Style style = read_style(line, type);
  if (!line.child("conversion_mask") && (type == ValueType::Integer || type == ValueType::Number))
    style.mask = type == ValueType::Integer ? "0" : "0.0";
  return style;
}

void calculate_line(const Step& step, const Rows& rows, const Element& line) {
  const std::string code = to_upper(line.word("calc_type"));
  const Calculation* plain = find_calculation(kCalculationTable, code);
  const Calculation* outside = find_calculation(kOutsideCalculations, code);
  ValueType type = read_type(line, "value_type");
  if (type == ValueType::None)
    type = plain != nullptr ? plain->usual : outside != nullptr ? outside->usual : ValueType::String;
  if (type == ValueType::None) type = value_type(rows.field(line.text("field_a")));
  const Style style = result_style(line, type);
  const Field field = make_field(line.text("field_name"), type, style);
  const Style masked{
      .mask = style.mask, .decimal = style.decimal, .grouping = style.grouping, .currency = style.currency};
  if (code == "CONSTANT" || code == "-") {
    rows.add(field, constant(field, code == "-" ? "" : line.text("field_a")));
  } else if (outside != nullptr) {
    rows.add_by_row({make_field(field.name, outside->usual, style)},
                    [&step, code, text = FieldText(rows, line.text("field_a"))](const Chunk& chunk, std::size_t row) {
                      return Values{from_outside(step, code, text(chunk, row))};
                    });
    const std::size_t last = rows.fields().size() - 1;
    if (type != outside->usual) rows.set(last, converted(rows.at(last), type, masked));
  } else {
    std::string value = plain != nullptr ? calculated(step, rows, line, *plain, type)
                                         : edited_text(code, unformatted_text(rows.at(line.text("field_a"))));
    // The native functions give a Timestamp for a Date.
    const bool of_date = code == "NVL" && value_type(rows.field(line.text("field_a"))) == ValueType::Date;
    if (of_date || (plain != nullptr && plain->usual == ValueType::Date)) value = converted(value, ValueType::Date);
    rows.add(field, converted(value, type, masked));
  }
}

OperatorPtr translate_calculator(Step& step) {
  std::vector<Element> lines = step.xml.list("calculation");
  std::erase_if(lines, [](const Element& line) { return !line.has("field_name"); });
  for (const Element& line : lines) {
    const std::string code = to_upper(line.word("calc_type"));
    result_style(line, read_type(line, "value_type"));
    if (code != "CONSTANT" && code != "-" && find_calculation(kCalculationTable, code) == nullptr &&
        find_calculation(kOutsideCalculations, code) == nullptr && edited_text(code, "x").empty())
      line.unsupported("the calculation " + code);
  }
  step.error_code = "CALC001";
  step.one_copy_suffices = true;
  return chain([&step, lines](const Rows& rows) {
    std::vector<std::size_t> temporary;
    for (const Element& line : lines) {
      calculate_line(step, rows, line);
      if (line.flag("remove")) temporary.push_back(rows.fields().size() - 1);
    }
    rows.drop(temporary);
  });
}

const StepKinds kCalculator{{"Calculator", translate_calculator, Input::Needed,
                             "Metaphone, Needleman-Wunsch, HTML's entities, checks of XML, guessing an encoding"}};

}  // namespace
}  // namespace etl::kettle
