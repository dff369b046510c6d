#include "flow/chunk_store.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/error.hpp"
#include "flow/chunk_codec.hpp"

namespace etl::flow {

void ChunkStore::add(const Chunk& chunk) {
  if (chunk.rows == 0) return;
  const std::size_t size = chunk.footprint();
  rows_ += static_cast<std::int64_t>(chunk.rows);
  footprint_ += size;
  if (resident_ + size <= most_bytes_) {
    resident_ += size;
    entries_.push_back({chunk});
    return;
  }
  if (!file_) file_ = open_file(folder_, O_TMPFILE | O_RDWR, 0600);
  thread_local std::string bytes;
  bytes.clear();
  encode_chunk(chunk, bytes);
  write_all(file_.get(), bytes, folder_);
  entries_.push_back({{}, file_bytes_, bytes.size()});
  file_bytes_ += std::ssize(bytes);
}

Chunk ChunkStore::at(std::size_t index) const {
  const Entry& entry = entries_[index];
  if (entry.bytes == 0) return entry.chunk;
  thread_local data::RawVector<char> buffer;
  buffer.resize(entry.bytes);
  if (::pread(file_.get(), buffer.data(), buffer.size(), entry.offset) != std::ssize(buffer)) {
    fail_errno("cannot read back the rows that were set aside in {}", folder_.native());
  }
  std::string_view bytes(buffer.data(), buffer.size());
  return decode_chunk(bytes);
}

Chunk ChunkStore::take(std::size_t index) {
  Chunk chunk = at(index);
  if (entries_[index].bytes == 0) resident_ -= chunk.footprint();
  entries_[index].chunk = {};
  return chunk;
}

void ChunkStore::clear() { *this = ChunkStore(folder_, most_bytes_); }

}  // namespace etl::flow
