#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "rows/batch.hpp"

namespace etl::flow {

using data::Cell;
using data::Column;
using data::Field;
using data::Kind;
using data::Schema;
using data::Type;

using ColumnPtr = std::shared_ptr<const Column>;
using RowList = std::vector<std::uint32_t>;
// In a list of rows to take, this gives NULLs.
inline constexpr std::uint32_t kNoRow = UINT32_MAX;

// A batch whose columns never change, so that steps share them instead of copying. A column is absent only for an
// operator that has said it does not need it.
struct Chunk {
  std::size_t rows = 0;
  std::vector<ColumnPtr> columns;

  Cell cell(std::size_t row, std::size_t column) const { return columns[column]->cell(row); }
  std::size_t footprint() const;
};

// For each field, whether its values are used.
using Needs = std::vector<bool>;

// Between buffers that both have a column's slack. A move of fixed size needs no branch on a short length.
inline void copy_with_slack(char* to, const char* from, std::size_t size) {
  std::memcpy(to, from, Column::kSlack);
  if (size > Column::kSlack) std::memcpy(to, from, size);
}

ColumnPtr take(const Column& column, std::span<const std::uint32_t> rows);
Chunk take(const Chunk& chunk, std::span<const std::uint32_t> rows);
Chunk slice(const Chunk& chunk, std::size_t first, std::size_t count);
// The columns of one beside those of the other.
Chunk beside(Chunk left, const Chunk& right);
Chunk only_needed(Chunk chunk, const Needs& needs);
ColumnPtr repeated(const Type& type, const Cell& cell, std::size_t rows);

// Collects rows cell by cell, for operators that make them one at a time.
class ChunkBuilder {
 public:
  explicit ChunkBuilder(const Schema& fields, std::size_t most_rows = 2048);

  // Each of these goes on with the row's next fields. Absent columns give NULL.
  void add(const Cell& cell) {
    bytes_ += cell.bytes.size() + 8;
    columns_[next_++].add(cell);
  }
  void add(const Chunk& chunk, std::size_t row);
  // Fields that were given nothing are NULL.
  void end_row();

  std::size_t rows() const { return rows_; }
  bool full() const { return rows_ >= most_rows_ || bytes_ >= kMostBytes; }
  // Leaves it empty.
  Chunk take();

 private:
  static constexpr std::size_t kMostBytes = std::size_t{1} << 20;

  std::vector<Column> columns_;
  std::size_t most_rows_;
  std::size_t next_ = 0;
  std::size_t rows_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace etl::flow
