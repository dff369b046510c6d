#include "operators/gather.hpp"

#include <algorithm>

namespace etl::flow {
namespace {

// One column of each chunk, laid out for reading at random.
class ColumnSources {
 public:
  ColumnSources(std::span<const Chunk> chunks, std::size_t index)
      : holds_bytes_(chunks[0].columns[index]->holds_bytes()) {
    sources_.reserve(chunks.size());
    for (const Chunk& chunk : chunks) {
      const Column& column = *chunk.columns[index];
      sources_.push_back({column.numbers(), column.offsets(), column.data(), column.validity()});
      has_nulls_ = has_nulls_ || column.has_nulls();
    }
  }

  ColumnPtr gather(std::span<const RowRef> rows) const {
    auto column = std::make_shared<Column>();
    column->reset(holds_bytes_, rows.size());
    holds_bytes_ ? gather_bytes(rows, *column) : gather_numbers(rows, *column);
    if (has_nulls_) gather_nulls(rows, *column);
    return column;
  }

 private:
  struct Source {
    const std::int64_t* numbers;
    const std::int32_t* offsets;
    const char* bytes;
    const std::uint8_t* validity;
  };

  void gather_numbers(std::span<const RowRef> rows, Column& column) const {
    std::int64_t* out = column.numbers();
    const Source* const sources = sources_.data();
    for (const RowRef ref : rows) *out++ = sources[ref.chunk].numbers[ref.row];
  }

  void gather_bytes(std::span<const RowRef> rows, Column& column) const {
    data::RawVector<const char*> starts(rows.size());
    const Source* const sources = sources_.data();
    std::int32_t* const ends = column.offsets();
    std::size_t total = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Source& source = sources[rows[i].chunk];
      const std::int32_t* offset = source.offsets + rows[i].row;
      starts[i] = source.bytes + offset[0];
      total += offset[1] - offset[0];
      ends[i + 1] = static_cast<std::int32_t>(total);
    }
    column.reserve_bytes(total);
    char* const out = column.data();
    for (std::size_t i = 0; i < rows.size(); ++i) copy_with_slack(out + ends[i], starts[i], ends[i + 1] - ends[i]);
  }

  void gather_nulls(std::span<const RowRef> rows, Column& column) const {
    std::vector<std::uint8_t> validity((rows.size() + 7) / 8);
    const Source* const sources = sources_.data();
    for (std::size_t first = 0; first < rows.size(); first += 8) {
      unsigned bits = 0;
      for (std::size_t i = 0; i < std::min<std::size_t>(8, rows.size() - first); ++i) {
        const RowRef ref = rows[first + i];
        bits |= (sources[ref.chunk].validity[ref.row / 8] >> ref.row % 8 & 1U) << i;
      }
      validity[first / 8] = static_cast<std::uint8_t>(bits);
    }
    column.mask(validity.data());
  }

  bool holds_bytes_;
  bool has_nulls_ = false;
  std::vector<Source> sources_;
};

}  // namespace

std::vector<Chunk> gather(std::span<const Chunk> chunks, std::span<const RowRef> rows, std::size_t width,
                          std::size_t chunk_rows) {
  std::vector<Chunk> made;
  for (std::size_t first = 0; first < rows.size(); first += chunk_rows) {
    made.push_back({std::min(chunk_rows, rows.size() - first), std::vector<ColumnPtr>(width)});
  }
  std::size_t available = 0;
  for (const Chunk& chunk : chunks) available += chunk.rows;
  const bool takes_most = 2 * rows.size() > available;
  // A column at a time, so that what is read at random stays in the cache.
  for (std::size_t index = 0; index < width && !rows.empty(); ++index) {
    if (std::ranges::any_of(chunks, [&](const Chunk& chunk) { return !chunk.columns[index]; })) continue;
    const ColumnSources sources(chunks, index);
    for (const Chunk& chunk : chunks.first(takes_most ? chunks.size() : 0)) chunk.columns[index]->warm();
    for (std::size_t i = 0; i < made.size(); ++i)
      made[i].columns[index] = sources.gather(rows.subspan(i * chunk_rows, made[i].rows));
  }
  return made;
}

Chunk concatenate(std::span<const Chunk> chunks) {
  std::vector<RowRef> rows;
  for (std::uint32_t chunk = 0; chunk < chunks.size(); ++chunk) {
    for (std::uint32_t row = 0; row < chunks[chunk].rows; ++row) rows.push_back({chunk, row});
  }
  return chunks.size() == 1 || rows.empty() ? chunks[0]
                                            : gather(chunks, rows, chunks[0].columns.size(), rows.size())[0];
}

}  // namespace etl::flow
