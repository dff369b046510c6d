#include "kettle/step.hpp"

#include "base/text.hpp"

namespace etl::kettle {
namespace {

std::map<std::string, StepKind>& kinds_by_type() {
  static std::map<std::string, StepKind> kinds;
  return kinds;
}

}  // namespace

std::int64_t Step::integer(std::string_view path, std::int64_t fallback) const {
  return parse_integer(trim(text(path))).value_or(fallback);
}

void set_variable(const Step& step, const std::string& name, const std::string& value, Reach reach) {
  step.variables->set(name, value);
  for (const Run* run = &step.run; run != nullptr; run = run->caller)
    run->variables->set(name, value, run->caller == nullptr ? reach : Reach::Own);
}

std::vector<std::string> names_in(const Element& xml, std::string_view list, std::string_view name) {
  std::vector<std::string> names;
  for (const Element& each : xml.list(list)) {
    if (each.has(name)) names.push_back(each.text(name));
  }
  return names;
}

StepKinds::StepKinds(std::initializer_list<StepKind> kinds) {
  for (const StepKind& kind : kinds) kinds_by_type().emplace(to_lower(kind.type), kind);
}

const StepKind* find_step_kind(std::string_view type) {
  const auto found = kinds_by_type().find(to_lower(type));
  return found == kinds_by_type().end() ? nullptr : &found->second;
}

std::string step_table() {
  std::string table = "| Step type | Not supported |\n|---|---|\n";
  for (const auto& [key, kind] : kinds_by_type()) {
    if (kind.type != kDatabaseSequence) table += fmt::format("| `{}` | {} |\n", kind.type, kind.limits);
  }
  return table;
}

}  // namespace etl::kettle
