#include "kettle/wiring.hpp"

#include <algorithm>
#include <array>

#include "kettle/plumbing.hpp"
#include "kettle/rows.hpp"

namespace etl::kettle {
namespace {

using Node = Plan::Node;
using Hop = Plan::Hop;

constexpr std::array<std::string_view, 6> kJavaSteps{"Janino", "JavaFilter",      "UserDefinedJavaClass",
                                                     "Script", "RuleAccumulator", "RuleExecutor"};

class Wiring {
 public:
  Wiring(const std::vector<Node>& nodes, const std::vector<Hop>& hops, std::deque<Step>& steps)
      : nodes_(nodes), hops_(hops), steps_(steps), states_(nodes.size()) {}

  flow::Graph make() {
    for (std::size_t node = 0; node < nodes_.size(); ++node) add_copy(node);
    find_live_steps();
    add_needed_copies();
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      for (std::size_t copy = 0; states_[node].live && copy < states_[node].copies.size(); ++copy)
        send_rows(node, copy);
    }
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      if (!states_[node].live) continue;
      for (Copy& copy : states_[node].copies) add_step(node, copy);
    }
    // The last step is the one that a preview shows.
    std::ranges::stable_partition(graph_.steps, &flow::Step::hidden);
    return std::move(graph_);
  }

 private:
  struct Copy {
    Step* step = nullptr;
    flow::OperatorPtr op;
    std::vector<std::pair<const Hop*, flow::Inlet>> arrivals;
  };
  struct State {
    std::vector<Copy> copies;
    bool is_source = false;
    bool live = false;
    bool runs_all_copies = false;
  };
  // Kettle has a queue from each copy to each copy of the next step, or just to its twin if they are equally many.
  using Queue = std::pair<const Hop*, Copy*>;

  const Step& first(std::size_t node) const { return *states_[node].copies[0].step; }
  bool is_side(const Hop& hop) const { return std::ranges::count(first(hop.to).sides, hop.from_label) > 0; }
  bool is_error(const Hop& hop) const {
    const Element& handler = nodes_[hop.from].on_error;
    return handler && handler.text("target_step") == hop.to_label;
  }
  // Rows of any fields may meet in it.
  bool is_dead_end(std::size_t node) const {
    return same_name(nodes_[node].xml.word("type"), "Dummy") && std::ranges::count(hops_, node, &Hop::from) == 0;
  }
  bool are_twins(const Hop& hop) const { return nodes_[hop.from].copies == nodes_[hop.to].copies; }

  Step& describe(std::size_t index) {
    const Node& node = nodes_[index];
    Step& step = steps_.emplace_back(Step{*node.run, node.xml, node.run->prefix + node.name, node.run->variables});
    step.copy = static_cast<int>(states_[index].copies.size());
    step.copies = node.copies;
    step.renames = node.renames;
    if (step.copy > 0) step.name += fmt::format(".{}", step.copy);
    step.variables = std::make_shared<Variables>(node.run->variables);
    step.variables->set("Internal.Step.Name", node.name);
    for (const char* name : {"Internal.Step.CopyNr", "Internal.Step.Unique.Number"})
      step.variables->set(name, std::to_string(step.copy));
    step.variables->set("Internal.Step.Unique.Count", std::to_string(step.copies));
    for (const Hop& hop : hops_) {
      if (hop.to == index) step.sources.push_back(hop.from_label);
      step.handles_errors |= hop.from == index && is_error(hop);
    }
    return step;
  }

  void add_copy(std::size_t node) {
    Step& step = describe(node);
    Copy& copy = states_[node].copies.emplace_back(Copy{&step});
    const std::string type = step.xml.word("type");
    const StepKind* kind = find_step_kind(type);
    if (kind == nullptr) {
      const bool java = std::ranges::count(kJavaSteps, type) > 0;
      return step.xml.unsupported(fmt::format("the step type {}{}", type, java ? ", which needs a JVM" : ""));
    }
    states_[node].is_source = kind->input == Input::Optional && step.sources.empty();
    try {
      copy.op = kind->translate(step);
    } catch (const Error& error) {
      step.xml.unsupported(error.what());
    }
  }

