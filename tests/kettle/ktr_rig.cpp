#include "kettle/ktr_rig.hpp"

#include "base/text.hpp"
#include "home/home.hpp"
#include "host/step_context.hpp"
#include "kettle/style.hpp"
#include "kettle/transformation.hpp"

namespace etl::test {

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
