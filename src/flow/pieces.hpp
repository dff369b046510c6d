#pragma once

// Keeps chunks small where rows grow: a long value that is repeated for every row of a chunk, or made anew for each,
// would take thousands of times its size.

#include <functional>

#include "flow/operator.hpp"

namespace etl::flow {

inline constexpr std::size_t kMostPieceBytes = std::size_t{8} << 20;

using RowSpan = std::span<const std::uint32_t>;

// Neighbours in a list of rows.
struct Piece {
  std::size_t first = 0;
  std::size_t count = 0;

  RowSpan of(RowSpan rows) const { return rows.subspan(first, count); }
  RowList copy_of(RowSpan rows) const { return {of(rows).begin(), of(rows).end()}; }
  Chunk of(const Chunk& chunk) const { return slice(chunk, first, count); }
  Faults of(const Faults& faults) const;
};

// About what `take` would make.
std::size_t bytes_taken(const Column& column, RowSpan rows);
std::size_t bytes_taken(const Chunk& chunk, RowSpan rows);

// Cuts `count` rows into pieces, in order, that have one row or no more than kMostPieceBytes.
std::vector<Piece> cut_into_pieces(std::size_t count, const std::function<std::size_t(Piece)>& bytes);
std::vector<Piece> pieces_to_take(const Chunk& chunk, RowSpan rows);

// For rows that were made from the rows of `input` that `sources` names. The first rejects the source of each faulty
// one, and the second emits the others behind the fields of theirs.
void reject_sources(const Chunk& input, RowSpan sources, const Faults& faults, Port& port);
void emit_beside_sources(const Chunk& input, RowSpan sources, const Chunk& made, const Faults& faults, Port& port);

// For work whose size is known only when it is done. It starts with a few rows, and takes more as far as those allow.
class Pace {
 public:
  // `work` returns the rows that it made of those it was given.
  void feed(const Chunk& chunk, const std::function<Chunk(const Chunk&)>& work);

 private:
  std::size_t rows_ = 4;
};

}  // namespace etl::flow
