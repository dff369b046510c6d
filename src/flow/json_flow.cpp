// Our own form of a flow.

#include "flow/json_flow.hpp"

#include <algorithm>
#include <set>

#include "base/json.hpp"
#include "base/quantities.hpp"
#include "flow/registry.hpp"

namespace etl::flow {
namespace {

const std::vector<std::string_view> kWiringKeys{"name", "from", "with", "after", "max_errors"};
constexpr std::size_t kMaxFlowBytes = std::size_t{16} << 20;

// Rows pass down a chain of steps on the stack, and sub-flows that call each other twice double at each level.
class StepCensus {
 public:
  explicit StepCensus(std::size_t steps) {
    constexpr std::size_t kMostInAll = 2000;
    total = steps + (depth == 0 ? 0 : total);
    if (total > kMostInAll) fail("with its sub-flows, the flow has more steps than the limit of {}", kMostInAll);
    ++depth;
  }
  StepCensus(const StepCensus&) = delete;
  StepCensus& operator=(const StepCensus&) = delete;
  ~StepCensus() { --depth; }

 private:
  static inline thread_local int depth = 0;
  static inline thread_local std::size_t total = 0;
};

ErrorLimit read_error_limit(const ObjectReader& wiring) {
  const Json* given = wiring.find("max_errors");
  if (given == nullptr) return {};
  if (!given->is_string()) return {.count = wiring.integer("max_errors", 0, 0, INT64_MAX)};
  const auto percent = parse_percent(given->get<std::string>());
  if (!percent) wiring.reject("max_errors", R"(must be a count, or a share such as "0.5%")");
  return {.percent = percent};
}

std::vector<Inlet> read_inlets(const ObjectReader& wiring, std::string_view key) {
  std::vector<Inlet> inlets;
  for (const std::string& text : wiring.texts(key)) {
    const std::size_t dot = text.find('.');
    inlets.push_back({text.substr(0, dot), dot == std::string::npos ? "" : text.substr(dot + 1)});
  }
  return inlets;
}

// An unnamed step is called after its operator: filter, filter2 and so on.
std::string free_name(std::string_view kind, std::set<std::string>& taken) {
  std::string name(kind);
  for (int number = 2; !taken.insert(name).second; ++number) name = fmt::format("{}{}", kind, number);
  return name;
}

Step read_flow_step(const Json& object, const Graph& graph, std::set<std::string>& taken, Context& context) {
  const std::string place = fmt::format("step {}", graph.steps.size() + 1);
  if (!object.is_object()) fail("{} must be an object in {{ }}", place);
  Json wires = Json::object();
  Json options = Json::object();
  for (const auto& item : object.items()) {
    (std::ranges::count(kWiringKeys, item.key()) > 0 ? wires : options)[item.key()] = item.value();
  }
  const ObjectReader wiring(wires, place, kWiringKeys);
  const OperatorSpec& spec = find_operator(options, place);
  Step step{.name = wiring.has("name") ? wiring.required_text("name") : free_name(spec.name, taken),
            .kind = std::string(spec.name),
            .inputs = read_inlets(wiring, "from"),
            .sides = read_inlets(wiring, "with"),
            .after = wiring.texts("after"),
            .limit = read_error_limit(wiring)};
  if (step.name.find('.') != std::string::npos)
    wiring.reject("name", "cannot hold a dot, which comes before an output");
  if (!wiring.has("from") && spec.role != Role::Source) {
    // The steps that feed its side are not what it follows.
    std::set<std::string> aside;
    for (const Inlet& inlet : step.sides) aside.insert(inlet.step);
    auto earlier = graph.steps.rbegin();
    for (; earlier != graph.steps.rend() && aside.contains(earlier->name); ++earlier) {
      for (const Inlet& inlet : earlier->inputs) aside.insert(inlet.step);
      for (const Inlet& inlet : earlier->sides) aside.insert(inlet.step);
    }
    if (earlier != graph.steps.rend()) step.inputs.push_back({earlier->name});
  }
  const std::string where = fmt::format("step \"{}\"", step.name);
  if (step.inputs.empty() && spec.role == Role::Follower) fail("{} has no input; name one with \"from\"", where);
  step.op = make_operator(options, where, context);
  return step;
}

void run_json_flow(const FlowFile& file, Context& context) {
  run_flow(build_graph(read_json_flow(file), file.path.stem(), context), context);
}

std::vector<std::string> check_json_flow(const FlowFile& file, Context& context) {
  run_json_flow(file, context);
  return {};
}

void prepare_json_flow(const FlowFile& file, Context& context) {
  Graph graph = build_graph(read_json_flow(file), file.path.stem(), context);
  prepare_flow(graph, context);
}

const FrontEndKind kJsonFlows({".json", check_json_flow, run_json_flow, prepare_json_flow});

}  // namespace

Json read_json_flow(const FlowFile& file) {
  return parse_user_json(file.text ? *file.text : read_file(file.path, kMaxFlowBytes), file.path.filename());
}

Graph build_graph(const Json& flow, const std::string& name, Context& context) {
  const Json whole = flow.is_array() ? Json{{"steps", flow}} : flow;
  const ObjectReader reader(whole, "the flow", {"steps", "params", "description"});
  ParameterMap parameters = context.scope.parameters.values();
  parameters.merge(read_parameters(reader));
  context.scope.parameters = Parameters(std::move(parameters));
  context.scope.provisional = context.checking();

  const std::vector<const Json*> steps = reader.items("steps");
  if (steps.empty() || steps.size() > kMaxSteps)
    reader.reject("steps", fmt::format("must list 1 to {} steps", kMaxSteps));
  const StepCensus census(steps.size());
  std::set<std::string> taken;
  for (const Json* step : steps) {
    if (step->contains("name") && step->at("name").is_string()) taken.insert(step->at("name").get<std::string>());
  }
  Graph graph{name};
  for (const Json* step : steps) graph.steps.push_back(read_flow_step(*step, graph, taken, context));
  check_wiring(graph);
  return graph;
}

}  // namespace etl::flow
