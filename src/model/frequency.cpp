#include "model/frequency.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/object_reader.hpp"
#include "base/text.hpp"

namespace etl {
namespace {

constexpr unsigned kAllWeekdays = 0b11111110;
constexpr unsigned kAllMonths = 0b1111111111110;

int count_working_days(Date first, Date last, const Calendar& calendar) {
  int count = 0;
  for (Date day = first; day <= last; ++day) count += calendar.works(day) ? 1 : 0;
  return count;
}

}  // namespace

Frequency Frequency::read(const ObjectReader& reader, std::string_view key) {
  Frequency frequency;
  for (const Json* value : reader.items(key)) {
    const std::string list = to_lower(value->is_string() ? value->get<std::string>() : dump_json(*value));
    for (const std::string_view item : split(list, ',')) {
      if (!frequency.add(trim(item))) {
        reader.reject(key, fmt::format("cannot be \"{}\"; use daily, weekdays, a day such as mon or 15, month_end, "
                                       "quarter_end, year_end, working_days, working_day:N, last_working_day or a date",
                                       trim(item)));
      }
      frequency.text_.append(frequency.declared() ? "," : "").append(trim(item));
    }
  }
  if (reader.has(key) && !frequency.declared()) reader.reject(key, "is empty, so it would match no day");
  return frequency;
}

bool Frequency::add(std::string_view item) {
  constexpr std::string_view kNth = "working_day:";
  if (item == "daily") return add_code(0);
  if (item == "month_start") return add_code(1);
  if (item == "month_end") return add_code(-1);
  if (item == "first_working_day") return add("working_day:1");
  if (item == "last_working_day") return add("working_day:-1");
  if (item == "weekdays") {
    weekdays_ |= 0b00111110;
  } else if (item == "quarter_end") {
    month_ends_.set(3).set(6).set(9).set(12);
  } else if (item == "year_end") {
    month_ends_.set(12);
  } else if (item == "working_days") {
    all_working_days_ = true;
  } else if (item.starts_with(kNth)) {
    const std::int64_t nth = parse_integer(trim(item.substr(kNth.size()))).value_or(0);
    if (nth == 0 || nth < -31 || nth > 31) return false;
    working_days_.push_back(static_cast<int>(nth));
  } else if (const auto weekday = parse_weekday(item)) {
    weekdays_.set(*weekday);
  } else if (const auto date = Date::try_parse(item)) {
    dates_.insert(std::ranges::upper_bound(dates_, *date), *date);
  } else {
    const auto code = parse_integer(item);
    return code && add_code(*code);
  }
  return true;
}

// ETL Automation's codes.
bool Frequency::add_code(std::int64_t code) {
  if (code == 0) {
    weekdays_ = kAllWeekdays;
  } else if (code == -1) {
    month_ends_ = kAllMonths;
  } else if (code >= 1 && code <= 31) {
    month_days_.set(code);
  } else if (code >= 41 && code <= 47) {
    weekdays_.set(code - 40);
  } else {
    return false;
  }
  return true;
}

bool Frequency::matches(Date day, const Calendar& calendar) const {
  if (every_day() || weekdays_.test(day.weekday()) || month_days_.test(day.day())) return true;
  if (month_ends_.test(day.month()) && (day + 1).day() == 1) return true;
  if (std::ranges::binary_search(dates_, day)) return true;
  if (!calendar.works(day)) return false;
  return all_working_days_ || std::ranges::any_of(working_days_, [&](int nth) {
           return nth > 0 ? count_working_days(day.month_start(), day, calendar) == nth
                          : count_working_days(day, day.month_end(), calendar) == -nth;
         });
}

}  // namespace etl
