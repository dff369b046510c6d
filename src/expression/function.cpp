#include "expression/function.hpp"

#include <map>

#include "base/text.hpp"
#include "expression/node.hpp"

namespace etl::flow {
namespace {

// By dialect and name.
std::map<std::pair<std::string, std::string>, Binder>& known_functions() {
  static std::map<std::pair<std::string, std::string>, Binder> functions;
  return functions;
}

}  // namespace

FunctionSet::FunctionSet(std::string_view dialect,
                         std::initializer_list<std::pair<std::string_view, Binder>> functions) {
  for (const auto& [name, binder] : functions) known_functions()[{std::string(dialect), std::string(name)}] = binder;
}

const Binder& find_function(std::string_view name, std::string_view dialect) {
  for (const std::string_view owner : {dialect, std::string_view()}) {
    const auto found = known_functions().find({std::string(owner), std::string(name)});
    if (found != known_functions().end()) return found->second;
  }
  std::vector<std::string> names;
  for (const auto& entry : known_functions()) {
    if (entry.first.first.empty()) names.push_back(entry.first.second);
  }
  fail("there is no function \"{}\"{}", name, suggestion(name, names));
}

void Call::expect(std::size_t least, std::size_t most) const {
  if (size() >= least && size() <= most) return;
  const auto count = static_cast<std::int64_t>(least);
  reject(fmt::format("takes {}, not {}",
                     least == most      ? counted(count, "argument")
                     : most == SIZE_MAX ? "at least " + counted(count, "argument")
                                        : fmt::format("{} to {} arguments", least, most),
                     size()));
}

void Call::expect(std::initializer_list<Type> types, std::size_t optional) {
  expect(types.size() - optional, types.size());
  for (std::size_t i = 0; i < size(); ++i) require(i, types.begin()[i]);
}

void Call::require_number(std::size_t argument) {
  if (type(argument).is_number()) return;
  const auto value = type(argument).kind == Kind::Text ? constant(argument) : std::nullopt;
  const auto natural = !value ? std::nullopt : value->null ? kInteger : type_of_number(value->bytes);
  if (!natural) {
    reject(fmt::format("needs a number, not {}; cast(... as TYPE) converts",
                       value ? data::shown(value->bytes) : data::type_name(type(argument))));
  }
  cast(argument, *natural);
}

std::string Call::constant_text(std::size_t argument) {
  require(argument, kText);
  const auto value = constant(argument);
  if (!value || value->null) reject(fmt::format("needs a text in quotes as argument {}", argument + 1));
  return std::string(value->bytes);
}

std::int64_t Call::constant_integer(std::size_t argument) {
  require(argument, kInteger);
  const auto value = constant(argument);
  if (!value || value->null) reject(fmt::format("needs a fixed whole number as argument {}", argument + 1));
  return value->number;
}

}  // namespace etl::flow
