#include "model/calendar.hpp"

#include <array>

#include "base/error.hpp"
#include "base/object_reader.hpp"
#include "base/text.hpp"

namespace etl {
namespace {

std::set<Date> read_days(const ObjectReader& reader, std::string_view key) {
  constexpr int kLongestRange = 366;
  std::set<Date> days;
  for (const std::string& text : reader.texts(key)) {
    const std::size_t dots = text.find("..");
    const auto first = Date::try_parse(trim(text.substr(0, dots)));
    const auto last = dots == std::string::npos ? first : Date::try_parse(trim(text.substr(dots + 2)));
    if (!first || !last || *last < *first) {
      reader.reject(key, fmt::format(R"(has "{}"; write "2027-10-01", or "2027-10-01..2027-10-07")", text));
    }
    if (*last - *first > kLongestRange)
      reader.reject(key, fmt::format(R"(has "{}", which is longer than the limit of {} days)", text, kLongestRange));
    for (Date day = *first; day <= *last; ++day) days.insert(day);
  }
  return days;
}

}  // namespace

std::optional<int> parse_weekday(std::string_view name) {
  constexpr std::array<std::string_view, 7> kNames{"monday", "tuesday",  "wednesday", "thursday",
                                                   "friday", "saturday", "sunday"};
  const std::string lower = to_lower(name);
  for (int day = 0; day < 7; ++day) {
    if (lower.size() >= 3 && kNames.at(day).starts_with(lower)) return day + 1;
  }
  return std::nullopt;
}

Calendar Calendar::read(const Json& object, const std::string& where) {
  const ObjectReader reader(object, where, {"description", "weekend", "holidays", "working_days"});
  Calendar calendar{.holidays = read_days(reader, "holidays"), .working_days = read_days(reader, "working_days")};
  if (reader.has("weekend")) calendar.weekend.reset();
  for (const std::string& name : reader.texts("weekend")) {
    const auto day = parse_weekday(name);
    if (!day) reader.reject("weekend", fmt::format(R"(has "{}"; write days such as "sat" and "sun")", name));
    calendar.weekend.set(*day);
  }
  return calendar;
}

bool Calendar::works(Date day) const {
  return working_days.contains(day) || (!weekend.test(day.weekday()) && !holidays.contains(day));
}

}  // namespace etl
