#include "teradata/seen_rows.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <utility>

namespace etl::data {

SeenRows::Hash SeenRows::hash_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64 | 1};
}

void SeenRows::clear() {
  slots_ = std::vector<Hash>();
  count_ = 0;
}

void SeenRows::expect(std::size_t rows) {
  const std::size_t needed = std::bit_ceil((count_ + rows) * 4 / 3 + 1);
  if (needed <= slots_.size()) return;
  if (needed > most_slots_) throw TooManyToRemember("there are too many rows to find the duplicates in memory");
  count_ = 0;
  for (const Hash& hash : std::exchange(slots_, std::vector<Hash>(needed))) {
    if (hash.high != 0) add(hash);
  }
}

bool SeenRows::add(const Hash& hash) {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t at = hash.low & mask;; at = (at + 1) & mask) {
    Hash& slot = slots_[at];
    if (slot.high == hash.high && slot.low == hash.low) return false;
    if (slot.high != 0) continue;
    slot = hash;
    ++count_;
    return true;
  }
}

}  // namespace etl::data
