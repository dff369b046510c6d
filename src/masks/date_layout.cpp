#include "masks/date_layout.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/error.hpp"
#include "base/time.hpp"
#include "base/time_zones.hpp"
#include "rows/moments.hpp"

namespace etl::masks {
namespace {

using data::kMicrosPerDay;
using data::kMicrosPerSecond;

constexpr std::string_view kPatternLetters = "GyYMLwWDdFEuaHkKhmsSzZX";

std::int64_t floor_divide(std::int64_t value, std::int64_t by) { return value / by - (value % by < 0 ? 1 : 0); }

std::vector<DateLayout::Item> items_of(std::string_view pattern) {
  std::vector<DateLayout::Item> items;
  bool quoted = false;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char c = pattern[at];
    if (c == '\'' && !pattern.substr(at).starts_with("''")) {
      quoted = !quoted;
    } else if (quoted || (c | 0x20) < 'a' || (c | 0x20) > 'z') {
      if (items.empty() || items.back().letter != 0) items.emplace_back();
      items.back().text += c;
      if (c == '\'') ++at;
    } else {
      const std::size_t width = std::min(pattern.find_first_not_of(c, at), pattern.size()) - at;
      if (kPatternLetters.find(c) == std::string_view::npos || (c == 'X' && width > 3)) {
        fail("the date mask \"{}\" is wrong: {} means nothing; put text in quotes", pattern, pattern.substr(at, width));
      }
      if (c == 'z' && width > 3) fail("the date mask \"{}\" asks for a zone's long name, which is not known", pattern);
      items.push_back({.letter = c, .width = static_cast<int>(width)});
      at += width - 1;
    }
  }
  if (quoted) fail("the date mask \"{}\" is wrong: a quote is not closed", pattern);
  return items;
}

std::string blank_text(const std::vector<DateLayout::Item>& items, decltype(DateLayout::places)& places) {
  std::string blank;
  places.fill(std::string::npos);
  for (const DateLayout::Item& item : items) {
    if (item.letter == 0) {
      // A digit next to a field would be read as part of it.
      if (item.text.find_first_of("0123456789") != std::string::npos) return {};
      blank += item.text;
      continue;
    }
    const std::size_t field = std::string_view("yMdHmsS").find(item.letter);
    if (field == std::string::npos || std::cmp_not_equal(item.width, kBlankWidths[field]) ||
        std::exchange(places[field], blank.size()) != std::string::npos) {
      return {};
    }
    blank.append(item.width, '0');
  }
  return blank;
}

}  // namespace

bool DateLayout::Item::is_number() const {
  if (letter == 'M' || letter == 'L') return width < 3;
  return letter != 0 && std::string_view("GEazZX").find(letter) == std::string_view::npos;
}

DateLayout::DateLayout(std::string_view mask, const DateOptions& options)
    : pattern(mask), items(items_of(mask)), lenient(options.lenient), timestamp(options.timestamp) {
  const auto has = [&](char letter) { return std::ranges::find(items, letter, &Item::letter) != items.end(); };
  needs_zone = !options.text_zone.empty() || has('z') || has('Z') || has('X');
  if (needs_zone) {
    zone = zone_named(options.zone);
    text_zone = options.text_zone.empty() ? zone : zone_named(options.text_zone);
  } else {
    blank = blank_text(items, places);
  }
  const Moment now(wall_clock() * 1000);
  century_start = (first_of_month(now.year - 80, now.month) + now.day - 1) * kMicrosPerDay;
}

Moment::Moment(std::int64_t micros) : days(static_cast<int>(floor_divide(micros, kMicrosPerDay))) {
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
  year = static_cast<int>(date.year());
  month = static_cast<int>(static_cast<unsigned>(date.month()));
  day = static_cast<int>(static_cast<unsigned>(date.day()));
  const std::int64_t time = micros - days * kMicrosPerDay;
  second_of_day = static_cast<int>(time / kMicrosPerSecond);
  micro = static_cast<int>(time % kMicrosPerSecond);
}

int Moment::field(char letter) const {
  const int hour = second_of_day / 3600;
  // A week belongs to the year of its Saturday.
  const auto saturday = [&] { return Moment((days + 6 - day_of_week(days)) * kMicrosPerDay); };
  switch (letter) {
    case 'y':
      return year;
    case 'M':
    case 'L':
      return month;
    case 'd':
      return day;
    case 'H':
      return hour;
    case 'm':
      return second_of_day / 60 % 60;
    case 's':
      return second_of_day % 60;
    case 'S':
      return micro / 1000;
    case 'k':
      return hour == 0 ? 24 : hour;
    case 'K':
      return hour % 12;
    case 'h':
      return (hour + 11) % 12 + 1;
    case 'a':
      return hour / 12;
    case 'E':
      return day_of_week(days);
    case 'u':
      return (day_of_week(days) + 6) % 7 + 1;
    case 'D':
      return static_cast<int>(days - first_of_month(year, 1)) + 1;
    case 'F':
      return (day - 1) / 7 + 1;
    case 'W':
      return (day - 1 + day_of_week(days - day + 1)) / 7 + 1;
    case 'Y':
      return saturday().year;
    case 'w':
      return (saturday().field('D') - 1) / 7 + 1;
    default:
      return 0;
  }
}

std::int64_t first_of_month(std::int64_t year, std::int64_t month) {
  // Counted from March, a year ends with its leap day.
  const std::int64_t months = year * 12 + month - 3;
  const std::int64_t years = floor_divide(months, 12);
  const std::int64_t leap_days = floor_divide(years, 4) - floor_divide(years, 100) + floor_divide(years, 400);
  constexpr std::int64_t kDaysTo1970 = 719'468;
  return years * 365 + leap_days + (153 * (months - years * 12) + 2) / 5 - kDaysTo1970;
}

std::int64_t to_utc(std::int64_t micros, const cctz::time_zone& zone) {
  const std::int64_t seconds = floor_divide(micros, kMicrosPerSecond);
  const auto found = zone.lookup(cctz::civil_second(1970) + seconds);
  // Java takes standard time both for an hour that is skipped and for one that comes twice.
  const auto instant = found.kind == cctz::time_zone::civil_lookup::REPEATED ? found.post : found.pre;
  return micros + (instant.time_since_epoch().count() - seconds) * kMicrosPerSecond;
}

cctz::time_zone::absolute_lookup zone_at(std::int64_t utc_micros, const cctz::time_zone& zone) {
  return zone.lookup(cctz::time_point<cctz::seconds>(cctz::seconds(floor_divide(utc_micros, kMicrosPerSecond))));
}

std::int64_t from_utc(std::int64_t utc_micros, const cctz::time_zone& zone) {
  return utc_micros + zone_at(utc_micros, zone).offset * kMicrosPerSecond;
}

}  // namespace etl::masks
