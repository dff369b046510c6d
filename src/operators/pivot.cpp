// {"pivot": "month", "by": ["city"], "columns": [{"when": "1", "total": "january = sum(fee)"}]}

#include <algorithm>

#include "expression/syntax.hpp"
#include "flow/registry.hpp"
#include "operators/group_operator.hpp"
#include "operators/literals.hpp"

namespace etl::flow {
namespace {

// A column's argument is worked out for its own rows alone, as those of another may hold anything.
Assignment only_where(const Expression& condition, Assignment total) {
  auto call = std::make_shared<Syntax>(total.value.syntax());
  if (call->arguments.empty() || call->arguments[0].arguments.empty()) return total;
  call->arguments[0] = Syntax{Syntax::Form::Call, "case", {condition.syntax(), call->arguments[0], Syntax{}}};
  total.value = Expression(call, total.value.text());
  return total;
}

class Pivot final : public GroupOperator {
 public:
  explicit Pivot(const ObjectReader& options)
      : GroupOperator(options),
        subject_(read_expression(options, "pivot")),
        keys_(read_assignments(options, "by")),
        ignores_others_(options.choice("others", {"reject", "ignore"}) == 1) {
    for (const Json* item : options.items("columns")) {
      const ObjectReader column(*item, options.where("columns"), {"when", "total"});
      const Json* when = column.find("when");
      if (when == nullptr) column.reject("when", "is required");
      const auto text = literal_text(*when, column.where("when"));
      const std::string test = text ? "= " + quote_text(*text) : "is null";
      conditions_.emplace_back(fmt::format("({}) {}", subject_.text(), test));
      totals_.emplace_back(only_where(conditions_.back(), Assignment(column.required_text("total"))));
    }
    if (totals_.empty()) options.reject("columns", "is required");
  }

  Schema bind(Binding& binding) override {
    std::vector<BoundTotal> totals;
    std::vector<BoundExpression> conditions;
    for (std::size_t i = 0; i < totals_.size(); ++i) {
      totals.push_back(totals_[i].bind(binding.input, binding.context.scope));
      conditions.push_back(binding.bind(conditions_[i]));
    }
    value_ = binding.bind(subject_);
    return adopt({Projection(keys_, binding.input, binding.context.scope), totals, conditions}, binding);
  }

  void push(const Chunk& chunk, Port& port) override {
    Faults faults;
    const Chunk values = plan_.values.evaluate(chunk, faults);
    const auto conditions = std::span(values.columns).last(totals_.size());
    ColumnPtr subjects;
    std::string scratch;
    for (std::size_t row = 0; row < chunk.rows && !ignores_others_; ++row) {
      if (std::ranges::any_of(conditions, [&](const ColumnPtr& holds) { return holds->number(row) != 0; })) continue;
      if (!subjects) subjects = value_.evaluate(chunk, faults);
      const Cell cell = subjects->cell(row);
      faults.add(row, {value_.field().name, "value",
                       (cell.null ? "NULL" : data::shown(cell_text(cell, value_.type(), scratch))) +
                           R"( has no column; "others": "ignore" passes over such values)"});
    }
    port.reject(chunk, faults);
    grouping_->add(faults.spare(values), emit_);
  }

 private:
  Expression subject_;
  std::vector<Assignment> keys_;
  bool ignores_others_;
  std::vector<Expression> conditions_;
  std::vector<Total> totals_;
  BoundExpression value_;
};

const OperatorKind kPivot(kind_of<Pivot>("pivot", {"by", "columns", "adjacent", "others"}));

}  // namespace
}  // namespace etl::flow
