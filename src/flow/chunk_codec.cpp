#include "flow/chunk_codec.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"

namespace etl::flow {
namespace {

static_assert(std::endian::native == std::endian::little);

// What starts each column.
enum ColumnFlag : std::uint8_t { kPresent = 1, kHoldsBytes = 2, kHasNulls = 4 };

[[noreturn]] void damaged_chunk() { fail("the rows are damaged or cut short"); }

template <typename Item>
void put_items(std::string& bytes, const Item* items, std::size_t count) {
  bytes.append(reinterpret_cast<const char*>(items), count * sizeof(Item));
}

std::string_view cut_bytes(std::string_view& bytes, std::size_t size) {
  if (size > bytes.size()) damaged_chunk();
  const std::string_view front = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return front;
}

template <typename Item>
void get_items(std::string_view& bytes, Item* items, std::size_t count) {
  const std::string_view front = cut_bytes(bytes, count * sizeof(Item));
  front.copy(reinterpret_cast<char*>(items), front.size());
}

ColumnPtr decode_column(std::string_view& bytes, std::size_t rows) {
  const auto flags = static_cast<std::uint8_t>(cut_bytes(bytes, 1)[0]);
  if ((flags & kPresent) == 0) return nullptr;
  if (rows > bytes.size()) damaged_chunk();
  auto column = std::make_shared<Column>();
  column->reset((flags & kHoldsBytes) != 0, rows);
  if (column->holds_bytes()) {
    std::int32_t* const offsets = column->offsets();
    get_items(bytes, offsets + 1, rows);
    if (!std::is_sorted(offsets, offsets + rows + 1) || offsets[rows] > std::ssize(bytes)) damaged_chunk();
    column->reserve_bytes(offsets[rows]);
    get_items(bytes, column->data(), offsets[rows]);
  } else {
    get_items(bytes, column->numbers(), rows);
  }
  if ((flags & kHasNulls) != 0)
    column->mask(reinterpret_cast<const std::uint8_t*>(cut_bytes(bytes, (rows + 7) / 8).data()));
  return column;
}

}  // namespace

void encode_chunk(const Chunk& chunk, std::string& bytes) {
  const std::array sizes{static_cast<std::uint32_t>(chunk.rows), static_cast<std::uint32_t>(chunk.columns.size())};
  put_items(bytes, sizes.data(), sizes.size());
  for (const ColumnPtr& column : chunk.columns) {
    bytes += static_cast<char>(
        !column ? 0 : kPresent | (column->holds_bytes() ? kHoldsBytes : 0) | (column->has_nulls() ? kHasNulls : 0));
    if (!column) continue;
    if (column->holds_bytes()) {
      put_items(bytes, column->offsets() + 1, chunk.rows);
      put_items(bytes, column->data(), column->offsets()[chunk.rows]);
    } else {
      put_items(bytes, column->numbers(), chunk.rows);
    }
    if (column->has_nulls()) put_items(bytes, column->validity(), (chunk.rows + 7) / 8);
  }
}

Chunk decode_chunk(std::string_view& bytes) {
  std::array<std::uint32_t, 2> sizes{};
  get_items(bytes, sizes.data(), sizes.size());
  Chunk chunk{sizes[0]};
  for (std::uint32_t i = 0; i < sizes[1]; ++i) chunk.columns.push_back(decode_column(bytes, chunk.rows));
  return chunk;
}

}  // namespace etl::flow
