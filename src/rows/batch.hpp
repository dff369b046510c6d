#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "rows/schema.hpp"

namespace etl::data {

// One value, whose type is known from elsewhere. It does not own its bytes.
struct Cell {
  bool null = true;
  std::int64_t number = 0;
  std::string_view bytes;

  static Cell of_number(std::int64_t value) { return {false, value}; }
  static Cell of_real(double value) { return {false, std::bit_cast<std::int64_t>(value)}; }
  static Cell of_bytes(std::string_view value) { return {false, 0, value}; }
  double real() const { return std::bit_cast<double>(number); }
};

// Most fields are short, and two overlapping moves cost less than a call.
inline void copy_bytes(char* to, std::string_view from) {
  const std::size_t size = from.size();
  const auto both_ends = [&](auto word) {
    std::memcpy(to, from.data(), sizeof word);
    std::memcpy(to + size - sizeof word, from.data() + size - sizeof word, sizeof word);
  };
  if (size > 16) {
    std::memcpy(to, from.data(), size);
  } else if (size >= 8) {
    both_ends(std::uint64_t{});
  } else if (size >= 4) {
    both_ends(std::uint32_t{});
  } else if (size > 0) {
    to[0] = from[0];
    to[size / 2] = from[size / 2];
    to[size - 1] = from[size - 1];
  }
}

// Memory that is about to be written need not be zeroed first.
template <typename Item>
struct UnzeroedAllocator : std::allocator<Item> {
  template <typename Other>
  struct rebind {
    using other = UnzeroedAllocator<Other>;
  };
  void construct(Item* /*place*/) {}
  void construct(Item* place, Item value) { *place = value; }
};
template <typename Item>
using RawVector = std::vector<Item, UnzeroedAllocator<Item>>;

// The values of one field, in Arrow's layout: a validity bitmap, and either 64-bit values or offsets into bytes.
// After reset, every row is set once, in order; `add` then puts more behind them. The memory is kept from batch to
// batch.
class Column {
 public:
  Column() = default;
  Column(const Type& type, std::size_t rows) { reset(type.holds_bytes(), rows); }

  void reset(const Type& type, std::size_t rows) { reset(type.holds_bytes(), rows); }
  void reset(bool holds_bytes, std::size_t rows) {
    holds_bytes_ = holds_bytes;
    has_nulls_ = false;
    rows_ = rows;
    validity_.assign((rows + 7) / 8, 0xFF);
    if (holds_bytes_) {
      offsets_.resize(rows + 1);
      offsets_[0] = 0;
      reserve_bytes(0);
    } else {
      numbers_.resize(rows);
    }
  }
  void reserve_bytes(std::size_t count) {
    if (count + kSlack > bytes_.size()) grow_bytes(count);
  }

  void set_number(std::size_t row, std::int64_t value) { numbers_[row] = value; }
  void set_bytes(std::size_t row, std::string_view value) {
    const std::size_t begin = offsets_[row];
    reserve_bytes(begin + value.size());
    copy_bytes(bytes_.data() + begin, value);
    offsets_[row + 1] = static_cast<std::int32_t>(begin + value.size());
  }
  void set_null(std::size_t row) {
    validity_[row / 8] &= ~(1U << row % 8);
    has_nulls_ = true;
    if (holds_bytes_) {
      offsets_[row + 1] = offsets_[row];
    } else {
      numbers_[row] = 0;
    }
  }
  void set(std::size_t row, const Cell& cell) {
    cell.null ? set_null(row) : holds_bytes_ ? set_bytes(row, cell.bytes) : set_number(row, cell.number);
  }
  void add(const Cell& cell) {
    if (rows_ % 8 == 0) validity_.push_back(0xFF);
    holds_bytes_ ? offsets_.push_back(0) : numbers_.push_back(0);
    set(rows_++, cell);
  }

  std::size_t size() const { return rows_; }
  bool holds_bytes() const { return holds_bytes_; }
  bool has_nulls() const { return has_nulls_; }
  Cell cell(std::size_t row) const {
    return is_null(row) ? Cell{} : holds_bytes_ ? Cell::of_bytes(bytes(row)) : Cell::of_number(numbers_[row]);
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

  // The buffers themselves. A NULL is 0, or no bytes. kSlack bytes may be read beyond any value's end.
  static constexpr std::size_t kSlack = 32;
  const std::uint8_t* validity() const { return validity_.data(); }
  const std::int64_t* numbers() const { return numbers_.data(); }
  std::int64_t* numbers() { return numbers_.data(); }
  const std::int32_t* offsets() const { return offsets_.data(); }
  std::int32_t* offsets() { return offsets_.data(); }
  const char* data() const { return bytes_.data(); }
  char* data() { return bytes_.data(); }
  // Makes NULL each row whose bit is 0. The rows of a column of bytes must be empty already.
  void mask(const std::uint8_t* validity);
  std::size_t footprint() const {
    return validity_.capacity() + numbers_.capacity() * 8 + offsets_.capacity() * 4 + bytes_.capacity();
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
  void grow_bytes(std::size_t count);

  bool holds_bytes_ = false;
  bool has_nulls_ = false;
  std::size_t rows_ = 0;
  std::vector<std::uint8_t> validity_;
  RawVector<std::int64_t> numbers_;
  RawVector<std::int32_t> offsets_;
  RawVector<char> bytes_;
};

// Typed rows. Their schema is agreed beforehand by whoever passes them.
struct Batch {
  std::size_t rows = 0;
  std::vector<Column> columns;
};

}  // namespace etl::data
