#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace etl::data {

class TooManyToRemember : public Error {
 public:
  using Error::Error;
};

// Tells a row that has come before, by a hash of 128 bits. Asking the database would take as long again as the load.
class SeenRows {
 public:
  struct Hash {
    std::uint64_t low = 0;
    std::uint64_t high = 0;  // never 0, which marks a free slot
  };
  // 512 MiB, for some 25 million rows.
  static constexpr std::size_t kMostSlots = std::size_t{1} << 25;

  explicit SeenRows(std::size_t most_slots = kMostSlots) : most_slots_(most_slots) {}

  static Hash hash_of(std::string_view bytes);
  void clear();
  // Makes room for this many more, or throws TooManyToRemember.
  void expect(std::size_t rows);
  void prefetch(const Hash& hash) const { __builtin_prefetch(&slots_[hash.low & (slots_.size() - 1)]); }
  // False if it was there.
  bool add(const Hash& hash);

 private:
  std::size_t most_slots_;
  std::vector<Hash> slots_;
  std::size_t count_ = 0;
};

}  // namespace etl::data
