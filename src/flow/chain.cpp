#include "flow/chain.hpp"

#include <ranges>

#include "flow/registry.hpp"

namespace etl::flow {

class Chain::Link final : public Port {
 public:
  void emit(const Chunk& chunk, std::size_t output) override {
    if (output > 0) return outer->emit(chunk, first_output + output - 1);
    if (next == nullptr) return outer->emit(chunk);
    if (chunk.rows > 0) next->op->push(chunk, *next);
  }

  void reject(const Chunk& rows, const Faults& faults) override {
    if (faults.empty()) return;
    Chunk matched{rows.rows};
    for (const auto& [type, position] : rejected) {
      const ColumnPtr& column = position ? rows.columns[*position] : nullptr;
      matched.columns.push_back(column ? column : repeated(type, {}, rows.rows));
    }
    outer->reject(matched, faults);
  }

  const ChunkStore& side(std::size_t index) override { return outer->side(index); }
  void count(std::string_view name, std::int64_t amount) override { outer->count(name, amount); }
  std::size_t memory() const override { return outer->memory(); }

  OperatorPtr op;
  Link* next = nullptr;
  Port* outer = nullptr;
  std::size_t input_width = 0;
  std::size_t first_output = 0;
  std::size_t output_count = 0;
  // For each of the step's rejected fields, where this link's have it.
  std::vector<std::pair<Type, std::optional<std::size_t>>> rejected;
  bool rejects_its_input = false;
};

Chain::Chain() = default;
Chain::~Chain() = default;

Schema Chain::bind(Binding& binding) {
  binding_ = &binding;
  fields_ = binding.input;
  build();
  return fields_;
}

void Chain::add(OperatorPtr link) {
  Binding& outer = *binding_;
  Binding inner{outer.context,       outer.step, outer.has_input || !links_.empty(), fields_, outer.sides,
                outer.keeps_rejects, fields_};
  auto made = std::make_unique<Link>();
  made->input_width = fields_.size();
  fields_ = link->bind(inner);
  made->op = std::move(link);
  made->first_output = outer.outputs.size() + 1;
  made->output_count = inner.outputs.size();
  made->rejects_its_input = outer.keeps_rejects && data::field_names(inner.rejected) == data::field_names(inner.input);
  outer.outputs.insert(outer.outputs.end(), inner.outputs.begin(), inner.outputs.end());
  outer.memory_claims += inner.memory_claims;
  if (!inner.has_input) outer.rejected = inner.rejected;
  for (const Field& field : outer.rejected) {
    const auto position = data::find_field(inner.rejected, field.name);
    const bool same = position && inner.rejected[*position].type.kind == field.type.kind &&
                      (field.type.kind != Kind::Decimal || inner.rejected[*position].type.scale == field.type.scale);
    made->rejected.emplace_back(field.type, same ? position : std::nullopt);
  }
  if (!links_.empty()) links_.back()->next = made.get();
  links_.push_back(std::move(made));
}

void Chain::add(const Json& step) { add(make_operator(step, "its translation", binding_->context)); }

void Chain::prune(const std::vector<Needs>& outputs, Needs& input, std::vector<Needs>& sides) {
  Needs needs = outputs[0];
  for (const auto& link : std::views::reverse(links_)) {
    const Link& each = *link;
    std::vector<Needs> used{needs};
    for (std::size_t i = 0; i < each.output_count; ++i) used.push_back(outputs[each.first_output + i]);
    needs.assign(each.input_width, true);
    // Several links may read the sides, so those stay whole.
    std::vector<Needs> whole = sides;
    each.op->prune(used, needs, whole);
    for (const auto& field : each.rejected) {
      if (each.rejects_its_input && field.second) needs[*field.second] = true;
    }
  }
  if (needs.size() == input.size()) input = needs;
}

void Chain::open(Port& port) {
  for (const auto& link : links_) link->outer = &port;
  for (const auto& link : links_) link->op->open(*link);
}

// From the last, so that each is ready for what the one before it emits.
void Chain::start(Port& /*port*/) {
  for (const auto& link : std::views::reverse(links_)) link->op->start(*link);
}

void Chain::push(const Chunk& chunk, Port& port) {
  links_.empty() ? port.emit(chunk) : links_[0]->op->push(chunk, *links_[0]);
}

void Chain::finish(Port& /*port*/) {
  for (const auto& link : links_) link->op->finish(*link);
}

OperatorPtr make_chain(std::function<void(Chain& chain)> build) {
  class Given final : public Chain {
   public:
    explicit Given(std::function<void(Chain&)> work) : work_(std::move(work)) {}

   private:
    void build() override { work_(*this); }

    std::function<void(Chain&)> work_;
  };
  return std::make_unique<Given>(std::move(build));
}

}  // namespace etl::flow
