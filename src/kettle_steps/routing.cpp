// Steps that choose where rows go.

#include <algorithm>

#include "kettle/plumbing.hpp"
#include "kettle_steps/condition.hpp"

namespace etl::kettle {
namespace {

OperatorPtr translate_dummy(Step& step) {
  step.one_copy_suffices = true;
  return make_pass();
}

OperatorPtr translate_filter(Step& step) {
  const Element condition = step.xml.child("compare/condition");
  if (!condition) step.xml.unsupported("a condition in the format of Kettle 1");
  check_condition(step, condition);
  // A file may still name targets that have been deleted.
  const Texts steps = names_in(step.run.root, "step");
  const auto is_chosen = [&](std::string_view tag) { return std::ranges::count(steps, step.xml.text(tag)) > 0; };
  if (is_chosen("send_true_to") || is_chosen("send_false_to"))
    step.routes = {{"", step.xml.text("send_true_to")}, {"else", step.xml.text("send_false_to")}};
  step.one_copy_suffices = true;
  return chain([condition](const Rows& rows) { rows.link(Json{{"filter", condition_expression(rows, condition)}}); });
}

OperatorPtr translate_switch(Step& step) {
  const ValueType type = read_type(step.xml, "case_value_type");
  const Field value = make_field("the case", type,
                                 {.mask = step.xml.text("case_value_format"),
                                  .decimal = step.xml.text("case_value_decimal"),
                                  .grouping = step.xml.text("case_value_group")});
  // A value that is listed twice goes to both steps.
  Texts cases;
  for (const Element& each : step.xml.list("cases/case")) {
    const std::string text = each.text("value");
    const std::string literal = trim(text).empty() ? std::string() : constant(value, text);
    const auto number = std::ranges::find(cases, literal) - cases.begin();
    if (number == std::ssize(cases)) cases.push_back(literal);
    const std::pair route(fmt::format("case{}", number), each.text("target_step"));
    if (std::ranges::count(step.routes, route) == 0) step.routes.push_back(route);
  }
  step.routes.emplace_back("", step.xml.text("default_target_step"));
  step.one_copy_suffices = true;
  return chain([&step, cases, type = value_type(value)](const Rows& rows) {
    const std::string subject = converted(rows.at(step.xml.text("fieldname")), type);
    const bool contains = step.xml.flag("use_contains") && type == ValueType::String;
    Json tests = Json::array();
    for (const std::string& literal : cases) {
      const std::string test = literal.empty() ? is_null(subject)
                               : contains      ? fmt::format("contains({}, {})", subject, literal)
                                               : fmt::format("({} = {})", subject, literal);
      tests.push_back(fmt::format("case{} = {}", tests.size(), test));
    }
    if (!tests.empty()) rows.link(Json{{"switch", tests}});
  });
}

OperatorPtr translate_sample(Step& step) {
  std::string wanted = "false";
  const std::string ranges = step.text("linesrange");
  for (const std::string_view range : split(ranges, ',')) {
    const std::size_t dots = range.find("..");
    const std::string_view first = range.substr(0, dots);
    const std::string_view last = dots == std::string_view::npos ? first : range.substr(dots + 2);
    if (all_digits(first) && all_digits(last)) wanted += fmt::format(" or {{0}} between {} and {}", first, last);
  }
  return chain([&step, wanted](const Rows& rows) {
    const std::string name = step.text("linenumfield");
    const std::size_t number = add_row_number(rows, name);
    rows.link(Json{{"filter", fmt::format(fmt::runtime(wanted), rows.at(number))}});
    if (name.empty()) rows.drop({number});
  });
}

const StepKinds kRouting{{"Dummy", translate_dummy},
                         {"FilterRows", translate_filter},
                         {"SwitchCase", translate_switch},
                         {"SampleRows", translate_sample}};

}  // namespace
}  // namespace etl::kettle
