#include "command/spec.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace etl {
namespace {

bool fits(ArgumentKind kind, const Json& value) {
  switch (kind) {
    case ArgumentKind::Text:
    case ArgumentKind::Date:
      return value.is_string();
    case ArgumentKind::List:
      return value.is_array() && std::ranges::all_of(value, &Json::is_string);
    case ArgumentKind::Flag:
      return value.is_boolean();
    case ArgumentKind::Integer:
      return value.is_number_integer();
    case ArgumentKind::Number:
      return value.is_number();
  }
  return false;
}

}  // namespace

Json check_arguments(const CommandSpec& spec, const Json& arguments) {
  Json checked = Json::object();
  for (const auto& [name, value] : arguments.items()) {
    const auto argument = std::ranges::find(spec.arguments, name, &Argument::name);
    if (argument == spec.arguments.end()) throw UsageError(fmt::format("{} has no argument {}", spec.name, name));
    if (!fits(argument->kind, value)) throw UsageError(fmt::format("{} cannot be {}", name, dump_json(value)));
    checked[name] = argument->kind == ArgumentKind::Date ? Json(value.get<Date>()) : value;
  }
  for (const Argument& argument : spec.arguments) {
    if (argument.required && !checked.contains(argument.name)) {
      throw UsageError(fmt::format("{} needs {}", spec.name, argument.name));
    }
  }
  return checked;
}

}  // namespace etl
