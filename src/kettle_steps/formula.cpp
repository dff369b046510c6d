#include "kettle_steps/formula.hpp"

#include <fmt/args.h>

#include <algorithm>

#include "kettle_steps/common.hpp"

namespace etl::kettle {
namespace {

// Each argument is converted as its letter says: n to an exact number, i to an Integer, f to a Number, s to text (NULL
// being empty), b to a Boolean, d to a Timestamp, and x not at all. The result's letter tells its type. With `*` the
// last letter serves for any number of arguments, which {all} lists.
struct FormulaFunction {
  std::string_view name;
  std::string_view arguments;
  char result;
  std::string_view expression;
};

constexpr auto kFormulaFunctions = std::to_array<FormulaFunction>({
    {"+", "nn", 'n', "({0} + {1})"},
    {"-", "nn", 'n', "({0} - {1})"},
    {"*", "nn", 'n', "({0} * {1})"},
    {"/", "nn", 'n', "kettle_divide({0}, {1})"},
    {"^", "ff", 'f', "power({0}, {1})"},
    {"&", "ss", 's', "({0} || {1})"},
    {"NEGATE", "n", 'n', "(-{0})"},
    {"TRUE", "", 'b', "true"},
    {"FALSE", "", 'b', "false"},
    {"NA", "", 's', "null"},
    {"NOT", "b", 'b', "(not {0})"},
    {"AND", "b*", 'b', "({and})"},
    {"OR", "b*", 'b', "({or})"},
    {"XOR", "bb", 'b', "({0} <> {1})"},
    {"ISBLANK", "x", 'b', "({0} is null)"},
    {"ISNA", "x", 'b', "({0} is null)"},
    {"ISEVEN", "i", 'b', "({0} % 2 = 0)"},
    {"ISODD", "i", 'b', "({0} % 2 <> 0)"},
    {"ABS", "n", 'n', "abs({0})"},
    {"INT", "n", 'n', "floor({0})"},
    {"MOD", "nn", 'n', "(({0} % {1} + {1}) % {1})"},
    {"POWER", "ff", 'f', "power({0}, {1})"},
    {"SQRT", "f", 'f', "sqrt({0})"},
    {"EXP", "f", 'f', "exp({0})"},
    {"LN", "f", 'f', "ln({0})"},
    {"LOG10", "f", 'f', "log10({0})"},
    {"PI", "", 'f', "cast('3.141592653589793' as float)"},
    {"SUM", "n*", 'n', "({sum})"},
    {"AVERAGE", "n*", 'n', "kettle_divide({sum}, {count})"},
    {"MIN", "n*", 'n', "least({all})"},
    {"MAX", "n*", 'n', "greatest({all})"},
    {"VALUE", "n", 'n', "{0}"},
    {"TEXT", "s", 's', "{0}"},
    {"CONCATENATE", "s*", 's', "concat({all})"},
    {"LEN", "s", 'i', "length({0})"},
    {"LOWER", "s", 's', "lower({0})"},
    {"UPPER", "s", 's', "upper({0})"},
    {"PROPER", "s", 's', "kettle_init_cap({0})"},
    {"TRIM", "s", 's', "trim(regexp_replace({0}, '\\s+', ' '))"},
    {"LEFT", "s", 's', "left({0}, 1)"},
    {"LEFT", "si", 's', "left({0}, {1})"},
    {"RIGHT", "s", 's', "right({0}, 1)"},
    {"RIGHT", "si", 's', "right({0}, {1})"},
    {"MID", "sii", 's', "substr({0}, {1}, {2})"},
    {"REPT", "si", 's', "repeat({0}, {1})"},
    {"EXACT", "ss", 'b', "({0} = {1})"},
    {"FIND", "ss", 'i', "nullif(instr({1}, {0}), 0)"},
    {"FIND", "ssi", 'i', "(nullif(instr(substr({1}, {2}), {0}), 0) + {2} - 1)"},
    {"SUBSTITUTE", "sss", 's', "replace({0}, {1}, {2})"},
    {"REPLACE", "siis", 's', "(left({0}, {1} - 1) || {3} || substr({0}, {1} + {2}))"},
    {"DATE", "iii", 'd', "add_days(add_months(make_date({0}, 1, 1), {1} - 1), {2} - 1)"},
    {"DATEVALUE", "d", 'd', "date_of({0})"},
    {"YEAR", "d", 'i', "year({0})"},
    {"MONTH", "d", 'i', "month({0})"},
    {"DAY", "d", 'i', "day({0})"},
    {"HOUR", "d", 'i', "hour({0})"},
    {"MINUTE", "d", 'i', "minute({0})"},
    {"SECOND", "d", 'i', "second({0})"},
    {"WEEKDAY", "d", 'i', "(weekday({0}) % 7 + 1)"},
    {"DAYS", "dd", 'i', "days_between({0}, {1})"},
    {"NOW", "", 'd', "{now}"},
    {"TODAY", "", 'd', "date_of({now})"},
});

constexpr std::array<std::string_view, 6> kFormulaComparisons{"=", "<>", "<", "<=", ">", ">="};

const FormulaFunction* find_formula_function(const Formula& call) {
  const auto* found = std::ranges::find_if(kFormulaFunctions, [&](const FormulaFunction& each) {
    const std::size_t count = call.arguments.size();
    return each.name == call.text && (each.arguments.ends_with('*') ? count > 0 : count == each.arguments.size());
  });
  return found == kFormulaFunctions.end() ? nullptr : found;
}

bool is_comparison(const Formula& call) { return std::ranges::count(kFormulaComparisons, call.text) > 0; }
bool is_choice(const Formula& call) {
  return call.text == "IF" && (call.arguments.size() == 2 || call.arguments.size() == 3);
}
bool is_type_test(const Formula& call) {
  return (call.text == "ISTEXT" || call.text == "ISNUMBER" || call.text == "ISLOGICAL") && call.arguments.size() == 1;
}

void check_formula(const Element& line, const Formula& formula) {
  for (const Formula& argument : formula.arguments) check_formula(line, argument);
  if (formula.form == Formula::Form::Call && !is_comparison(formula) && !is_choice(formula) && !is_type_test(formula) &&
      find_formula_function(formula) == nullptr)
    line.unsupported(
        fmt::format("the function {} with {}", formula.text, counted(std::ssize(formula.arguments), "argument")));
}

struct Typed {
  std::string value;
  ValueType type = ValueType::None;  // None is NULL
};

ValueType type_of_letter(char letter) {
  using enum ValueType;
  return std::array{
      BigNumber, Integer, Number, String, Boolean, Timestamp, None}[std::string_view("nifsbdx").find(letter)];
}

// No field's mask counts here. Dates are days since 1899-12-30, as in a spreadsheet.
std::string as_type(const Typed& given, ValueType type) {
  const std::string& value = given.value;
  if (given.type == type || type == ValueType::None) return value;
  if (given.type == ValueType::None) return constant(make_field({}, type), "");
  if (given.type == ValueType::Boolean && type == ValueType::String)
    return fmt::format("case {} when true then 'true' when false then 'false' end", value);
  if (is_moment(given.type) && is_numeric(type))
    return converted(
        fmt::format("kettle_divide(cast(kettle_span({}, '1899-12-30 00:00:00') as decimal), 86400000)", value), type);
  if (is_numeric(given.type) && is_moment(type))
    return converted(fmt::format("add_seconds('1899-12-30 00:00:00', kettle_as(round({} * 86400), 'Integer'))", value),
                     type);
  if (given.type == ValueType::Number && type == ValueType::Integer)
    return converted(fmt::format("trunc({})", value), type);
  if (given.type == ValueType::String && is_moment(type))
    return converted(fmt::format("cast(nullif({}, '') as timestamp)", value), type);
  const bool printed = is_numeric(given.type) && type == ValueType::String;
  return converted(value, type, {.mask = printed ? "0.####################" : "", .trim = Trim::Both});
}

class FormulaWriter {
 public:
  FormulaWriter(const Step& step, const Rows& rows) : step_(step), rows_(rows) {}

