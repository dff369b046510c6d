// {"sort": ["city", "fee desc"]}

#include "base/text.hpp"
#include "flow/registry.hpp"
#include "operators/keys.hpp"
#include "operators/projection.hpp"
#include "operators/sorter.hpp"

namespace etl::flow {
namespace {

bool take_ending(std::string_view& text, std::string_view words) {
  if (text.size() <= words.size() || !to_lower(text).ends_with(words)) return false;
  text = trim(text.substr(0, text.size() - words.size()));
  return true;
}

class Sort final : public Operator {
 public:
  explicit Sort(const ObjectReader& options) {
    for (const std::string& key : options.texts("sort")) {
      std::string_view text = trim(key);
      const bool first = take_ending(text, " nulls first");
      const bool last = !first && take_ending(text, " nulls last");
      const bool descending = !take_ending(text, " asc") && take_ending(text, " desc");
      orders_.push_back({descending, last || (descending && !first)});
      expressions_.emplace_back(text);
    }
  }

  Schema bind(Binding& binding) override {
    context_ = &binding.context;
    binding.memory_claims = 1;
    keys_ = Projection(expressions_, binding.input, binding.context.scope);
    return binding.input;
  }

  void prune(const std::vector<Needs>& outputs, Needs& input, std::vector<Needs>& /*sides*/) override {
    input = used_ = outputs[0];
    keys_.mark(input);
  }

  void open(Port& port) override { sorter_.emplace(*context_, port.memory()); }

  void push(const Chunk& chunk, Port& port) override {
    Chunk rows = chunk;
    const Chunk values = keys_.evaluate(rows, port);
    sorter_->add(only_needed(std::move(rows), used_), encode_keys(values, keys_.fields(), orders_));
  }

  void finish(Port& port) override {
    while (const auto chunk = sorter_->next()) port.emit(*chunk);
    sorter_.reset();
  }

 private:
  std::vector<Expression> expressions_;
  std::vector<KeyOrder> orders_;
  const Context* context_ = nullptr;
  Projection keys_;
  Needs used_;
  std::optional<Sorter> sorter_;
};

const OperatorKind kSort(kind_of<Sort>("sort", {}));

}  // namespace
}  // namespace etl::flow
