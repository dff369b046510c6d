#include "kettle_steps/running.hpp"

#include "expression/big_decimal.hpp"

namespace etl::kettle {
namespace {

class RunningTotal : public flow::Operator {
 public:
  RunningTotal(Texts keys, Field field, std::string subject)
      : keys_(std::move(keys)), field_(std::move(field)), subject_(std::move(subject)) {}

  Schema bind(flow::Binding& binding) override {
    groups_ = GroupWatcher(binding, keys_);
    value_ = binding.bind(flow::Expression(converted(subject_, value_type(field_))));
    field_.origin = value_.field().origin;
    Schema fields = binding.input;
    add_field(fields, field_);
    return fields;
  }

  void push(const Chunk& chunk, flow::Port& port) override {
    flow::Faults faults;
    const ColumnPtr values = value_.evaluate(chunk, faults);
    const std::vector<bool> starts = groups_.starts(chunk);
    auto totals = std::make_shared<Column>(field_.type, chunk.rows);
    for (std::size_t row = 0; row < chunk.rows; ++row) {
      if (starts[row]) total_ = {};
      if (!values->is_null(row)) add(values->cell(row));
      totals->set(row, total_);
    }
    port.emit(flow::beside(chunk, {chunk.rows, {totals}}), chunk, faults);
  }

 private:
  void add(const Cell& value) {
    if (field_.type.holds_bytes()) {
      digits_ = total_.null ? std::string(value.bytes) : flow::big_add(digits_, value.bytes);
      total_ = Cell::of_bytes(digits_);
    } else if (field_.type.kind == data::Kind::Float) {
      total_ = Cell::of_real(total_.real() + value.real());
    } else {
      total_.null = false;
      if (__builtin_add_overflow(total_.number, value.number, &total_.number))
        fail("{} is out of range for an Integer", field_.name);
    }
  }

  Texts keys_;
  Field field_;
  std::string subject_;
  GroupWatcher groups_;
  flow::BoundExpression value_;
  Cell total_;
  std::string digits_;
};

}  // namespace

void add_running_total(const Rows& rows, const Texts& keys, const Field& field, const std::string& subject) {
  rows.link(std::make_unique<RunningTotal>(keys, field, subject));
}

}  // namespace etl::kettle
