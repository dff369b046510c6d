// filter, switch and fail_if: each sends a row one way or another by conditions.

#include <algorithm>

#include "flow/graph.hpp"
#include "flow/registry.hpp"

namespace etl::flow {
namespace {

// Each row goes to the output of the first condition that holds for it, or else to the last.
class Route : public Operator {
 public:
  void prune(const std::vector<Needs>& outputs, Needs& input, std::vector<Needs>& /*sides*/) override {
    used_ = outputs;
    for (std::size_t i = 0; i < input.size(); ++i)
      input[i] = std::ranges::any_of(outputs, [&](const Needs& needs) { return needs[i]; });
    for (const BoundExpression& condition : conditions_) condition.mark(input);
  }

  void push(const Chunk& chunk, Port& port) override {
    Chunk rest = chunk;
    for (std::size_t i = 0; i < conditions_.size() && rest.rows > 0; ++i) {
      Faults faults;
      const Chunk truths{rest.rows, {conditions_[i].evaluate(rest, faults)}};
      port.reject(rest, faults);
      rest = faults.spare(rest);
      RowList others;
      send(rest, true_rows(*faults.spare(truths).columns[0], rest.rows, &others), outputs_[i], port);
      if (i + 1 == conditions_.size()) return send(rest, others, outputs_.back(), port);
      rest = take(rest, others);
    }
    if (conditions_.empty()) port.emit(chunk, outputs_.back());
  }

 protected:
  void add_condition(const Expression& condition, Binding& binding) {
    conditions_.push_back(condition.bind_condition(binding.input, binding.context.scope));
    std::vector<std::string>& noted = binding.context.session.trail.filters;
    if (std::ranges::count(noted, condition.text()) == 0) noted.push_back(condition.text());
  }

  std::vector<std::size_t> outputs_;

 private:
  void send(const Chunk& chunk, const RowList& rows, std::size_t output, Port& port) const {
    port.emit(rows.size() == chunk.rows ? chunk : take(used_.empty() ? chunk : only_needed(chunk, used_[output]), rows),
              output);
  }

  std::vector<BoundExpression> conditions_;
  std::vector<Needs> used_;
};

class Filter final : public Route {
 public:
  explicit Filter(const ObjectReader& options) : condition_(read_expression(options, "filter")) {}

  Schema bind(Binding& binding) override {
    add_condition(condition_, binding);
    outputs_ = {0, binding.add_output("else", binding.input)};
    return binding.input;
  }

 private:
  Expression condition_;
};

class Switch final : public Route {
 public:
  explicit Switch(const ObjectReader& options) : cases_(read_assignments(options, "switch")) {
    for (const Assignment& each : cases_) {
      if (each.name.empty() || each.name == kErrorOutput)
        options.reject("switch", "takes items such as \"output = condition\"");
    }
  }

  Schema bind(Binding& binding) override {
    std::map<std::string, std::size_t> named;
    for (const Assignment& each : cases_) {
      add_condition(each.value, binding);
      if (!named.contains(each.name)) named[each.name] = binding.add_output(each.name, binding.input);
      outputs_.push_back(named[each.name]);
    }
    outputs_.push_back(0);
    return binding.input;
  }

 private:
  std::vector<Assignment> cases_;
};

class FailIf final : public Operator {
 public:
  explicit FailIf(const ObjectReader& options)
      : condition_(read_expression(options, "fail_if")),
        reason_(options.has("reason") ? read_expression(options, "reason")
                                      : Expression(quote_text(condition_.text()))) {}

  Schema bind(Binding& binding) override {
    bound_condition_ = condition_.bind_condition(binding.input, binding.context.scope);
    bound_reason_ = binding.bind(reason_).as(kText);
    return binding.input;
  }

  void prune(const std::vector<Needs>& outputs, Needs& input, std::vector<Needs>& /*sides*/) override {
    input = outputs[0];
    bound_condition_.mark(input);
    bound_reason_.mark(input);
  }

  void push(const Chunk& chunk, Port& port) override {
    Faults faults;
    const RowList bad = true_rows(*bound_condition_.evaluate(chunk, faults), chunk.rows);
    Faults ignored;
    const ColumnPtr reasons = bound_reason_.evaluate(take(chunk, bad), ignored);
    for (std::size_t i = 0; i < bad.size(); ++i) {
      faults.add(bad[i], {{}, "check", reasons->is_null(i) ? condition_.text() : std::string(reasons->bytes(i))});
    }
    port.emit(chunk, chunk, faults);
  }

 private:
  Expression condition_;
  Expression reason_;
  BoundExpression bound_condition_;
  BoundExpression bound_reason_;
};

const OperatorKind kFilter(kind_of<Filter>("filter", {}));
const OperatorKind kSwitch(kind_of<Switch>("switch", {}));
const OperatorKind kFailIf(kind_of<FailIf>("fail_if", {"reason"}));

}  // namespace
}  // namespace etl::flow
