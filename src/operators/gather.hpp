#pragma once

#include "expression/chunk.hpp"

namespace etl::flow {

// A row among several chunks.
struct RowRef {
  std::uint32_t chunk = 0;
  std::uint32_t row = 0;
};

// These rows, in this order, as chunks of at most `chunk_rows`, with the first `width` columns.
std::vector<Chunk> gather(std::span<const Chunk> chunks, std::span<const RowRef> rows, std::size_t width,
                          std::size_t chunk_rows);
// All the rows of chunks of one shape, of which there is at least one.
Chunk concatenate(std::span<const Chunk> chunks);

}  // namespace etl::flow
