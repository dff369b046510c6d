#include "flow/registry.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "base/text.hpp"
#include "flow/front_end.hpp"
#include "formats/limits.hpp"

namespace etl::flow {
namespace {

std::map<std::string, OperatorSpec, std::less<>>& known_operators() {
  static std::map<std::string, OperatorSpec, std::less<>> operators;
  return operators;
}

std::map<std::string, FrontEnd, std::less<>>& known_front_ends() {
  static std::map<std::string, FrontEnd, std::less<>> front_ends;
  return front_ends;
}

template <typename Item, typename Parse>
std::vector<Item> parse_each(const ObjectReader& options, std::string_view key, Parse parse) {
  std::vector<Item> items;
  for (const std::string& text : options.texts(key)) {
    try {
      items.push_back(parse(text));
    } catch (const Error& error) {
      fail("{}: {}", options.where(key), error.what());
    }
  }
  if (items.size() > data::kMaxFields) options.reject(key, fmt::format("lists more than {} items", data::kMaxFields));
  return items;
}

}  // namespace

OperatorKind::OperatorKind(OperatorSpec spec) {
  spec.keys.push_back(spec.name);
  const std::string name(spec.name);
  known_operators()[name] = std::move(spec);
}

const OperatorSpec& find_operator(const Json& step, const std::string& where) {
  if (!step.is_object()) fail("{} must be an object in {{ }}", where);
  std::vector<std::string> named;
  for (const auto& item : step.items()) {
    if (known_operators().contains(item.key())) named.push_back(item.key());
  }
  // One operator's name may be another's option.
  for (const std::string& name : named) {
    const OperatorSpec& spec = known_operators().at(name);
    const auto is_option = [&](const std::string& other) { return std::ranges::count(spec.keys, other) > 0; };
    if (std::ranges::all_of(named, is_option)) return spec;
  }
  if (!named.empty()) fail("{} names several operators, {}; give each a step of its own", where, join(named, " and "));
  std::vector<std::string> names;
  for (const auto& entry : known_operators()) names.push_back(entry.first);
  for (const auto& item : step.items()) {
    const std::string nearest = suggestion(item.key(), names);
    if (!nearest.empty()) fail("{}: there is no operator \"{}\"{}", where, item.key(), nearest);
  }
  fail("{} names no operator; use one of: {}", where, join(names, ", "));
}

OperatorPtr make_operator(const Json& step, const std::string& where, Context& context) {
  const OperatorSpec& spec = find_operator(step, where);
  return spec.make(ObjectReader(step, where, spec.keys), context);
}

Expression read_expression(const ObjectReader& options, std::string_view key) {
  options.required_text(key);
  return parse_each<Expression>(options, key, [](const std::string& text) { return Expression(text); }).at(0);
}

std::vector<Assignment> read_assignments(const ObjectReader& options, std::string_view key) {
  return parse_each<Assignment>(options, key, [](const std::string& text) { return Assignment(text); });
}

std::vector<Expression> read_expressions(const ObjectReader& options, std::string_view key) {
  return parse_each<Expression>(options, key, [](const std::string& text) { return Expression(text); });
}

Schema read_fields(const ObjectReader& options, std::string_view key) {
  return parse_each<Field>(options, key, parse_field);
}

FrontEndKind::FrontEndKind(FrontEnd front_end) {
  const std::string ending(front_end.ending);
  known_front_ends()[ending] = std::move(front_end);
}

const FrontEnd& front_end_of(const fs::path& path) {
  const auto found = known_front_ends().find(to_lower(path.extension().native()));
  if (found == known_front_ends().end()) fail("a flow's name ends in .json, .ktr or .kjb, unlike {}", path.native());
  return found->second;
}

}  // namespace etl::flow
