#include <algorithm>

#include "kettle_steps/common.hpp"

namespace etl::kettle {
namespace {

struct Check {
  std::string fails;  // the expression
  flow::RowFault fault;
  flow::BoundExpression bound;
};

// Rejects a row for its first fault, or for each, or once for all of them.
class Checker : public flow::Operator {
 public:
  Checker(const Element& xml, std::vector<Check> checks)
      : checks_(std::move(checks)),
        all_(xml.flag("validate_all")),
        joined_(xml.flag("concat_errors")),
        separator_(xml.text("concat_separator")) {}

  Schema bind(flow::Binding& binding) override {
    for (Check& check : checks_) check.bound = binding.bind(flow::Expression(check.fails));
    return binding.input;
  }

  void push(const Chunk& chunk, flow::Port& port) override {
    flow::Faults unfit;
    std::map<std::uint32_t, std::vector<flow::RowFault>> found;
    for (const Check& check : checks_) {
      for (const std::uint32_t row : flow::true_rows(*check.bound.evaluate(chunk, unfit), chunk.rows)) {
        if (all_ || !found.contains(row)) note(found[row], check.fault);
      }
    }
    for (const auto& [row, fault] : unfit.rows()) found.try_emplace(row, 1, fault);
    flow::RowList rejected;
    flow::Faults faults;
    for (const auto& [row, list] : found) {
      unfit.add(row, list[0]);
      for (const flow::RowFault& fault : list) {
        faults.add(rejected.size(), fault);
        rejected.push_back(row);
      }
    }
    if (!rejected.empty()) port.reject(flow::take(chunk, rejected), faults);
    port.emit(unfit.spare(chunk));
  }

 private:
  void note(std::vector<flow::RowFault>& list, const flow::RowFault& fault) const {
    if (!joined_ || list.empty()) return list.push_back(fault);
    list[0] = {list[0].field + separator_ + fault.field, list[0].code + separator_ + fault.code,
               list[0].reason + separator_ + fault.reason};
  }

  std::vector<Check> checks_;
  bool all_;
  bool joined_;
  std::string separator_;
};

// Appends whether the value is among those of the rule's own step.
std::string sourced(const Step& step, const Rows& rows, const Element& rule) {
  const std::size_t index = std::ranges::find(step.sides, rule.text("sourcing_step")) - step.sides.begin();
  const Schema& side = rows.binding().sides[index];
  const std::size_t position = position_in(side, rule.text("sourcing_field"));
  const Field field = rows.field(rule.text("name"));
  const std::string name = flow::quote_name(free_name(rows, "is listed"));
  rows.link(on_side(rows, index,
                    {{"lookup", Texts{name + " = true"}},
                     {"on", Texts{key_beside(field, side[position], rows.at(field.name))}},
                     {"equals", Texts{key_beside(field, side[position], reference(side, position))}},
                     {"duplicates", "first"}}));
  return name + " is not null";
}

void add_checks(const Step& step, const Rows& rows, const Element& rule, std::vector<Check>& checks) {
  const auto option = [&](std::string_view tag) { return step.variables->expand(rule, tag); };
  const Field field = rows.field(rule.text("name"));
  const std::string value = rows.at(field.name);
  const std::string text = converted(value, ValueType::String);
  const auto always = [&](int code, const std::string& fails, const std::string& reason) {
    checks.push_back({fails,
                      {field.name, step.variables->expand(rule, "error_code", fmt::format("KVD{:03}", code)),
                       step.variables->expand(rule, "error_description", field.name + " " + reason)}});
  };
  const auto check = [&](int code, const std::string& fails, const std::string& reason) {
    always(code, fmt::format("not {} and ({})", is_null(value), fails), reason);
  };
  const ValueType type = read_type(rule, "data_type");
  const Field given =
      make_field(field.name, type == ValueType::None ? value_type(field) : type, read_style(rule, type));
  const auto order = [&](const std::string& other) {
    return fmt::format("kettle_order({}, {})", key_beside(field, given, value),
                       key_beside(field, given, constant(given, other)));
  };
  if (!rule.flag("null_allowed")) always(1, is_null(value), "is null");
  if (rule.flag("only_null_allowed")) check(15, "true", "is not null");
  if (rule.flag("data_type_verified") && value_type(given) != value_type(field))
    always(4, "true", fmt::format("is no {}", name_of(type)));
  if (const auto least = parse_integer(option("min_length")).value_or(-1); least >= 0)
    check(3, fmt::format("length({}) < {}", text, least), fmt::format("is shorter than {}", least));
  if (const auto most = parse_integer(option("max_length")).value_or(-1); most >= 0)
    check(2, fmt::format("length({}) > {}", text, most), fmt::format("is longer than {}", most));
  if (rule.has("min_value")) check(5, order(option("min_value")) + " < 0", "is below " + option("min_value"));
  if (rule.has("max_value")) check(6, order(option("max_value")) + " > 0", "is above " + option("max_value"));
  Texts listed;
  for (const std::string& each : names_in(rule, "allowed_value/value", ""))
    listed.push_back(order(step.expand(each)) + " = 0");
  if (rule.flag("is_sourcing_values")) listed = {sourced(step, rows, rule)};
  if (!listed.empty()) check(7, fmt::format("not ({})", join(listed, " or ")), "is not among the allowed values");
  if (rule.flag("only_numeric_allowed") && !is_numeric(value_type(field)))
    check(8, fmt::format("regexp_like({}, '\\P{{Nd}}')", text), "is not numeric");
  const auto against = [&](std::string_view tag, int code, std::string_view test, std::string_view reason) {
    if (rule.has(tag))
      check(code, fmt::format("{}({}, {})", test, text, quote_text(option(tag))),
            fmt::format("{} {}", reason, option(tag)));
  };
  against("start_string", 9, "not starts_with", "does not start with");
  against("end_string", 10, "not ends_with", "does not end with");
  against("start_string_not_allowed", 11, "starts_with", "starts with");
  against("end_string_not_allowed", 12, "ends_with", "ends with");
  against("regular_expression", 13, "not kettle_matches", "does not match");
  against("regular_expression_not_allowed", 14, "kettle_matches", "matches");
}

OperatorPtr translate_validator(Step& step) {
  const std::vector<Element> rules = step.xml.list("validator_field");
  for (const Element& rule : rules) {
    for (const char* tag : {"regular_expression", "regular_expression_not_allowed"})
      check_regex(step, step.variables->expand(rule, tag));
    if (!rule.flag("is_sourcing_values")) continue;
    require_source(step, rule.text("sourcing_step"), "the source of allowed values");
    if (std::ranges::count(step.sides, rule.text("sourcing_step")) == 0)
      step.sides.push_back(rule.text("sourcing_step"));
  }
  if (step.xml.flag("concat_errors")) step.code_separator = step.xml.text("concat_separator");
  step.one_copy_suffices = true;
  return chain([&step, rules](const Rows& rows) {
    const std::vector<std::size_t> own = positions_of(rows, {});
    std::vector<Check> checks;
    for (const Element& rule : rules) add_checks(step, rows, rule, checks);
    rows.link(std::make_unique<Checker>(step.xml, checks));
    rows.keep(own);
  });
}

const StepKinds kValidator{{"Validator", translate_validator}};

}  // namespace
}  // namespace etl::kettle
