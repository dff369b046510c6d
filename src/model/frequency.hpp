#pragma once

#include <bitset>
#include <string>
#include <string_view>
#include <vector>

#include "model/calendar.hpp"

namespace etl {

class ObjectReader;

// A choice of days. A day matches if any one item picks it.
class Frequency {
 public:
  // Reads one item, a comma list or a JSON list. Without the key, every day matches.
  static Frequency read(const ObjectReader& reader, std::string_view key);

  bool declared() const { return !text_.empty(); }
  bool every_day() const { return !declared() || weekdays_.count() == 7; }
  // It picks a day that closes a week, a month or a listed period, and not one of a run of ordinary days.
  bool periodic() const { return declared() && weekdays_.count() <= 1 && !all_working_days_; }
  bool matches(Date day, const Calendar& calendar) const;
  const std::string& text() const { return text_; }

 private:
  bool add(std::string_view item);
  bool add_code(std::int64_t code);

  std::string text_;
  std::bitset<8> weekdays_;
  std::bitset<32> month_days_;
  std::bitset<13> month_ends_;
  bool all_working_days_ = false;
  std::vector<int> working_days_;  // within the month; -1 is the last
  std::vector<Date> dates_;
};

}  // namespace etl
