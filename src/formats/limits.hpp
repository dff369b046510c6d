#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace etl::data {

// Of a record, a table or the rows of a flow. The widest tables of any database have 4,096.
inline constexpr std::size_t kMaxFields = 5000;
// In bytes, in every format.
inline constexpr std::size_t kLongestRecord = std::size_t{32} << 20;

// Only a file that says one thing over and over packs better than this.
inline constexpr std::uint64_t kBestPacking = 1000;
inline constexpr std::uint64_t kAlwaysUnpackedBytes = std::uint64_t{1} << 30;
inline constexpr const char* kUnpacksTooFar = "unpacks to more than the limit of 1 GiB and 1000 times its packed size";

inline std::uint64_t most_unpacked(std::uint64_t packed) {
  return std::max(kAlwaysUnpackedBytes, kBestPacking * packed);
}

// The size at which to look again for the end of a record that is unfinished at `held` bytes. Looking after every
// block would take time in the square of its length.
inline std::size_t next_look(std::size_t held) { return std::min(held + held / 4, kLongestRecord + 1); }

}  // namespace etl::data
