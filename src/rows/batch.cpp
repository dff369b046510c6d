#include "rows/batch.hpp"

#include <algorithm>
#include <limits>

#include "base/error.hpp"

namespace etl::data {

void Column::grow_bytes(std::size_t count) {
  constexpr std::size_t kMost = std::numeric_limits<std::int32_t>::max();
  if (count > kMost) fail("the values of one column pass the limit of 2 GiB for a batch");
  RawVector<char> larger(std::max(count + kSlack, std::min(bytes_.size() * 3 / 2, kMost)));
  if (!bytes_.empty()) std::memcpy(larger.data(), bytes_.data(), bytes_.size());
  bytes_.swap(larger);
}

void Column::mask(const std::uint8_t* validity) {
  for (std::size_t first = 0; first < rows_; first += 64) {
    const std::size_t count = std::min<std::size_t>(64, rows_ - first);
    std::uint64_t bits = 0;
    count == 64 ? std::memcpy(&bits, validity + first / 8, 8)
                : std::memcpy(&bits, validity + first / 8, (count + 7) / 8);
    for (std::uint64_t nulls = ~bits & ~std::uint64_t{0} >> (64 - count); nulls != 0; nulls &= nulls - 1) {
      set_null(first + std::countr_zero(nulls));
    }
  }
}

}  // namespace etl::data
