// {"unique": ["id"]}: the first row with each key. The others go to the output "duplicates".

#include <algorithm>
#include <utility>

#include "flow/registry.hpp"
#include "operators/grouping.hpp"
#include "operators/keys.hpp"

namespace etl::flow {
namespace {

// The rows that open a new number, of which `known` were open before, and the others.
std::pair<RowList, RowList> firsts_and_repeats(const RowList& numbers, std::size_t known) {
  std::pair<RowList, RowList> parts;
  for (std::uint32_t row = 0; row < numbers.size(); ++row) {
    (numbers[row] == known + parts.first.size() ? parts.first : parts.second).push_back(row);
  }
  return parts;
}

class Unique : public Operator {
 public:
  explicit Unique(const ObjectReader& options) : expressions_(read_expressions(options, "unique")) {}

  Schema bind(Binding& binding) override {
    context_ = &binding.context;
    keys_ = expressions_.empty() ? Projection(binding.input) : Projection(expressions_, binding.input, context_->scope);
    duplicates_ = binding.add_output("duplicates", binding.input);
    return binding.input;
  }

  void push(const Chunk& chunk, Port& port) final {
    Chunk rows = chunk;
    const ColumnPtr keys = encode_keys(keys_.evaluate(rows, port), keys_.fields());
    if (rows.rows > 0) sift(rows, keys, port);
  }

 protected:
  virtual void sift(const Chunk& rows, const ColumnPtr& keys, Port& port) = 0;

  const Context* context_ = nullptr;
  std::size_t duplicates_ = 0;

 private:
  std::vector<Expression> expressions_;
  Projection keys_;
};

// Once memory is full, rows are sorted by key to find the repeats among them, and then back into their order.
class UniqueAnywhere final : public Unique {
 public:
  using Unique::Unique;

  Schema bind(Binding& binding) override {
    binding.memory_claims = 1;
    return Unique::bind(binding);
  }

  void finish(Port& port) override {
    index_ = {};
    if (!overflow_) return;
    Sorter in_order(*context_, port.memory() / 2);
    Stretches stretches;
    for (std::size_t known = 0; auto chunk = overflow_->next(); known = 1) {
      auto firsts = std::make_shared<Column>(kBoolean, chunk->rows);
      std::fill_n(firsts->numbers(), chunk->rows, 0);
      const RowList numbers = stretches.number(*chunk->columns.back());
      chunk->columns.pop_back();
      const ColumnPtr places = std::exchange(chunk->columns.back(), firsts);
      for (const std::uint32_t row : firsts_and_repeats(numbers, known).first)
        firsts->set_number(row, places->number(row) % 2);
      in_order.add(*chunk, encode_numbers(places, chunk->rows));
    }
    overflow_.reset();
    while (auto chunk = in_order.next()) {
      RowList repeats;
      const RowList firsts = true_rows(*chunk->columns.back(), chunk->rows, &repeats);
      chunk->columns.pop_back();
      port.emit(take(*chunk, firsts));
      port.emit(take(*chunk, repeats), duplicates_);
    }
  }

 private:
  void sift(const Chunk& rows, const ColumnPtr& keys, Port& port) override {
    if (overflow_) return set_aside(rows, keys);
    const std::size_t known = index_.size();
    const auto [firsts, repeats] = firsts_and_repeats(index_.add(*keys), known);
    port.emit(repeats.empty() ? rows : take(rows, firsts));
    port.emit(take(rows, repeats), duplicates_);
    if (index_.footprint() > port.memory() / 3) overflow_.emplace(*context_, port.memory() / 2, true);
  }

  // A row's place is odd if its key is not in the index.
  void set_aside(const Chunk& rows, const ColumnPtr& keys) {
    const RowList numbers = index_.find(*keys);
    auto places = std::make_shared<Column>(kInteger, rows.rows);
    for (std::size_t row = 0; row < rows.rows; ++row)
      places->set_number(row, 2 * set_aside_++ + (numbers[row] == kNoRow ? 1 : 0));
    overflow_->add(beside(rows, {0, {places}}), keys);
  }

  KeyIndex index_;
  std::optional<Sorter> overflow_;
  std::int64_t set_aside_ = 0;
};

// Holds the first row of the open stretch back, until it is known how many it stands for.
class UniqueAdjacent final : public Unique {
 public:
  explicit UniqueAdjacent(const ObjectReader& options) : Unique(options), count_field_(options.text("count")) {}

  Schema bind(Binding& binding) override {
    Schema fields = Unique::bind(binding);
    if (!count_field_.empty()) fields.push_back({count_field_, kInteger, false, data::derived_from({}, "count()")});
    return fields;
  }

  void finish(Port& port) override { emit_counted(held_, port); }

 private:
  void sift(const Chunk& rows, const ColumnPtr& keys, Port& port) override {
    const RowList numbers = stretches_.number(*keys);
    auto [firsts, repeats] = firsts_and_repeats(numbers, counts_.size());
    counts_.resize(numbers.back() + 1);
    for (const std::uint32_t number : numbers) ++counts_[number];
    port.emit(take(rows, repeats), duplicates_);
    if (firsts.empty()) return;
    emit_counted(std::exchange(held_, slice(rows, firsts.back(), 1)), port);
    firsts.pop_back();
    emit_counted(take(rows, firsts), port);
  }

  void emit_counted(const Chunk& rows, Port& port) {
    auto counts = std::make_shared<Column>(kInteger, rows.rows);
    std::copy_n(counts_.begin(), rows.rows, counts->numbers());
    counts_.erase(counts_.begin(), counts_.begin() + static_cast<std::ptrdiff_t>(rows.rows));
    port.emit(count_field_.empty() ? rows : beside(rows, {0, {counts}}));
  }

  std::string count_field_;
  Stretches stretches_;
  Chunk held_;
  std::vector<std::int64_t> counts_;  // of the stretches that are not yet emitted
};

const OperatorKind kUnique({"unique",
                            {"adjacent", "count"},
                            Role::Follower,
                            [](const ObjectReader& options, Context& /*context*/) -> OperatorPtr {
                              if (options.flag("adjacent")) return std::make_unique<UniqueAdjacent>(options);
                              if (options.has("count"))
                                options.reject("count", "needs \"adjacent\": true; \"group\" counts anywhere");
                              return std::make_unique<UniqueAnywhere>(options);
                            }});

}  // namespace
}  // namespace etl::flow
