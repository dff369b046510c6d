#include "operators/key_index.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <utility>

namespace etl::flow {

// Also fetches the slots, so that their cache misses overlap.
std::vector<std::uint32_t> KeyIndex::hash_all(const Column& keys) const {
  std::vector<std::uint32_t> hashes(keys.size());
  for (std::size_t row = 0; row < hashes.size(); ++row) {
    const std::string_view key = keys.bytes(row);
    hashes[row] = static_cast<std::uint32_t>(XXH3_64bits(key.begin(), key.size()));
    __builtin_prefetch(&slots_[hashes[row] & (slots_.size() - 1)]);
  }
  return hashes;
}

inline std::size_t KeyIndex::slot_of(std::string_view key, std::uint32_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t at = hash & mask;; at = (at + 1) & mask) {
    const Slot slot = slots_[at];
    if (slot.number == kNoRow) return at;
    if (slot.hash != hash) continue;
    const std::size_t begin = ends_[slot.number];
    if (key == std::string_view(bytes_.data() + begin, ends_[slot.number + 1] - begin)) return at;
  }
}

void KeyIndex::make_room(std::size_t count) {
  if (count * 2 <= slots_.size()) return;
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(std::bit_ceil(count * 2)));
  const std::size_t mask = slots_.size() - 1;
  for (const Slot slot : old) {
    if (slot.number == kNoRow) continue;
    std::size_t at = slot.hash & mask;
    while (slots_[at].number != kNoRow) at = (at + 1) & mask;
    slots_[at] = slot;
  }
}

RowList KeyIndex::add(const Column& keys) {
  make_room(size() + keys.size());
  RowList numbers = hash_all(keys);
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    Slot& slot = slots_[slot_of(keys.bytes(row), numbers[row])];
    if (slot.number == kNoRow) {
      slot = {numbers[row], static_cast<std::uint32_t>(size())};
      ends_.push_back(bytes_.append(keys.bytes(row)).size());
    }
    numbers[row] = slot.number;
  }
  return numbers;
}

RowList KeyIndex::find(const Column& keys) const {
  RowList numbers = hash_all(keys);
  for (std::size_t row = 0; row < numbers.size(); ++row)
    numbers[row] = slots_[slot_of(keys.bytes(row), numbers[row])].number;
  return numbers;
}

}  // namespace etl::flow