  void find_live_steps() {
    for (State& state : states_) state.live = state.is_source && state.copies[0].op;
    for (bool grown = true; std::exchange(grown, false);) {
      for (const Hop& hop : hops_) {
        State& target = states_[hop.to];
        if (!target.live && states_[hop.from].live && target.copies[0].op && !is_side(hop)) grown = target.live = true;
      }
    }
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      const Step& step = first(node);
      if (!states_[node].live && !step.checking()) step.log(Level::Detailed, "can get no rows, and is left out");
    }
  }

  // One copy stands for all only if together they would get each row just once.
  void add_needed_copies() {
    for (std::size_t node = 0; node < nodes_.size(); ++node)
      states_[node].runs_all_copies = !first(node).one_copy_suffices || !first(node).sides.empty();
    for (const Hop& hop : hops_) states_[hop.to].runs_all_copies |= !are_twins(hop) && !nodes_[hop.from].distributes;
    for (bool grown = true; std::exchange(grown, false);) {
      for (const Hop& hop : hops_) {
        bool& from = states_[hop.from].runs_all_copies;
        bool& to = states_[hop.to].runs_all_copies;
        if (are_twins(hop) && from != to) grown = from = to = true;
      }
    }
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      for (int copy = 1; states_[node].runs_all_copies && copy < nodes_[node].copies; ++copy) {
        if (steps_.size() > 2 * flow::kMaxSteps) fail("with their copies, it has more than {} steps", flow::kMaxSteps);
        add_copy(node);
      }
    }
  }

  void add_queues(const Hop& hop, std::size_t copy, std::vector<Queue>& queues) {
    std::vector<Copy>& targets = states_[hop.to].copies;
    if (are_twins(hop)) return static_cast<void>(queues.emplace_back(&hop, &targets[copy]));
    for (int target = 0; target < nodes_[hop.to].copies; ++target)
      queues.emplace_back(&hop, &targets[target % targets.size()]);
  }

  flow::Inlet add_hidden(const std::string& name, flow::OperatorPtr op, std::vector<flow::Inlet> inputs) {
    const std::string unique = fmt::format("{} (hop {})", name, graph_.steps.size());
    graph_.steps.push_back({.name = unique,
                            .kind = "hop",
                            .op = std::move(op),
                            .inputs = std::move(inputs),
                            .inputs_by_position = true,
                            .hidden = true});
    return {unique};
  }

  void deliver(const flow::Inlet& rows, const std::vector<Queue>& queues, bool distribute) {
    std::vector<Queue> distinct;
    std::vector<std::size_t> turns;
    for (const Queue& queue : queues) {
      turns.push_back(std::ranges::find(distinct, queue) - distinct.begin() + 1);
      if (turns.back() > distinct.size()) distinct.push_back(queue);
    }
    const bool dealt = distribute && distinct.size() > 1;
    const flow::Inlet source = dealt ? add_hidden(rows.step, make_dealer(turns), {rows}) : rows;
    for (std::size_t i = 0; i < distinct.size(); ++i) {
      const auto& [hop, target] = distinct[i];
      target->arrivals.emplace_back(hop, dealt ? flow::Inlet{source.step, std::to_string(i + 1)} : source);
    }
  }

  void send_rows(std::size_t node, std::size_t copy) {
    const Step& step = *states_[node].copies[copy].step;
    std::vector<Queue> main;
    for (const Hop& hop : hops_) {
      if (hop.from != node) continue;
      std::vector<flow::Inlet> outlets;
      if (is_error(hop))
        outlets.push_back(
            add_hidden(step.name, make_error_rows(step, nodes_[node].on_error), {{step.name, flow::kErrorOutput}}));
      for (const auto& [output, target] : step.routes) {
        if (target == hop.to_label) outlets.push_back({step.name, output});
      }
      std::vector<Queue> own;
      add_queues(hop, copy, outlets.empty() ? main : own);
      for (const flow::Inlet& outlet : outlets) deliver(outlet, own, true);
    }
    // Once the main output has a route, the other hops get nothing.
    if (std::ranges::none_of(step.routes, [](const auto& route) { return route.first.empty(); }))
      return deliver({step.name}, main, nodes_[node].distributes);
    if (!main.empty()) deliver(add_hidden(step.name, make_no_rows(), {{step.name}}), main, false);
  }

  std::vector<std::string> awaited(const Step& step) const {
    std::vector<std::string> names;
    for (const std::string& name : step.after) {
      for (std::size_t node = 0; node < nodes_.size(); ++node) {
        const std::string wanted = step.run.prefix + name;
        if (!states_[node].live || (first(node).name != wanted && !nodes_[node].run->prefix.starts_with(wanted + "/")))
          continue;
        for (const Copy& copy : states_[node].copies) names.push_back(copy.step->name);
      }
    }
    return names;
  }

  void add_step(std::size_t node, Copy& copy) {
    const Step& step = *copy.step;
    flow::Step made{
        .name = step.name, .kind = step.xml.word("type"), .op = std::move(copy.op), .inputs_by_position = true};
    for (const auto& [hop, inlet] : copy.arrivals) {
      if (!is_side(*hop)) made.inputs.push_back(inlet);
    }
    if (made.inputs.size() > 1 && is_dead_end(node) && !step.previewing()) {
      const auto no_fields = [](const Rows& rows) { rows.keep({}); };
      for (flow::Inlet& inlet : made.inputs) inlet = add_hidden(step.name, chain(no_fields), {inlet});
    }
    for (const std::string& side : step.sides) {
      std::vector<flow::Inlet> inlets;
      for (const auto& [hop, inlet] : copy.arrivals) {
        if (hop->from_label == side) inlets.push_back(inlet);
      }
      made.sides.push_back(inlets.size() == 1
                               ? inlets[0]
                               : add_hidden(step.name, inlets.empty() ? make_no_rows() : make_pass(), inlets));
    }
    made.after = awaited(step);
    if (step.handles_errors) made.limit = read_error_limit(step, nodes_[node].on_error);
    graph_.steps.push_back(std::move(made));
  }

  const std::vector<Node>& nodes_;
  const std::vector<Hop>& hops_;
  std::deque<Step>& steps_;
  std::vector<State> states_;
  flow::Graph graph_;
};

}  // namespace

flow::Graph wire(const std::vector<Plan::Node>& nodes, const std::vector<Plan::Hop>& hops, std::deque<Step>& steps) {
  return Wiring(nodes, hops, steps).make();
}

}  // namespace etl::kettle
