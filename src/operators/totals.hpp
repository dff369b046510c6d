#pragma once

#include "expression/expression.hpp"

namespace etl::flow {

// One aggregate function's running results, for groups numbered from 0.
class Accumulator {
 public:
  virtual ~Accumulator() = default;

  // Makes room for `count` groups, and adds each value to its row's. Rows whose group is kNoRow are passed over.
  virtual void add(const Column& values, std::span<const std::uint32_t> groups, std::size_t count) = 0;
  // Throws if a result does not fit its type.
  virtual ColumnPtr results(std::size_t first, std::size_t count) = 0;
  // The groups behind them move up.
  virtual void drop_first(std::size_t count) = 0;
  virtual std::size_t footprint() const = 0;
};

struct BoundTotal {
  Field field;
  BoundExpression argument;
  std::function<std::unique_ptr<Accumulator>()> start;
};

// "calls = count()", "fees = sum(fee)", "names = list(name, ', ')".
class Total {
 public:
  explicit Total(const Assignment& assignment);
  BoundTotal bind(const Schema& input, const Scope& scope) const;

 private:
  std::string name_;
  Expression call_;
};

}  // namespace etl::flow