  Typed write(const Formula& formula) const {
    if (formula.form == Formula::Form::Text) return {quote_text(formula.text), ValueType::String};
    if (formula.form == Formula::Form::Field) return {rows_.at(formula.text), value_type(rows_.field(formula.text))};
    if (formula.form == Formula::Form::Number)
      return {constant(make_field({}, ValueType::BigNumber), formula.text), ValueType::BigNumber};
    std::vector<Typed> arguments;
    arguments.reserve(formula.arguments.size());
    for (const Formula& argument : formula.arguments) arguments.push_back(write(argument));
    if (is_comparison(formula)) return compare(formula.text, arguments[0], arguments[1]);
    if (is_choice(formula)) return choose(arguments);
    if (!is_type_test(formula)) return call(*find_formula_function(formula), arguments);
    const ValueType type = arguments[0].type;
    const bool fits = formula.text == "ISTEXT"     ? type == ValueType::String
                      : formula.text == "ISNUMBER" ? is_numeric(type)
                                                   : type == ValueType::Boolean;
    return {fits ? fmt::format("({} is not null)", arguments[0].value) : "false", ValueType::Boolean};
  }

 private:
  static Typed compare(std::string_view sign, const Typed& left, const Typed& right) {
    const auto either = [&](auto test) { return test(left.type) || test(right.type); };
    const ValueType type = either(is_moment)         ? ValueType::Timestamp
                           : either(is_numeric)      ? ValueType::BigNumber
                           : left.type == right.type ? left.type
                                                     : ValueType::String;
    // Text that is no number equals none.
    const auto side = [&](const Typed& given) {
      return given.type != ValueType::String ? as_type(given, type)
             : type == ValueType::String     ? fmt::format("coalesce({}, '')", given.value)
                                             : fmt::format("try({})", as_type(given, type));
    };
    return {fmt::format("kettle_true({} {} {}, {:d})", side(left), sign, side(right), sign == "<>"),
            ValueType::Boolean};
  }

