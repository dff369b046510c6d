#include "kettle/ktr_rig.hpp"

#include "base/text.hpp"
#include "home/home.hpp"
#include "host/step_context.hpp"
#include "kettle/style.hpp"
#include "kettle/transformation.hpp"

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
  for (const std::string_view column : split(table[0], '|')) {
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

kettle::Result KtrRig::start(const Json& transformation, std::vector<std::string>* obstacles) {
  const Home home(folder.path());
  fs::create_directories(folder.path() / "tmp");
  const Settings settings = Settings::load(home);
  const StepRequest request{.home = folder.path()};
  data::StepContext step(request, settings,
                         {[&](std::string_view line) { log.append(line).append("\n"); }, [](std::int64_t, double) {}});
  kettle::Site site(step);
  flow::Session session(step, flow::Purpose::Run);
  session.chunk_rows = chunk_rows;
  session.memory = memory;
  const auto root = kettle::Element::load(folder.write("main.ktr", ktr_text(transformation)));
  const kettle::Call call{site.outer_scope(root, {{"FOLDER", folder.path()}}), {"first argument"}};
  if (obstacles == nullptr) return kettle::run_transformation(site, session, root, call);
  kettle::check_transformation(site, session, root, call);
  *obstacles = root.obstacles();
  return {};
}

kettle::Result KtrRig::run(const Json& transformation) { return start(transformation, nullptr); }

std::vector<std::string> KtrRig::obstacles(const Json& transformation) {
  std::vector<std::string> found;
  start(transformation, &found);
  return found;
}

std::vector<std::string> KtrRig::rows_at(Json transformation, const std::string& step) {
  Json keeper{{"name", "the test's"}, {"type", "RowsToResult"}};
  if (!step.empty()) keeper["from"] = Json::array({step});
  transformation["steps"].push_back(keeper);
  const kettle::Result result = run(transformation);
  if (!result.ok) return {"failed: " + result.message};
  std::vector<std::string> table;
  for (const kettle::ResultRow& row : result.rows) {
    std::vector<std::string> header;
    std::vector<std::string> values;
    for (const data::Field& field : *row.fields) {
      const kettle::ValueType type = kettle::value_type(field);
      header.push_back(type == kettle::ValueType::String ? field.name
                                                         : fmt::format("{}:{}", field.name, name_of(type)));
      const auto& value = row.values[values.size()];
      std::string text = value.value_or("~");
      if (value && type == kettle::ValueType::Boolean) text = text == "1" ? "true" : "false";
      values.push_back(value && transformation.contains("printed") ? row.printed[values.size()] : text);
    }
    if (table.empty()) table.push_back(join(header, "|"));
    table.push_back(join(values, "|"));
  }
  return table;
}

}  // namespace etl::test
