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
  for (std::size_t at = 0; at < validity_.size(); ++at) {
    for (unsigned nulls = ~validity[at] & 0xFFU; nulls != 0; nulls &= nulls - 1) {
      const std::size_t row = at * 8 + std::countr_zero(nulls);
      if (row < rows_) set_null(row);
    }
  }
}

}  // namespace etl::data
