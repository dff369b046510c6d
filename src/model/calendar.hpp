#pragma once

#include <bitset>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "base/date.hpp"
#include "base/json_fwd.hpp"

namespace etl {

// "mon" or "monday" gives 1.
std::optional<int> parse_weekday(std::string_view name);

// Which days are working days. The default works Monday to Friday.
struct Calendar {
  std::bitset<8> weekend{0b11000000};  // by Date::weekday
  std::set<Date> holidays;
  std::set<Date> working_days;  // work on these whatever else is said

  static Calendar read(const Json& object, const std::string& where);
  bool works(Date day) const;
};

}  // namespace etl