  static Typed choose(const std::vector<Typed>& arguments) {
    const Typed& one = arguments[1];
    const Typed other = arguments.size() > 2 ? arguments[2] : Typed{"false", ValueType::Boolean};
    const auto both = [&](auto test) { return test(one.type) && test(other.type); };
    ValueType type = both(is_numeric)  ? ValueType::BigNumber
                     : both(is_moment) ? ValueType::Timestamp
                                       : ValueType::String;
    if (one.type == other.type || other.type == ValueType::None) type = one.type;
    if (one.type == ValueType::None) type = other.type;
    return {converted(fmt::format("if({}, {}, {})", as_type(arguments[0], ValueType::Boolean), as_type(one, type),
                                  as_type(other, type)),
                      type),
            type};
  }

  Typed call(const FormulaFunction& function, const std::vector<Typed>& arguments) const {
    Texts values;
    fmt::dynamic_format_arg_store<fmt::format_context> store;
    for (const Typed& argument : arguments) {
      const char letter = function.arguments[function.arguments.ends_with('*') ? 0 : values.size()];
      const std::string value = as_type(argument, type_of_letter(letter));
      store.push_back(values.emplace_back(letter == 's' ? fmt::format("coalesce({}, '')", value) : value));
    }
    for (const auto& [name, joint] : {std::pair("all", ", "), {"sum", " + "}, {"and", " and "}, {"or", " or "}})
      store.push_back(fmt::arg(name, join(values, joint)));
    store.push_back(fmt::arg("count", values.size()));
    const Field now = make_field({}, ValueType::Timestamp);
    store.push_back(fmt::arg("now", constant(now, Printer(now).text(Cell::of_number(step_.run.started)))));
    const ValueType type = function.name == "NA" ? ValueType::None : type_of_letter(function.result);
    const std::string value = fmt::vformat(function.expression, store);
    return {type == ValueType::Timestamp ? converted(value, type) : value, type};
  }

  const Step& step_;
  const Rows& rows_;
};

OperatorPtr translate_formula(Step& step) {
  std::vector<std::pair<Element, Formula>> lines;
  for (const Element& line : step.xml.list("formula")) {
    const std::string text = step.variables->expand(line, "formula_string");
    if (!line.has("field_name") || (step.checking() && names_variable(text))) continue;
    check_formula(line, lines.emplace_back(line, Formula::parse(text)).second);
  }
  step.one_copy_suffices = true;
  return chain([&step, lines](const Rows& rows) {
    for (const auto& [line, formula] : lines) {
      const Typed result = FormulaWriter(step, rows).write(formula);
      ValueType type = read_type(line, "value_type");
      if (line.has("replace_field")) {
        const std::size_t position = rows.position(line.text("replace_field"));
        rows.set(position, as_type(result, value_type(rows.fields()[position])));
        continue;
      }
      if (type == ValueType::None) type = result.type;
      const Style style =
          plain_style(type, line.small_integer("value_length", -1), line.small_integer("value_precision", -1));
      rows.add(make_field(line.text("field_name"), type, style), as_type(result, type));
    }
  });
}

const StepKinds kFormula{{"Formula", translate_formula, Input::Needed,
                          "Functions beyond the common ones of logic, numbers, text and dates"}};

}  // namespace
}  // namespace etl::kettle
