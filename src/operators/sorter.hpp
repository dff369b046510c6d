#pragma once

#include <optional>

#include "flow/chunk_store.hpp"
#include "flow/session.hpp"
#include "flow/workers.hpp"

namespace etl::flow {

class RunMerge;

// Sorts any number of rows by their keys, stably, within a limit on memory. Runs that fit the processor's cache are
// sorted on all cores as the rows come, kept in memory or on disk, and then merged.
class Sorter {
 public:
  // With `keep_keys` the sorted chunks have the keys as one more column.
  Sorter(const Context& context, std::size_t memory, bool keep_keys = false);
  ~Sorter();

  void add(Chunk rows, ColumnPtr keys);
  // Empty at the end. No row may be added after the first call.
  std::optional<Chunk> next();

  // Some chunks of the store, in order.
  struct Run {
    std::size_t first = 0;
    std::size_t end = 0;
  };

 private:
  void close_run();
  void keep_run();
  void start_merging();

  std::size_t memory_;
  std::size_t chunk_rows_;
  bool keep_keys_;
  std::size_t width_ = 0;  // with the keys
  std::vector<Chunk> pending_;
  std::size_t pending_bytes_ = 0;
  std::size_t sorting_ = 0;
  ChunkStore store_;
  std::vector<Run> runs_;
  std::unique_ptr<RunMerge> merge_;
  OrderedWork<std::vector<Chunk>> work_;
};

// The rows of a sorter that keeps its keys, or of any chunks that end in keys, one at a time.
class KeyedCursor {
 public:
  explicit KeyedCursor(std::function<std::optional<Chunk>()> next) : next_(std::move(next)) { fetch(); }

  bool at_end() const { return !chunk_; }
  const Chunk& chunk() const { return *chunk_; }
  std::size_t row() const { return row_; }
  std::string_view key() const { return chunk_->columns.back()->bytes(row_); }
  void advance() {
    if (++row_ == chunk_->rows) fetch();
  }

 private:
  void fetch() {
    row_ = 0;
    chunk_ = next_();
  }

  std::function<std::optional<Chunk>()> next_;
  std::optional<Chunk> chunk_;
  std::size_t row_ = 0;
};

}  // namespace etl::flow
