#include "kettle/ktr_text.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace etl::test {
namespace {

std::string xml_of(std::string_view path, const Json& value);

std::string inner_xml(const Json& value) {
  std::string xml;
  if (value.is_object()) {
    // Paths that start alike share their first element.
    Json nested = Json::object();
    for (const auto& [key, item] : value.items()) {
      const std::size_t slash = key.find('/');
      Json& place = slash == std::string::npos ? nested[key] : nested[key.substr(0, slash)][key.substr(slash + 1)];
      place = item;
    }
    for (const auto& [key, item] : nested.items()) xml += xml_of(key, item);
    return xml;
  }
  if (value.is_boolean()) return value.get<bool>() ? "Y" : "N";
  for (const char c : value.is_string() ? value.get<std::string>() : value.dump())
    xml += c == '<' || c == '&' || c == '\r' ? fmt::format("&#{};", int{c}) : std::string(1, c);
  return xml;
}

std::string xml_of(std::string_view path, const Json& value) {
  if (!value.is_array()) return fmt::format("<{0}>{1}</{0}>\n", path, inner_xml(value));
  std::string xml;
  for (const Json& item : value) xml += xml_of(path, item);
  return xml;
}

Json grid_of(const std::string& name, const std::vector<std::string>& table) {
  Json grid{{"name", name}, {"type", "DataGrid"}, {"from", Json::array()}};
  for (const std::string_view column : split(table.at(0), '|')) {
    const std::vector<std::string_view> parts = split(column, ':');
    Json field{{"name", parts[0]}, {"type", parts.size() > 1 ? parts[1] : "String"}};
    if (parts.size() > 2) field["format"] = column.substr(parts[0].size() + parts[1].size() + 2);
    grid["fields/field"].push_back(field);
  }
  for (std::size_t row = 1; row < table.size(); ++row) {
    Json items = Json::array();
    for (const std::string_view item : split(table[row], '|')) items.push_back(item == "~" ? "" : item);
    grid["data/line"].push_back({{"item", items}});
  }
  return grid;
}

}  // namespace

std::string ktr_text(const Json& transformation) {
  Json steps = transformation.value("steps", Json::array());
  if (transformation.contains("rows"))
    steps.insert(steps.begin(), Json{{"name", "in"}, {"rows", transformation["rows"]}});
  Json root{{"info/name", "main"}};
  const Json params = transformation.value("params", Json::object());
  for (const auto& [name, fallback] : params.items())
    root["info/parameters/parameter"].push_back({{"name", name}, {"default_value", fallback}});
  std::vector<std::string> before;
  for (Json step : steps) {
    if (step.contains("rows")) {
      const bool distribute = step.value("distribute", false);
      step = grid_of(step["name"], step["rows"]);
      step["distribute"] = distribute;
    }
    const std::string name = step.value("name", step["type"].get<std::string>());
    for (const std::string& source : step.value("from", before))
      root["order/hop"].push_back({{"from", source.substr(source.starts_with('!') ? 1 : 0)},
                                   {"to", name},
                                   {"enabled", !source.starts_with('!')}});
    if (step.contains("on_error")) {
      step["on_error"].update({{"source_step", name}, {"is_enabled", true}});
      root["step_error_handling/error"].push_back(step["on_error"]);
    }
    step.erase("from");
    if (step.contains("lookup_from")) step["from"] = step["lookup_from"];
    step.emplace("distribute", false);
    step["name"] = name;
    root["step"].push_back(step);
    before = {name};
  }
  return xml_of("transformation", root);
}

}  // namespace etl::test
