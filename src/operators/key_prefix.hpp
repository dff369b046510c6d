#pragma once

#include <cstring>

#include "expression/chunk.hpp"

namespace etl::flow {

// The first 16 bytes of a key as a number, which settles most comparisons. Those beyond its end are 0.
using KeyPrefix = unsigned __int128;

// The key lies in a column, so there are bytes to read beyond it.
inline KeyPrefix prefix_of(std::string_view key) {
  std::uint64_t high = 0;
  std::uint64_t low = 0;
  std::memcpy(&high, key.begin(), 8);
  std::memcpy(&low, key.begin() + 8, 8);
  const KeyPrefix whole = KeyPrefix{__builtin_bswap64(high)} << 64 | __builtin_bswap64(low);
  return key.size() >= sizeof whole ? whole : whole & ~(~KeyPrefix{0} >> 8 * key.size());
}

}  // namespace etl::flow
