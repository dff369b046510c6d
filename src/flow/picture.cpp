#include "base/json.hpp"
#include "flow/engine.hpp"

namespace etl::flow {
namespace {

class Picture {
 public:
  explicit Picture(const Engine& engine) {
    for (const auto& node : engine.nodes()) steps_[node->step().name] = &node->step();
  }

  // A hop from a hidden step comes from whatever feeds that.
  void add_hop(const Inlet& from, const std::string& to, const char* kind) {
    const Step& step = *steps_.at(from.step);
    if (step.hidden) {
      for (const Inlet& earlier : step.inputs) add_hop(earlier, to, kind);
      return;
    }
    const bool errors = from.output == kErrorOutput;
    Json hop{{"from", from.step}, {"to", to}, {"kind", errors ? "errors" : kind}};
    if (!errors && !from.output.empty()) hop["output"] = from.output;
    hops.push_back(std::move(hop));
  }

  Json hops = Json::array();

 private:
  std::map<std::string, const Step*> steps_;
};

Json draw_step(const Node& node) {
  constexpr std::array kStates{"waiting", "running", "done", "failed"};
  const StepCounts& counts = node.counts();
  Json step{{"name", node.step().name},
            {"kind", node.step().kind},
            {"state", kStates.at(static_cast<std::size_t>(node.state()))},
            {"in", counts.in},
            {"out", counts.out},
            {"rejected", counts.rejected},
            {"seconds", node.seconds()},
            {"counts", counts.others}};
  if (!node.first_error().empty()) step["error"] = node.first_error().substr(0, 500);
  return step;
}

}  // namespace

Json draw_flow(const Engine& engine, const std::string& name, double seconds) {
  Picture picture(engine);
  Json steps = Json::array();
  for (const auto& node : engine.nodes()) {
    const Step& step = node->step();
    if (step.hidden) continue;
    steps.push_back(draw_step(*node));
    for (const Inlet& inlet : step.inputs) picture.add_hop(inlet, step.name, "rows");
    for (const Inlet& inlet : step.sides) picture.add_hop(inlet, step.name, "side");
    for (const std::string& earlier : step.after) picture.add_hop({earlier}, step.name, "after");
  }
  return {{"name", name}, {"seconds", seconds}, {"steps", std::move(steps)}, {"hops", std::move(picture.hops)}};
}

}  // namespace etl::flow
