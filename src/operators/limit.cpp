// {"limit": 100, "skip": 10}

#include <algorithm>

#include "flow/registry.hpp"

namespace etl::flow {
namespace {

class Limit final : public Operator {
 public:
  explicit Limit(const ObjectReader& options)
      : left_(options.integer("limit", 0, 0, INT64_MAX)), skip_(options.integer("skip", 0, 0, INT64_MAX)) {}

  Schema bind(Binding& binding) override { return binding.input; }
  void prune(const std::vector<Needs>& outputs, Needs& input, std::vector<Needs>& /*sides*/) override {
    input = outputs[0];
  }

  void push(const Chunk& chunk, Port& port) override {
    const std::size_t skipped = std::min(skip_, chunk.rows);
    const std::size_t count = std::min(left_, chunk.rows - skipped);
    skip_ -= skipped;
    left_ -= count;
    if (count > 0) port.emit(slice(chunk, skipped, count));
  }

 private:
  std::size_t left_;
  std::size_t skip_;
};

const OperatorKind kLimit(kind_of<Limit>("limit", {"skip"}));

}  // namespace
}  // namespace etl::flow
