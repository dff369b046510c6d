#pragma once

#include "base/object_reader.hpp"
#include "operators/grouping.hpp"

namespace etl::flow {

// What "group" and "pivot" share: running a plan.
class GroupOperator : public Operator {
 public:
  void prune(const std::vector<Needs>& /*outputs*/, Needs& input, std::vector<Needs>& /*sides*/) override {
    input.assign(input.size(), false);
    plan_.values.mark(input);
  }
  void open(Port& port) override {
    grouping_ = adjacent_ ? group_adjacent(plan_) : group_anywhere(plan_, *context_, port.memory());
    emit_ = [&port](const Chunk& groups) { port.emit(groups); };
  }
  void push(const Chunk& chunk, Port& port) override {
    Chunk rows = chunk;
    grouping_->add(plan_.values.evaluate(rows, port), emit_);
  }
  void finish(Port& /*port*/) override {
    grouping_->finish(emit_);
    grouping_.reset();
  }

 protected:
  explicit GroupOperator(const ObjectReader& options) : adjacent_(options.flag("adjacent")) {}

  Schema adopt(GroupPlan plan, Binding& binding) {
    context_ = &binding.context;
    binding.memory_claims = adjacent_ ? 0 : 1;
    plan_ = std::move(plan);
    require_distinct_names(plan_.fields, binding.context.scope);
    return plan_.fields;
  }

  bool adjacent_;
  const Context* context_ = nullptr;
  GroupPlan plan_;
  std::unique_ptr<Grouping> grouping_;
  ChunkSink emit_;
};

}  // namespace etl::flow
