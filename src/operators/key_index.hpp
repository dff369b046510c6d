#pragma once

#include "expression/chunk.hpp"

namespace etl::flow {

// Numbers the distinct keys from 0, in the order they are first seen.
class KeyIndex {
 public:
  // The number of each row's key. One that is new gets the next.
  RowList add(const Column& keys);
  // The same, but kNoRow for one that is new.
  RowList find(const Column& keys) const;

  std::size_t size() const { return ends_.size() - 1; }
  std::size_t footprint() const { return slots_.size() * sizeof(Slot) + ends_.capacity() * 8 + bytes_.capacity(); }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t number = kNoRow;
  };

  std::vector<std::uint32_t> hash_all(const Column& keys) const;
  std::size_t slot_of(std::string_view key, std::uint32_t hash) const;
  void make_room(std::size_t count);

  std::vector<Slot> slots_{16};
  std::vector<std::size_t> ends_{0};
  std::string bytes_;
};

}  // namespace etl::flow
