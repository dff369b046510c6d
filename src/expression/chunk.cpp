#include "expression/chunk.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace etl::flow {
namespace {

void take_numbers(const Column& from, std::span<const std::uint32_t> rows, Column& to) {
  const std::int64_t* numbers = from.numbers();
  std::int64_t* out = to.numbers();
  for (const std::uint32_t row : rows) *out++ = row == kNoRow ? 0 : numbers[row];
}

void take_bytes(const Column& from, std::span<const std::uint32_t> rows, Column& to) {
  const std::int32_t* offsets = from.offsets();
  std::size_t total = 0;
  for (const std::uint32_t row : rows) total += row == kNoRow ? 0 : offsets[row + 1] - offsets[row];
  to.reserve_bytes(total);
  const char* const bytes = from.data();
  char* const out = to.data();
  std::int32_t* out_offset = to.offsets();
  std::int32_t end = 0;
  for (const std::uint32_t row : rows) {
    if (row != kNoRow) {
      const std::int32_t size = offsets[row + 1] - offsets[row];
      copy_with_slack(out + end, bytes + offsets[row], size);
      end += size;
    }
    *++out_offset = end;
  }
}

}  // namespace

std::size_t Chunk::footprint() const {
  std::size_t bytes = sizeof(Chunk) + columns.size() * sizeof(ColumnPtr);
  for (const ColumnPtr& column : columns) bytes += column ? sizeof(Column) + column->footprint() : 0;
  return bytes;
}

ColumnPtr take(const Column& column, std::span<const std::uint32_t> rows) {
  auto taken = std::make_shared<Column>();
  taken->reset(column.holds_bytes(), rows.size());
  column.holds_bytes() ? take_bytes(column, rows, *taken) : take_numbers(column, rows, *taken);
  if (!column.has_nulls() && std::ranges::find(rows, kNoRow) == rows.end()) return taken;
  std::vector<std::uint8_t> validity((rows.size() + 7) / 8);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    validity[i / 8] |= static_cast<unsigned>(rows[i] != kNoRow && !column.is_null(rows[i])) << i % 8;
  }
  taken->mask(validity.data());
  return taken;
}

Chunk take(const Chunk& chunk, std::span<const std::uint32_t> rows) {
  Chunk taken{rows.size()};
  taken.columns.reserve(chunk.columns.size());
  for (const ColumnPtr& column : chunk.columns) taken.columns.push_back(column ? take(*column, rows) : nullptr);
  return taken;
}

Chunk slice(const Chunk& chunk, std::size_t first, std::size_t count) {
  if (count == chunk.rows) return chunk;
  RowList rows(count);
  std::iota(rows.begin(), rows.end(), first);
  return take(chunk, rows);
}

Chunk beside(Chunk left, const Chunk& right) {
  left.columns.insert(left.columns.end(), right.columns.begin(), right.columns.end());
  return left;
}

Chunk only_needed(Chunk chunk, const Needs& needs) {
  for (std::size_t i = 0; i < needs.size(); ++i) {
    if (!needs[i]) chunk.columns[i] = nullptr;
  }
  return chunk;
}

ColumnPtr repeated(const Type& type, const Cell& cell, std::size_t rows) {
  auto column = std::make_shared<Column>(type, rows);
  if (!cell.null && !type.holds_bytes()) {
    std::fill_n(column->numbers(), rows, cell.number);
    return column;
  }
  column->reserve_bytes(rows * cell.bytes.size());
  for (std::size_t row = 0; row < rows; ++row) column->set(row, cell);
  return column;
}

ChunkBuilder::ChunkBuilder(const Schema& fields, std::size_t most_rows) : most_rows_(most_rows) {
  columns_.reserve(fields.size());
  for (const Field& field : fields) columns_.emplace_back(field.type, 0);
}

void ChunkBuilder::add(const Chunk& chunk, std::size_t row) {
  for (const ColumnPtr& column : chunk.columns) add(column ? column->cell(row) : Cell{});
}

void ChunkBuilder::end_row() {
  while (next_ < columns_.size()) add(Cell{});
  next_ = 0;
  ++rows_;
}

Chunk ChunkBuilder::take() {
  Chunk chunk{std::exchange(rows_, 0)};
  for (Column& column : columns_) {
    const bool holds_bytes = column.holds_bytes();
    chunk.columns.push_back(std::make_shared<Column>(std::exchange(column, {})));
    column.reset(holds_bytes, 0);
  }
  bytes_ = 0;
  return chunk;
}

}  // namespace etl::flow
