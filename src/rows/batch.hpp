#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "rows/schema.hpp"

namespace etl::data {

// The values of one field, in Arrow's layout: a validity bitmap, and either 64-bit values or offsets into bytes.
// After reset, every row is set once, in order. The memory is kept from batch to batch.
class Column {
 public:
  void reset(const Type& type, std::size_t rows) {
    holds_bytes_ = type.holds_bytes();
    validity_.assign((rows + 7) / 8, 0xFF);
    if (holds_bytes_) {
      offsets_.resize(rows + 1);
    } else {
      numbers_.resize(rows);
    }
  }

  void set_number(std::size_t row, std::int64_t value) { numbers_[row] = value; }
  void set_bytes(std::size_t row, std::string_view value) {
    const std::size_t begin = offsets_[row];
    if (begin + value.size() >= bytes_.size()) bytes_.resize((begin + value.size()) * 3 / 2 + 1);
    std::memcpy(bytes_.data() + begin, value.data(), value.size());
    offsets_[row + 1] = static_cast<std::int32_t>(begin + value.size());
  }
  void set_null(std::size_t row) {
    validity_[row / 8] &= ~(1U << row % 8);
    if (holds_bytes_) offsets_[row + 1] = offsets_[row];
  }

  bool is_null(std::size_t row) const { return (validity_[row / 8] >> row % 8 & 1) == 0; }
  std::int64_t number(std::size_t row) const { return numbers_[row]; }
  double real(std::size_t row) const { return std::bit_cast<double>(numbers_[row]); }
  std::string_view bytes(std::size_t row) const {
    return {bytes_.data() + offsets_[row], static_cast<std::size_t>(offsets_[row + 1] - offsets_[row])};
  }
  // The memory of a value of either sort, for hashing.
  std::string_view memory(std::size_t row) const {
    return holds_bytes_ ? bytes(row) : std::string_view(reinterpret_cast<const char*>(&numbers_[row]), 8);
  }

  // Pulls the values, which another core wrote, into this one's cache. One sweep costs less than the misses of
  // reading many columns side by side.
  void warm() const {
    const auto sweep = [](const void* start, std::size_t size) {
      for (std::size_t at = 0; at < size; at += 64) __builtin_prefetch(static_cast<const char*>(start) + at);
    };
    if (!holds_bytes_) return sweep(numbers_.data(), numbers_.size() * sizeof numbers_[0]);
    sweep(offsets_.data(), offsets_.size() * sizeof offsets_[0]);
    sweep(bytes_.data(), offsets_.back());
  }

 private:
  bool holds_bytes_ = false;
  std::vector<std::uint8_t> validity_;
  std::vector<std::int64_t> numbers_;
  std::vector<std::int32_t> offsets_;
  std::vector<char> bytes_;
};

// Typed rows. Their schema is agreed beforehand by whoever passes them.
struct Batch {
  std::size_t rows = 0;
  std::vector<Column> columns;
};

}  // namespace etl::data
