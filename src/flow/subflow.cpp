#include "flow/engine.hpp"

namespace etl::flow {
namespace {

// Stands for the rows that come from the outer flow.
class Entrance final : public Operator {
 public:
  Schema bind(Binding& /*binding*/) override {
    if (!fields) fail("it takes the rows of a calling flow, and there is none");
    return *fields;
  }

  std::optional<Schema> fields;
};

class Subflow final : public Operator {
 public:
  Subflow(std::unique_ptr<Context> context, Graph graph, std::string input, std::string output)
      : context_(std::move(context)), graph_(std::move(graph)), input_(std::move(input)), output_(std::move(output)) {}

  void prepare(Context& /*outer*/) override { prepare_flow(graph_, *context_); }
  void set_up(Context& /*outer*/) override {
    for (const std::size_t position : order_steps(graph_)) graph_.steps[position].op->set_up(*context_);
  }

  Schema bind(Binding& binding) override {
    if (binding.has_input && input_.empty()) fail("{} has no step that takes its rows", graph_.name);
    if (binding.keeps_rejects) fail("\"max_errors\" and error routes belong on the steps within {}", graph_.name);
    for (const Step& step : graph_.steps) {
      auto* entrance = step.name == input_ ? dynamic_cast<Entrance*>(step.op.get()) : nullptr;
      if (entrance != nullptr) entrance->fields = binding.input;
    }
    name_ = graph_.name;
    engine_.emplace(std::move(graph_), *context_, counts_);
    within([&] { engine_->bind(); });
    binding.memory_claims += engine_->memory_claims();
    if (output_.empty()) return {};
    const Schema* fields = engine_->node(output_).fields();
    if (fields == nullptr) throw NotYetKnown("the fields of the inner flow");
    return *fields;
  }

  void open(Port& port) override {
    if (!output_.empty()) {
      engine_->node(output_).tap = [this, &port](const Chunk& chunk) {
        emitting_ = true;
        port.emit(chunk);
        emitting_ = false;
      };
    }
    within([&] { engine_->open(port.memory()); });
  }

  void push(const Chunk& chunk, Port& /*port*/) override {
    Node& entrance = engine_->node(input_);
    within([&] {
      engine_->drain(&entrance);
      entrance.emit(chunk);
    });
  }

  void finish(Port& /*port*/) override {
    within([&] { engine_->drain(); });
  }

 private:
  // An inner step's error becomes this step's. One from the outer steps behind it passes through.
  void within(const std::function<void()>& work) {
    try {
      work();
    } catch (const StepError& error) {
      if (emitting_) throw;
      fail("{}: {}", name_, error.what());
    }
  }

  std::unique_ptr<Context> context_;
  Graph graph_;
  std::string name_;
  std::string input_;
  std::string output_;
  FlowCounts counts_;
  std::optional<Engine> engine_;
  bool emitting_ = false;
};

}  // namespace

OperatorPtr make_subflow(std::unique_ptr<Context> context, Graph graph, std::string input, std::string output) {
  return std::make_unique<Subflow>(std::move(context), std::move(graph), std::move(input), std::move(output));
}

OperatorPtr make_entrance() { return std::make_unique<Entrance>(); }

}  // namespace etl::flow
