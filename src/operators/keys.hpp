#pragma once

#include "expression/conversion.hpp"

namespace etl::flow {

struct KeyOrder {
  bool descending = false;
  bool nulls_last = false;
};

// One string of bytes for each row, such that equal values give equal strings, and the strings sort as the rows do.
ColumnPtr encode_keys(const Chunk& values, const Schema& fields, std::span<const KeyOrder> orders = {});
// The keys that sort rows by these numbers.
ColumnPtr encode_numbers(const ColumnPtr& numbers, std::size_t rows);
// first, first + 1 and so on.
ColumnPtr count_from(std::int64_t first, std::size_t rows);

}  // namespace etl::flow
