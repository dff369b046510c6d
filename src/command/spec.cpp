#include "command/spec.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace etl {
namespace {

constexpr std::size_t kLongestText = 1 << 20;

bool fits(ArgumentKind kind, const Json& value) {
  switch (kind) {
    case ArgumentKind::Text:
    case ArgumentKind::Date:
    case ArgumentKind::Secret:
      return value.is_string();
    case ArgumentKind::List:
      return value.is_array() && std::ranges::all_of(value, &Json::is_string);
    case ArgumentKind::Flag:
      return value.is_boolean();
    case ArgumentKind::Integer:
      return value.is_number_integer() && (!value.is_number_unsigned() || value.get<std::uint64_t>() <= INT64_MAX);
    case ArgumentKind::Integers:
      return value.is_array() && std::ranges::all_of(value, &Json::is_number_integer);
    case ArgumentKind::Number:
      return value.is_number();
    case ArgumentKind::Document:
      return true;
  }
  return false;
}

}  // namespace

void check_argument_kinds(const CommandSpec& spec, const Json& arguments) {
  if (!arguments.is_object()) throw UsageError(fmt::format("the arguments of {} must be a JSON object", spec.name));
  for (const auto& [name, value] : arguments.items()) {
    const auto argument = std::ranges::find(spec.arguments, name, &Argument::name);
    if (argument == spec.arguments.end()) throw UsageError(fmt::format("{} has no argument {}", spec.name, name));
    if (!fits(argument->kind, value)) {
      const bool secret = argument->kind == ArgumentKind::Secret;
      throw UsageError(
          fmt::format("{} cannot be {}", name, secret ? value.type_name() : dump_json(value).substr(0, 80)));
    }
    if (argument->kind != ArgumentKind::Document && value.is_string() &&
        value.get_ref<const std::string&>().size() > kLongestText) {
      throw UsageError(fmt::format("{} is longer than {} bytes", name, kLongestText));
    }
  }
  for (const Argument& argument : spec.arguments) {
    if (argument.required && !arguments.contains(argument.name)) {
      throw UsageError(fmt::format("{} needs {}", spec.name, argument.name));
    }
  }
}

Json check_arguments(const CommandSpec& spec, Json arguments) {
  check_argument_kinds(spec, arguments);
  for (const Argument& argument : spec.arguments) {
    if (argument.kind == ArgumentKind::Date && arguments.contains(argument.name)) {
      arguments[argument.name] = arguments[argument.name].get<Date>();
    }
  }
  return arguments;
}

Home Invocation::home() const {
  if (!agent.empty()) throw UsageError("this command works on the home's own machine, and not with --agent");
  return Home::open(home_option);
}

}  // namespace etl
