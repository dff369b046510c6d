#include "flow/engine.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/text.hpp"

namespace etl::flow {
namespace {

class StepOrder {
 public:
  explicit StepOrder(const Graph& graph) : steps_(graph.steps), marks_(steps_.size()) {
    if (steps_.size() > kMaxSteps) fail("the flow has more steps than the limit of {}", kMaxSteps);
    for (const Step& step : steps_) {
      if (!positions_.emplace(step.name, positions_.size()).second) fail("two steps are called \"{}\"", step.name);
    }
  }

  void visit(const std::string& name, const std::string& asker = {}) {
    const std::size_t position = find(name, asker);
    if (marks_[position] == Mark::Placed) return;
    if (marks_[position] == Mark::Open) fail("the steps \"{}\" and \"{}\" are part of a circle", asker, name);
    marks_[position] = Mark::Open;
    const Step& step = steps_[position];
    for (const std::string& earlier : step.after) visit(earlier, name);
    for (const Inlet& inlet : step.sides) visit(inlet.step, name);
    for (const Inlet& inlet : step.inputs) visit(inlet.step, name);
    marks_[position] = Mark::Placed;
    order.push_back(position);
  }

  std::vector<std::size_t> order;

 private:
  enum class Mark : std::uint8_t { New, Open, Placed };

  std::size_t find(const std::string& name, const std::string& asker) const {
    const auto found = positions_.find(name);
    if (found != positions_.end()) return found->second;
    std::vector<std::string> names;
    names.reserve(steps_.size());
    for (const Step& step : steps_) names.push_back(step.name);
    fail("{}there is no step \"{}\"{}", asker.empty() ? "" : fmt::format("step \"{}\": ", asker), name,
         suggestion(name, names));
  }

  const std::vector<Step>& steps_;
  std::vector<Mark> marks_;
  std::map<std::string, std::size_t> positions_;
};

}  // namespace

std::vector<std::size_t> order_steps(const Graph& graph, const std::string& last) {
  StepOrder walk(graph);
  if (!last.empty()) {
    walk.visit(last);
    return walk.order;
  }
  std::set<std::string> feeding;
  for (const Step& step : graph.steps) {
    for (const Inlet& inlet : step.inputs) feeding.insert(inlet.step);
    for (const Inlet& inlet : step.sides) feeding.insert(inlet.step);
  }
  for (const Step& step : graph.steps) {
    if (!feeding.contains(step.name)) walk.visit(step.name);
  }
  // Only a circle is left.
  for (const Step& step : graph.steps) walk.visit(step.name);
  return walk.order;
}

void check_wiring(const Graph& graph) { order_steps(graph); }

Engine::Engine(Graph graph, Context& context, FlowCounts& counts, const std::string& last) {
  for (const Step& step : graph.steps) {
    for (const auto* inlets : {&step.inputs, &step.sides}) {
      for (const Inlet& inlet : *inlets) {
        if (inlet.output == kErrorOutput) routed_.insert(inlet.step);
      }
    }
  }
  for (const std::size_t position : order_steps(graph, last)) {
    const std::string name = graph.steps[position].name;
    Node& added = *nodes_.emplace_back(std::make_unique<Node>(std::move(graph.steps[position]), context, counts[name]));
    added.pulse = [this] { pulse ? pulse() : void(); };
    by_name_[name] = &added;
  }
}

Node& Engine::node(const std::string& name) {
  const auto found = by_name_.find(name);
  if (found == by_name_.end()) fail("there is no step \"{}\"", name);
  return *found->second;
}

int Engine::memory_claims() const {
  int claims = 0;
  for (const auto& each : nodes_) claims += each->memory_claims();
  return claims;
}

void Engine::bind() {
  const auto find = [this](const std::string& name) -> Node& { return node(name); };
  for (const auto& each : nodes_) each->bind(find, routed_.contains(each->step().name));
}

void Engine::open(std::size_t memory) {
  for (const auto& each : std::views::reverse(nodes_)) each->prune();
  for (const auto& each : nodes_) each->open(memory);
  for (const auto& each : std::views::reverse(nodes_)) each->advance();
}

void Engine::drain(const Node* held) {
  for (; drained_ < nodes_.size() && nodes_[drained_].get() != held; ++drained_) nodes_[drained_]->drain();
}

}  // namespace etl::flow
