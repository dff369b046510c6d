// {"calculate": ["net = fee * 0.9", "tax = net * 0.06"]}

#include <algorithm>
#include <ranges>

#include "flow/pieces.hpp"
#include "flow/registry.hpp"
#include "operators/setting_fields.hpp"

namespace etl::flow {
namespace {

class Calculate final : public Operator {
 public:
  explicit Calculate(const ObjectReader& options) : assignments_(read_assignments(options, "calculate")) {
    if (std::ranges::count(assignments_, "", &Assignment::name) > 0)
      options.reject("calculate", "takes items such as \"name = value\"");
  }

  Schema bind(Binding& binding) override {
    Schema fields = binding.input;
    for (const Assignment& assignment : assignments_) {
      BoundExpression value = assignment.value.bind(fields, binding.context.scope);
      Field field = value.field();
      field.name = assignment.name;
      work_.push_back({std::move(value), set_field(fields, std::move(field))});
    }
    return fields;
  }

  void prune(const std::vector<Needs>& outputs, Needs& input, std::vector<Needs>& /*sides*/) override {
    Needs needs = outputs[0];
    for (Work& each : std::views::reverse(work_)) {
      each.skipped = !needs[each.position] && each.value.harmless();
      needs[each.position] = false;
      if (!each.skipped) each.value.mark(needs);
    }
    needs.resize(input.size());
    input = needs;
  }

  void push(const Chunk& chunk, Port& port) override {
    pace_.feed(chunk, [&](const Chunk& some) { return calculate(some, port); });
  }

 private:
  Chunk calculate(const Chunk& chunk, Port& port) const {
    Chunk rows = chunk;
    Faults faults;
    for (std::size_t i = 0; i < work_.size(); ++i) {
      set_column(rows, work_[i].position, work_[i].skipped ? nullptr : work_[i].value.evaluate(rows, faults));
      faults.blame(assignments_[i].name);
    }
    port.emit(rows, chunk, faults);
    return rows;
  }

  struct Work {
    BoundExpression value;
    std::size_t position;
    bool skipped = false;
  };

  std::vector<Assignment> assignments_;
  std::vector<Work> work_;
  Pace pace_;
};

const OperatorKind kCalculate(kind_of<Calculate>("calculate", {}));

}  // namespace
}  // namespace etl::flow
