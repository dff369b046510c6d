#pragma once

#include "operators/gather.hpp"
#include "operators/key_prefix.hpp"
#include "operators/sorter.hpp"

namespace etl::flow {

// Merges sorted runs. This thread compares the keys, and the workers copy the rows.
class RunMerge {
 public:
  // The merged chunks have the first `width` columns.
  RunMerge(ChunkStore& store, std::span<const Sorter::Run> runs, std::size_t width);

  std::optional<Chunk> next();

 private:
  struct Reader {
    Sorter::Run left;
    Chunk chunk;
    const Column* keys = nullptr;  // null when the run is used up
    RowRef ref;
  };

  void load(Reader& reader);
  bool precedes(std::uint32_t one, std::uint32_t other) const;
  std::uint32_t play(std::size_t node);
  void merge_some();

  ChunkStore& store_;
  std::size_t width_;
  std::size_t chunk_rows_ = 1;
  std::vector<Reader> readers_;
  std::vector<KeyPrefix> prefixes_;
  // A tournament: each node has the reader that lost there, and the first has the winner.
  std::vector<std::uint32_t> losers_;
  std::vector<Chunk> sources_;  // of the chunk being merged
  std::deque<Chunk> ready_;
  OrderedWork<std::vector<Chunk>> work_;
};

}  // namespace etl::flow
