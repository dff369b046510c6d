#pragma once

#include <vector>

#include "base/files.hpp"
#include "expression/chunk.hpp"

namespace etl::flow {

// Keeps chunks in memory, and beyond a limit in a nameless file, to be read any number of times.
class ChunkStore {
 public:
  ChunkStore(fs::path folder, std::size_t most_bytes) : folder_(std::move(folder)), most_bytes_(most_bytes) {}

  void add(const Chunk& chunk);
  // Of chunks, none of which is empty.
  std::size_t size() const { return entries_.size(); }
  std::int64_t rows() const { return rows_; }
  // What they would all take in memory.
  std::size_t footprint() const { return footprint_; }
  Chunk at(std::size_t index) const;
  // The same, for the last time: its memory is given back.
  Chunk take(std::size_t index);
  void clear();

 private:
  struct Entry {
    Chunk chunk;
    std::int64_t offset = 0;
    std::size_t bytes = 0;  // in the file; 0 if it is in memory
  };

  fs::path folder_;
  std::size_t most_bytes_;
  Fd file_;
  std::int64_t file_bytes_ = 0;
  std::vector<Entry> entries_;
  std::int64_t rows_ = 0;
  std::size_t footprint_ = 0;
  std::size_t resident_ = 0;
};

}  // namespace etl::flow
