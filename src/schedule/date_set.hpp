#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/date.hpp"

namespace etl {

// Business dates are kept to these, so that a slip of the keyboard cannot blow up a set or a range.
inline constexpr Date kEarliestDate{0};    // 1970-01-01
inline constexpr Date kLatestDate{84005};  // 2199-12-31

// A set of days, one bit each: the permanent record of what a job has done.
class DateSet {
 public:
  bool empty() const { return bits_.empty(); }
  bool contains(Date date) const {
    const int offset = date.days - first_byte_ * 8;
    return offset >= 0 && static_cast<std::size_t>(offset / 8) < bits_.size() &&
           (bits_[offset / 8] >> (offset % 8) & 1) != 0;
  }
  // The date is kEarliestDate or later.
  void insert(Date date);
  void erase(Date date);
  std::optional<Date> first() const;
  std::optional<Date> last() const;
  std::vector<Date> dates() const;

  // The stored form: the index of the first byte in two bytes, high first, then the bits.
  std::string bytes() const;
  static DateSet from_bytes(std::string_view bytes);

 private:
  int first_byte_ = 0;
  std::string bits_;  // never ends in a zero byte
};

}  // namespace etl
