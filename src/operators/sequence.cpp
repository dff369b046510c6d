// {"sequence": "line", "start": 1, "step": 1, "max": 999}

#include "flow/registry.hpp"
#include "operators/projection.hpp"

namespace etl::flow {
namespace {

class Sequence final : public Operator {
 public:
  explicit Sequence(const ObjectReader& options)
      : name_(options.required_text("sequence")),
        start_(options.integer("start", 1, INT64_MIN, INT64_MAX)),
        step_(options.integer("step", 1, INT64_MIN, INT64_MAX)),
        next_(start_) {
    if (options.has("max")) last_ = options.integer("max", 0, INT64_MIN, INT64_MAX);
  }

  Schema bind(Binding& binding) override {
    Schema fields = binding.input;
    fields.push_back({name_, kInteger, false, data::derived_from({}, "sequence")});
    require_distinct_names(fields, binding.context.scope);
    return fields;
  }

  void prune(const std::vector<Needs>& outputs, Needs& input, std::vector<Needs>& /*sides*/) override {
    input.assign(outputs[0].begin(), outputs[0].end() - 1);
  }

  void push(const Chunk& chunk, Port& port) override {
    auto numbers = std::make_shared<Column>(kInteger, chunk.rows);
    for (std::size_t row = 0; row < chunk.rows; ++row) {
      if (next_ > INT64_MAX || next_ < INT64_MIN) fail("the sequence has run out of 64-bit integers");
      numbers->set_number(row, static_cast<std::int64_t>(next_));
      next_ += step_;
      if (last_ && (step_ > 0 ? next_ > *last_ && *last_ >= start_ : next_ < *last_ && *last_ <= start_))
        next_ = start_;
    }
    port.emit(beside(chunk, {0, {numbers}}));
  }

 private:
  std::string name_;
  std::int64_t start_;
  std::int64_t step_;
  std::optional<std::int64_t> last_;  // after which it starts again
  __int128 next_;
};

const OperatorKind kSequence(kind_of<Sequence>("sequence", {"start", "step", "max"}));

}  // namespace
}  // namespace etl::flow
