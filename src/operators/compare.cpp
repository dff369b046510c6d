// {"compare": "change", "with": "yesterday", "on": ["id"]}: flags each key as identical, changed, new or deleted.

#include "flow/registry.hpp"
#include "operators/keys.hpp"
#include "operators/projection.hpp"
#include "operators/sorter.hpp"

namespace etl::flow {
namespace {

// One of the two streams: its rows, each followed by its values and its keys as bytes.
class ComparedRows {
 public:
  void open(const Context& context, std::size_t memory, bool sorted) {
    sorted ? void(store_.emplace(context.scratch_folder(), memory)) : void(sorter_.emplace(context, memory, true));
  }

  void add(const Chunk& rows, const Chunk& values, const Chunk& keys) {
    const Chunk marked = beside(rows, {0, {encode_keys(values, this->values.fields())}});
    ColumnPtr encoded = encode_keys(keys, this->keys.fields());
    store_ ? store_->add(beside(marked, {0, {encoded}})) : sorter_->add(marked, std::move(encoded));
  }

  std::optional<Chunk> next() {
    if (sorter_) return sorter_->next();
    return taken_ < store_->size() ? std::optional(store_->take(taken_++)) : std::nullopt;
  }

  Projection fields;
  Projection values;
  Projection keys;

 private:
  std::optional<Sorter> sorter_;
  std::optional<ChunkStore> store_;
  std::size_t taken_ = 0;
};

class Compare final : public Operator {
 public:
  explicit Compare(const ObjectReader& options)
      : flag_(options.required_text("compare")),
        keys_(read_expressions(options, "on")),
        sorted_(options.flag("sorted")) {
    if (!options.has("on")) options.reject("on", "is required");
    if (options.has("values")) values_ = read_expressions(options, "values");
  }

  Schema bind(Binding& binding) override {
    context_ = &binding.context;
    binding.memory_claims = 1;
    const Schema& side = binding.require_side();
    const Scope& scope = context_->scope;
    if (side.size() != binding.input.size())
      fail("its two inputs have {} and {} fields", binding.input.size(), side.size());
    new_.fields = Projection(binding.input);
    for (const Field& field : binding.input) old_.fields.add(Expression(quote_name(field.name)).bind(side, scope), {});
    align(new_.fields, old_.fields);
    fields_ = new_.fields.fields();
    for (ComparedRows* each : {&new_, &old_}) {
      each->keys = Projection(keys_, fields_, scope);
      each->values = values_ ? Projection(*values_, fields_, scope) : Projection(fields_);
    }
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      fields_[i].origin = data::derived_from({fields_[i], old_.fields.fields()[i]}, {});
      fields_[i].nullable = true;
    }
    fields_.push_back({flag_, kText, false, data::derived_from(fields_, "compare")});
    require_distinct_names(fields_, scope);
    return fields_;
  }

  void start(Port& port) override {
    for (ComparedRows* each : {&new_, &old_}) each->open(*context_, port.memory() / 2, sorted_);
    for (std::size_t i = 0; i < port.side(0).size(); ++i) {
      const Chunk rows = old_.fields.evaluate_or_fail(port.side(0).at(i));
      old_.add(rows, old_.values.evaluate_or_fail(rows), old_.keys.evaluate_or_fail(rows));
    }
  }

  void push(const Chunk& chunk, Port& port) override {
    Faults faults;
    const Chunk rows = new_.fields.evaluate(chunk, faults);
    const Chunk values = new_.values.evaluate(rows, faults);
    const Chunk keys = new_.keys.evaluate(rows, faults);
    port.reject(chunk, faults);
    new_.add(faults.spare(rows), faults.spare(values), faults.spare(keys));
  }

  void finish(Port& port) override {
    KeyedCursor now([this] { return new_.next(); });
    KeyedCursor before([this] { return old_.next(); });
    const std::size_t width = fields_.size() - 1;
    const auto values = [&](const KeyedCursor& cursor) { return cursor.chunk().columns[width]->bytes(cursor.row()); };
    ChunkBuilder rows(fields_, context_->session.chunk_rows);
    while (!now.at_end() || !before.at_end()) {
      const int order = now.at_end() ? 1 : before.at_end() ? -1 : now.key().compare(before.key());
      const KeyedCursor& shown = order > 0 ? before : now;
      for (std::size_t i = 0; i < width; ++i) rows.add(shown.chunk().cell(shown.row(), i));
      rows.add(Cell::of_bytes(order > 0                       ? "deleted"
                              : order < 0                     ? "new"
                              : values(now) == values(before) ? "identical"
                                                              : "changed"));
      port.end_row(rows);
      if (order <= 0) now.advance();
      if (order >= 0) before.advance();
    }
    port.emit(rows.take());
  }

 private:
  std::string flag_;
  std::vector<Expression> keys_;
  std::optional<std::vector<Expression>> values_;
  bool sorted_;
  const Context* context_ = nullptr;
  Schema fields_;
  ComparedRows new_;
  ComparedRows old_;
};

const OperatorKind kCompare(kind_of<Compare>("compare", {"on", "values", "sorted"}));

}  // namespace
}  // namespace etl::flow
