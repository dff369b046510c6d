// Steps that put other values in place of a field's.

#include "kettle_steps/common.hpp"

namespace etl::kettle {
namespace {

// The native "if" widens a Date.
void set_if(const Rows& rows, std::size_t position, const std::string& test, const std::string& value) {
  const ValueType type = value_type(rows.fields()[position]);
  const std::string own = converted(rows.at(position), type);
  rows.set(position, converted(fmt::format("if({}, {}, {})", test, value, own), type));
}

std::string replacement(const Field& field, const std::string& text, const std::string& mask, bool empty_string) {
  return empty_string && value_type(field) == ValueType::String ? "''"
                                                                : constant_for(field, empty_string ? "" : text, mask);
}

OperatorPtr translate_if_null(Step& step) {
  step.one_copy_suffices = true;
  return chain([&step](const Rows& rows) {
    const Element& xml = step.xml;
    const auto fill = [&](std::size_t position, const std::string& text, const std::string& mask, bool empty_string) {
      set_if(rows, position, is_null(rows.at(position)),
             replacement(rows.fields()[position], text, mask, empty_string));
    };
    const auto fill_by = [&](std::size_t position, const Element& rule) {
      fill(position, step.variables->expand(rule, "value"), step.variables->expand(rule, "mask"),
           rule.flag("set_empty_string"));
    };
    if (xml.flag("selectFields")) {
      for (const Element& rule : xml.list("fields/field")) fill_by(rows.position(rule.text("name")), rule);
      return;
    }
    for (std::size_t position = 0; position < rows.fields().size(); ++position) {
      const ValueType type = value_type(rows.fields()[position]);
      if (!xml.flag("selectValuesType")) {
        fill(position, step.text("replaceAllByValue"), is_moment(type) ? step.text("replaceAllMask") : "",
             xml.flag("setEmptyStringAll"));
        continue;
      }
      for (const Element& rule : xml.list("valuetypes/valuetype")) {
        if (find_type(rule.word("name")) == type) fill_by(position, rule);
      }
    }
  });
}

OperatorPtr translate_null_if(Step& step) {
  step.one_copy_suffices = true;
  return chain([&step](const Rows& rows) {
    for (const Element& rule : step.xml.list("fields/field")) {
      const std::size_t position = rows.position(rule.text("name"));
      const Field field = rows.fields()[position];
      const std::string test = fmt::format("kettle_order({}, {}) = 0", key_beside(field, field, rows.at(position)),
                                           key_beside(field, field, constant(field, rule.text("value"))));
      set_if(rows, position, test, "null");
    }
  });
}

OperatorPtr translate_set_constant(Step& step) {
  step.one_copy_suffices = true;
  return chain([&step](const Rows& rows) {
    for (const Element& rule : step.xml.list("fields/field")) {
      const std::size_t position = rows.position(rule.text("name"));
      const std::string text = step.xml.flag("usevar") ? step.variables->expand(rule, "value") : rule.text("value");
      rows.set(position, replacement(rows.fields()[position], text, rule.text("mask"), rule.flag("set_empty_string")));
    }
  });
}

OperatorPtr translate_set_field(Step& step) {
  step.one_copy_suffices = true;
  return chain([&step](const Rows& rows) {
    for (const Element& rule : step.xml.list("fields/field")) {
      const std::size_t position = rows.position(step.variables->expand(rule, "name"));
      rows.set(position,
               converted(rows.at(step.variables->expand(rule, "replaceby")), value_type(rows.fields()[position])));
    }
  });
}

OperatorPtr translate_value_mapper(Step& step) {
  std::map<std::string, std::string> targets;
  int longest = -1;
  for (const Element& rule : step.xml.list("fields/field"))
    targets[rule.text("source_value")] = rule.text("target_value");
  for (const auto& [source, target] : targets)
    longest = std::max(longest, static_cast<int>(data::count_characters(target)));
  step.one_copy_suffices = true;
  return chain([&step, targets, longest](const Rows& rows) {
    const std::size_t position = rows.position(step.xml.text("field_to_use"));
    const bool in_place = !step.xml.has("target_field");
    const std::string other = step.xml.text("non_match_default");
    const int length = std::max(longest, static_cast<int>(data::count_characters(other)));
    const Field field = in_place ? rows.fields()[position]
                                 : make_field(step.xml.text("target_field"), ValueType::String, {.length = length});
    const std::string unmapped = in_place ? converted(rows.at(position), value_type(field)) : constant(field, "");
    // No value has a rule of its own, but never the default.
    std::string choice = fmt::format("case coalesce({}, '')", unformatted_text(rows.at(position)));
    if (!targets.contains("") || (in_place && targets.at("").empty())) choice += " when '' then " + unmapped;
    for (const auto& [source, target] : targets)
      choice += fmt::format(" when {} then {}", quote_text(source), constant(field, target));
    choice = converted(fmt::format("{} else {} end", choice, other.empty() ? unmapped : constant(field, other)),
                       value_type(field));
    if (in_place) return rows.set(position, choice);
    rows.add(field, choice);
  });
}

OperatorPtr translate_number_range(Step& step) {
  std::string rules;
  for (const Element& rule : step.xml.list("rules/rule")) {
    const auto bound = [&](std::string_view tag, std::string_view open) {
      return fmt::format("cast({} as float)", quote_text(rule.word(tag, open)));
    };
    rules += fmt::format(" when \"the number\" >= {} and \"the number\" < {} then {}",
                         bound("lower_bound", "-1.7976931348623157E308"),
                         bound("upper_bound", "1.7976931348623157E308"), quote_text(rule.text("value")));
  }
  step.one_copy_suffices = true;
  return chain([&step, rules](const Rows& rows) {
    const Field field = make_field(step.xml.text("outputField"), ValueType::String, {.length = 255});
    const std::string other = constant(field, step.xml.text("fallBackValue"));
    const std::size_t number = rows.add(make_field("the number", ValueType::Number),
                                        converted(rows.at(step.xml.text("inputField")), ValueType::Number));
    rows.add(field, rules.empty() ? other : fmt::format("case{} else {} end", rules, other));
    rows.drop({number});
  });
}

const StepKinds kReplacing{{"IfNull", translate_if_null},
                           {"NullIf", translate_null_if},
                           {"SetValueConstant", translate_set_constant},
                           {"SetValueField", translate_set_field},
                           {"ValueMapper", translate_value_mapper},
                           {"NumberRange", translate_number_range}};

}  // namespace
}  // namespace etl::kettle
