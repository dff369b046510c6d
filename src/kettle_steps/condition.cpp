#include "kettle_steps/condition.hpp"

#include <algorithm>

namespace etl::kettle {
namespace {

enum class Test : std::uint8_t {
  Equal,
  Unequal,
  Less,
  AtMost,
  Greater,
  AtLeast,
  Regexp,
  Null,
  NotNull,
  InList,
  Contains,
  Starts,
  Ends,
  Like,
  True
};

Test read_test(const Element& condition) {
  return static_cast<Test>(
      condition.choice("function", {"=", "<>", "<", "<=", ">", ">=", "REGEXP", "IS NULL", "IS NOT NULL", "IN LIST",
                                    "CONTAINS", "STARTS WITH", "ENDS WITH", "LIKE", "TRUE"}));
}

struct Operand {
  Field field;
  std::string value;
  bool is_constant = false;  // and not NULL
};

Operand right_constant(const Element& value) {
  const ValueType type = read_type(value);
  const std::string text = value.flag("isnull") ? std::string() : value.text("text");
  // The file has the value in a fixed notation, whatever its mask.
  const Field stored = make_field("the condition", type, {.trim = Trim::Both});
  Style style = plain_style(type, value.small_integer("length", -1), value.small_integer("precision", -1));
  style.mask = value.text("mask", style.mask);
  return {make_field({}, type, style), constant(stored, text), !trim(text).empty()};
}

Operand right_operand(const Rows& rows, const Element& condition) {
  const Element value = condition.child("value");
  const bool has_constant = value.has("text") && !value.flag("isnull");
  if (has_constant || !condition.has("rightvalue")) return right_constant(value);
  const std::string name = condition.text("rightvalue");
  return {rows.field(name), rows.at(name)};
}

std::string compare(Test test, const Operand& left, const Operand& right) {
  constexpr std::array<std::string_view, 6> kSigns{"=", "<>", "<", "<=", ">", ">="};
  const std::string_view sign = kSigns[static_cast<std::size_t>(test)];
  const ValueType type = compared_type(value_type(left.field), value_type(right.field));
  std::string one = type == value_type(left.field) ? left.value : converted(left.value, type);
  std::string other =
      type == value_type(right.field) ? right.value : converted(right.value, type, style_of(right.field));
  const bool ignore_case = style_of(left.field).ignore_case;
  // Text that is not empty equals a constant by its bytes alone.
  if (type == ValueType::String && (ignore_case || test > Test::Unequal || !right.is_constant)) {
    one = key_of(one, ignore_case);
    other = key_of(other, ignore_case);
  }
  if (right.is_constant) return fmt::format("kettle_true({} {} {}, {:d})", one, sign, other, test == Test::Unequal);
  const std::string ordered = fmt::format("kettle_order({}, {}) {} 0", one, other, sign);
  return test == Test::Less || test == Test::AtMost ? fmt::format("(not {} and {})", is_null(left.value), ordered)
                                                    : ordered;
}

std::string single_condition(const Rows& rows, const Element& condition) {
  const Test test = read_test(condition);
  if (test == Test::True) return "true";
  const std::string name = condition.text("leftvalue");
  const Operand left{rows.field(name), rows.at(name)};
  if (test == Test::Null) return is_null(left.value);
  if (test == Test::NotNull) return "not " + is_null(left.value);
  const Operand right = right_operand(rows, condition);
  if (test <= Test::AtLeast) return compare(test, left, right);
  const std::string text = unformatted_text(left.value);
  const std::string other = value_type(right.field) == ValueType::String ? right.value : unformatted_text(right.value);
  const auto holds = [&](std::string_view function, const std::string& subject, std::string_view more = {}) {
    return fmt::format("kettle_true({}({}, {}{}), 0)", function, subject, other, more);
  };
  switch (test) {
    case Test::Regexp:
      return holds("kettle_matches", present(text));
    case Test::Like:
      return holds("kettle_matches", present(text), ", 'like'");
    case Test::InList:
      return holds("kettle_listed", text);
    case Test::Contains:
      return holds("contains", text);
    case Test::Starts:
      return holds("starts_with", text);
    default:
      return holds("ends_with", text);
  }
}

// The list is split at each semicolon that has no backslash before it.
Cell is_listed(flow::Cells cells, std::string& item) {
  const std::string_view list = cells[1].bytes;
  item.clear();
  for (std::size_t at = 0; at < list.size(); ++at) {
    if (list[at] == ';' && (at == 0 || list[at - 1] != '\\')) {
      if (item == cells[0].bytes) return Cell::of_number(1);
      item.clear();
    } else if (list[at] != '\\') {
      item += list[at];
    }
  }
  return Cell::of_number(!item.empty() && item == cells[0].bytes);
}

flow::Signature bind_listed(flow::Call& call) {
  call.expect({flow::kText, flow::kText});
  return flow::row_by_row(flow::kBoolean, is_listed);
}

// Kettle's conditions have no third value: the second argument stands for NULL.
flow::Signature bind_truth(flow::Call& call) {
  call.expect({flow::kBoolean, flow::kInteger});
  const std::int64_t fallback = call.constant_integer(1);
  return on_first(
      {flow::kBoolean, [=](std::span<const ColumnPtr> arguments, std::size_t rows, flow::Faults&) -> ColumnPtr {
         const Column& given = *arguments[0];
         if (!given.has_nulls()) return arguments[0];
         auto result = std::make_shared<Column>(flow::kBoolean, rows);
         for (std::size_t row = 0; row < rows; ++row)
           result->set_number(row, given.is_null(row) ? fallback : given.number(row));
         return result;
       }});
}

const flow::FunctionSet kConditionFunctions("kettle", {{"kettle_listed", bind_listed}, {"kettle_true", bind_truth}});

enum class Joint : std::uint8_t { None, Or, And, Not, OrNot, AndNot, Xor };

Joint read_joint(const Element& condition) {
  return static_cast<Joint>(condition.choice("operator", {"-", "OR", "AND", "NOT", "OR NOT", "AND NOT", "XOR"}));
}

}  // namespace

void check_condition(const Step& step, const Element& condition) {
  const std::vector<Element> parts = condition.list("conditions/condition");
  for (const Element& part : parts) {
    read_joint(part);
    check_condition(step, part);
  }
  if (!parts.empty()) return;
  const Test test = read_test(condition);
  right_constant(condition.child("value"));
  if (test == Test::Regexp) check_regex(step, condition.text("value/text"));
}

std::string condition_expression(const Rows& rows, const Element& condition) {
  const std::vector<Element> parts = condition.list("conditions/condition");
  const std::string left = condition.text("leftvalue");
  const auto is_left = [&](const Field& field) { return same_name(field.name, left); };
  // A missing field makes the test false, even if it is negated.
  if (parts.empty() && read_test(condition) != Test::True && std::ranges::none_of(rows.fields(), is_left))
    return "false";
  std::string whole = parts.empty() ? single_condition(rows, condition) : condition_expression(rows, parts[0]);
  Joint last = Joint::None;
  for (std::size_t i = 1; i < parts.size(); ++i) {
    constexpr std::array<std::string_view, 7> kWords{"", "or", "and", "", "or not", "and not", "<>"};
    const Joint joint = read_joint(parts[i]);
    const std::string_view word = kWords[static_cast<std::size_t>(joint)];
    if (word.empty()) continue;
    // From left to right, with no precedence.
    if (std::exchange(last, joint) != joint || joint == Joint::Xor) whole = "(" + whole + ")";
    whole += fmt::format(" {} ({})", word, condition_expression(rows, parts[i]));
  }
  return condition.flag("negated") ? "not (" + whole + ")" : whole;
}

}  // namespace etl::kettle
