#include "docs/json_examples.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace etl::test {
namespace {

bool is_flow_reader(const Json& step) {
  return std::ranges::any_of(step.items(), [](const auto& item) { return item.key().starts_with("read"); });
}

// A step that is no reader gets the rows of the flow input.json, which the scene writes.
Json flow_around(const Json& step) {
  if (is_flow_reader(step)) return Json::array({step});
  return Json::array({Json{{"subflow", "input.json"}}, step});
}

JsonExample make_whole(Json value, const std::string& name, const std::string& folder) {
  if (value.is_object() && (value.contains("script") || is_flow_reader(value))) value = flow_around(value);
  if (value.is_array()) value = Json{{"steps", value}};
  if (value.contains("steps") && !value.contains("name") && !value.contains("plugin"))
    value.update({{"plugin", "flow"}, {"folder", folder}});
  if (value.contains("plugin")) value = Json{{"name", name}, {"source", name}, {"steps", Json::array({value})}};
  if (value.contains("schedule")) value.emplace("name", name);
  if (value.contains("name")) {
    value.emplace("steps", Json::parse(R"([{"command": ["true"]}])"));
    value = Json{{"system", "DOC"}, {"jobs", Json::array({value})}};
  }
  return {.is_settings = !value.contains("system") && !value.contains("calendars"), .document = value};
}

}  // namespace

std::vector<JsonExample> examples_in(const std::string& block, const std::string& name, const std::string& folder) {
  if (!block.starts_with('"')) return {make_whole(parse_user_json(block, "the block"), name, folder)};
  std::vector<JsonExample> examples;
  for (const std::string_view line : split(trim(block), '\n')) {
    const std::string own_name = name + "_" + std::to_string(examples.size());
    examples.push_back(make_whole(parse_user_json("{" + std::string(line) + "}", "the line"), own_name, folder));
  }
  return examples;
}

}  // namespace etl::test
