#pragma once

#include "operators/totals.hpp"

namespace etl::flow {

// An aggregate function, given its argument's type and the texts of its further, constant arguments.
struct Aggregate {
  Type result;
  std::function<std::unique_ptr<Accumulator>()> start;
};
using AggregateMaker = Aggregate (*)(const Type& argument, const std::vector<std::string>& settings);

// A state for each group. `Rule` has State, `add(State&, Cell)`, which returns the bytes that it newly holds, and
// `Cell result(State&, std::string& scratch)`. It is given NULLs only if it has kTakesNulls.
template <typename Rule>
class Accumulating final : public Accumulator {
 public:
  Accumulating(const Type& result, Rule rule) : result_(result), rule_(std::move(rule)) {}

  void add(const Column& values, std::span<const std::uint32_t> groups, std::size_t count) override {
    states_.resize(count);
    for (std::size_t row = 0; row < groups.size(); ++row) {
      const Cell cell = values.cell(row);
      if (groups[row] == kNoRow || (cell.null && !requires { Rule::kTakesNulls; })) continue;
      held_ += rule_.add(states_[groups[row]], cell);
    }
  }

  ColumnPtr results(std::size_t first, std::size_t count) override {
    if (states_.size() < first + count) states_.resize(first + count);
    auto column = std::make_shared<Column>(result_, count);
    std::string scratch;
    for (std::size_t i = 0; i < count; ++i) column->set(i, rule_.result(states_[first + i], scratch));
    return column;
  }

  void drop_first(std::size_t count) override {
    states_.erase(states_.begin(), states_.begin() + static_cast<std::ptrdiff_t>(count));
  }
  std::size_t footprint() const override { return states_.capacity() * sizeof(states_[0]) + held_; }

 private:
  Type result_;
  Rule rule_;
  std::vector<typename Rule::State> states_;
  std::size_t held_ = 0;
};

template <typename Rule>
Aggregate aggregate_by(const Type& result, const Rule& rule) {
  return {result, [=] { return std::make_unique<Accumulating<Rule>>(result, rule); }};
}

// Those that work on numbers.
Aggregate sum_of(const Type& argument, const std::vector<std::string>& settings);
Aggregate average_of(const Type& argument, const std::vector<std::string>& settings);
Aggregate sample_deviation_of(const Type& argument, const std::vector<std::string>& settings);
Aggregate whole_deviation_of(const Type& argument, const std::vector<std::string>& settings);
Aggregate percentile_of(const Type& argument, const std::vector<std::string>& settings);

}  // namespace etl::flow
