#pragma once

#include <span>

#include "rows/batch.hpp"

namespace etl::data {

// Judges whether changes should be sorted by their keys. In that order a merge visits each page of the target once, and
// not once for each row. Values are compared as they lie in memory, which is near enough to a database's order.
class Disorder {
 public:
  void add(const Batch& batch, std::span<const std::size_t> keys);
  bool worth_sorting() const;

 private:
  std::size_t rows_ = 0;
  std::size_t text_bytes_ = 0;
  std::size_t steps_back_ = 0;
};

}  // namespace etl::data
