#pragma once

#include <cctz/time_zone.h>

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "masks/date_mask.hpp"

namespace etl::masks {

inline constexpr std::array<std::string_view, 12> kMonthNames{"January",   "February", "March",    "April",
                                                              "May",       "June",     "July",     "August",
                                                              "September", "October",  "November", "December"};
inline constexpr std::array<std::string_view, 7> kDayNames{"Sunday",   "Monday", "Tuesday", "Wednesday",
                                                           "Thursday", "Friday", "Saturday"};

inline constexpr std::array<std::size_t, 7> kBlankWidths{4, 2, 2, 2, 2, 2, 3};

// A pattern of Java's SimpleDateFormat, taken apart.
struct DateLayout {
  struct Item {
    char letter = 0;  // 0 for text that stands for itself
    int width = 0;
    std::string text;

    bool is_number() const;
  };

  DateLayout(std::string_view mask, const DateOptions& options);

  bool is_fraction(const Item& item) const { return timestamp && item.letter == 'S' && item.width > 3; }

  std::string pattern;
  std::vector<Item> items;
  // If the pattern has only yyyy, MM, dd, HH, mm, ss and SSS, each once: its text, with zeros for the digits.
  std::string blank;
  // Where in it those fields start, in that order; npos if absent.
  std::array<std::size_t, kBlankWidths.size()> places{};
  bool lenient = false;
  bool timestamp = false;
  bool needs_zone = false;
  cctz::time_zone zone;
  cctz::time_zone text_zone;
  std::int64_t century_start = 0;  // two digits name a year of the hundred that begin here
};

// A moment as the clock and calendar show it. Weeks start on Sunday, and the first is the one that holds day 1.
struct Moment {
  explicit Moment(std::int64_t micros);

  // The number that a pattern letter stands for. E counts from Sunday as 0; a is 1 after noon.
  int field(char letter) const;

  int days = 0;  // since 1970-01-01
  int year = 0;
  int month = 0;
  int day = 0;
  int second_of_day = 0;
  int micro = 0;
};

// A month outside 1 to 12 rolls over into another year.
std::int64_t first_of_month(std::int64_t year, std::int64_t month);
// Sunday is 0.
inline int day_of_week(std::int64_t days) { return static_cast<int>((days % 7 + 11) % 7); }

// Between what a zone's clocks show and UTC.
std::int64_t to_utc(std::int64_t micros, const cctz::time_zone& zone);
cctz::time_zone::absolute_lookup zone_at(std::int64_t utc_micros, const cctz::time_zone& zone);
std::int64_t from_utc(std::int64_t utc_micros, const cctz::time_zone& zone);

bool parse_date_text(const DateLayout& layout, std::string_view text, std::int64_t& micros);

}  // namespace etl::masks
