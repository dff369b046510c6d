#include "operators/run_merge.hpp"
#include "flow/pieces.hpp"

#include <algorithm>
#include <utility>

namespace etl::flow {
namespace {

// No key starts with such a byte.
constexpr KeyPrefix kUsedUp = ~KeyPrefix{0};
constexpr std::size_t kChunksForAllCores = 16;

}  // namespace

RunMerge::RunMerge(ChunkStore& store, std::span<const Sorter::Run> runs, std::size_t width)
    : store_(store), width_(width), readers_(runs.size()), prefixes_(runs.size()), losers_(runs.size()) {
  for (std::size_t i = 0; i < runs.size(); ++i) {
    readers_[i].left = runs[i];
    load(readers_[i]);
    prefixes_[i] = prefix_of(readers_[i].keys->bytes(0));
    chunk_rows_ = std::max(chunk_rows_, readers_[i].chunk.rows);
  }
  losers_[0] = play(1);
}

void RunMerge::load(Reader& reader) {
  const bool used_up = reader.left.first == reader.left.end;
  reader.chunk = used_up ? Chunk{} : store_.take(reader.left.first++);
  reader.keys = used_up ? nullptr : reader.chunk.columns.back().get();
  reader.ref = {static_cast<std::uint32_t>(sources_.size()), 0};
  if (!used_up) sources_.push_back(reader.chunk);
}

// Of equal keys, the earlier run's comes first.
inline bool RunMerge::precedes(std::uint32_t one, std::uint32_t other) const {
  if (prefixes_[one] != prefixes_[other]) [[likely]]
    return prefixes_[one] < prefixes_[other];
  if (prefixes_[one] == kUsedUp) return false;
  const Reader& left = readers_[one];
  const Reader& right = readers_[other];
  const int order = left.keys->bytes(left.ref.row).compare(right.keys->bytes(right.ref.row));
  return order < 0 || (order == 0 && one < other);
}

std::uint32_t RunMerge::play(std::size_t node) {
  if (node >= readers_.size()) return node - readers_.size();
  std::uint32_t winner = play(2 * node);
  std::uint32_t loser = play(2 * node + 1);
  if (precedes(loser, winner)) std::swap(winner, loser);
  losers_[node] = loser;
  return winner;
}

void RunMerge::merge_some() {
  sources_.clear();
  for (Reader& reader : readers_) {
    reader.ref.chunk = sources_.size();
    if (reader.keys != nullptr) sources_.push_back(reader.chunk);
  }
  std::vector<RowRef> rows;
  // Enough at once to read more than a few rows from each run.
  std::size_t wanted = chunk_rows_ * std::min(readers_.size(), kChunksForAllCores / core_count());
  rows.reserve(wanted);
  std::size_t bytes = 0;
  std::uint32_t winner = losers_[0];
  while (rows.size() < wanted && readers_[winner].keys != nullptr) {
    Reader& reader = readers_[winner];
    rows.push_back(reader.ref);
    if (++reader.ref.row == reader.chunk.rows) {
      // These rows may be far longer than those by which `wanted` was chosen.
      bytes += reader.chunk.footprint();
      if (bytes > kMostPieceBytes / 2) wanted = rows.size();
      load(reader);
    }
    prefixes_[winner] = reader.keys == nullptr ? kUsedUp : prefix_of(reader.keys->bytes(reader.ref.row));
    for (std::size_t node = (winner + readers_.size()) / 2; node > 0; node /= 2) {
      // Without a branch, which would be mispredicted half the time.
      const std::uint32_t change =
          (losers_[node] ^ winner) * static_cast<std::uint32_t>(precedes(losers_[node], winner));
      losers_[node] ^= change;
      winner ^= change;
    }
  }
  losers_[0] = winner;
  work_.add([sources = std::move(sources_), rows = std::move(rows), width = width_, step = 2 * chunk_rows_] {
    return gather(sources, rows, width, step);
  });
}

std::optional<Chunk> RunMerge::next() {
  while (!work_.full() && readers_[losers_[0]].keys != nullptr) merge_some();
  if (ready_.empty() && !work_.empty()) std::ranges::move(work_.take(), std::back_inserter(ready_));
  if (ready_.empty()) return std::nullopt;
  Chunk chunk = std::move(ready_.front());
  ready_.pop_front();
  return chunk;
}

}  // namespace etl::flow
