#include "flow/pieces.hpp"

#include <algorithm>

namespace etl::flow {

Faults Piece::of(const Faults& faults) const {
  Faults within;
  for (auto at = faults.rows().lower_bound(first); at != faults.rows().end() && at->first < first + count; ++at)
    within.add(at->first - first, at->second);
  return within;
}

std::size_t bytes_taken(const Column& column, RowSpan rows) {
  std::size_t bytes = rows.size() * sizeof(std::int64_t);
  if (!column.holds_bytes()) return bytes;
  const std::int32_t* offsets = column.offsets();
  for (const std::uint32_t row : rows) bytes += row == kNoRow ? 0 : offsets[row + 1] - offsets[row];
  return bytes;
}

std::size_t bytes_taken(const Chunk& chunk, RowSpan rows) {
  std::size_t bytes = 0;
  for (const ColumnPtr& column : chunk.columns) bytes += column ? bytes_taken(*column, rows) : 0;
  return bytes;
}

std::vector<Piece> cut_into_pieces(std::size_t count, const std::function<std::size_t(Piece)>& bytes) {
  std::vector<Piece> pieces;
  for (std::vector<Piece> pending{{0, count}}; !pending.empty();) {
    const Piece piece = pending.back();
    pending.pop_back();
    if (piece.count <= 1 || bytes(piece) <= kMostPieceBytes) {
      pieces.push_back(piece);
    } else {
      const std::size_t half = piece.count / 2;
      pending.push_back({piece.first + half, piece.count - half});
      pending.push_back({piece.first, half});
    }
  }
  return pieces;
}

std::vector<Piece> pieces_to_take(const Chunk& chunk, RowSpan rows) {
  return cut_into_pieces(rows.size(), [&](Piece piece) { return bytes_taken(chunk, piece.of(rows)); });
}

void reject_sources(const Chunk& input, RowSpan sources, const Faults& faults, Port& port) {
  if (faults.empty()) return;
  RowList faulty;
  Faults reasons;
  for (const auto& [row, fault] : faults.rows()) {
    reasons.add(faulty.size(), fault);
    faulty.push_back(sources[row]);
  }
  for (const Piece piece : pieces_to_take(input, faulty)) port.reject(take(input, piece.of(faulty)), piece.of(reasons));
}

void emit_beside_sources(const Chunk& input, RowSpan sources, const Chunk& made, const Faults& faults, Port& port) {
  for (const Piece piece : pieces_to_take(input, sources))
    port.emit(piece.of(faults).spare(beside(take(input, piece.of(sources)), piece.of(made))));
}

void Pace::feed(const Chunk& chunk, const std::function<Chunk(const Chunk&)>& work) {
  constexpr std::size_t kFastestGrowth = 8;
  for (std::size_t first = 0; first < chunk.rows;) {
    const Chunk given = slice(chunk, first, std::min(rows_, chunk.rows - first));
    const std::size_t made = work(given).footprint();
    const std::size_t added = made - std::min(made, given.footprint());
    rows_ = std::clamp<std::size_t>(given.rows * kMostPieceBytes / (added + 1), 1, kFastestGrowth * rows_);
    first += given.rows;
  }
}

}  // namespace etl::flow
