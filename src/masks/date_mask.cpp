#include "masks/date_mask.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>

#include "masks/date_layout.hpp"
#include "rows/moments.hpp"

namespace etl::masks {
namespace {

using data::kMicrosPerDay;
using data::kMicrosPerSecond;

void append_padded(int value, int width, std::string& out) {
  std::array<char, 12> text;
  const auto size = std::to_chars(text.begin(), text.end(), value).ptr - text.begin();
  if (size < width) out.append(width - size, '0');
  out.append(text.data(), size);
}

void append_zone(const DateLayout::Item& item, const cctz::time_zone::absolute_lookup& zone, std::string& out) {
  const int minutes = std::abs(zone.offset) / 60;
  // Where a zone has no abbreviation, the zone files give its offset.
  const bool named = zone.abbr[0] != '+' && zone.abbr[0] != '-';
  if (item.letter == 'z') out += named ? zone.abbr : "GMT";
  if (item.letter == 'z' && named) return;
  if (item.letter == 'X' && minutes == 0) return out.push_back('Z');
  out += zone.offset < 0 ? '-' : '+';
  append_padded(minutes / 60, 2, out);
  if (item.letter == 'X' && item.width == 1) return;
  if (item.letter == 'z' || (item.letter == 'X' && item.width == 3)) out += ':';
  append_padded(minutes % 60, 2, out);
}

void append_field(const DateLayout::Item& item, const Moment& moment, std::string& out) {
  const int value = moment.field(item.letter);
  if (item.is_number()) {
    const bool short_year = (item.letter == 'y' || item.letter == 'Y') && item.width == 2;
    append_padded(short_year ? value % 100 : value, item.width, out);
  } else if (item.letter == 'G') {
    out += "AD";
  } else if (item.letter == 'a') {
    out += value == 0 ? "AM" : "PM";
  } else {
    const std::string_view name = item.letter == 'E' ? kDayNames[value] : kMonthNames[value - 1];
    out += item.width < 4 ? name.substr(0, 3) : name;
  }
}

void append_fraction(int micro, int width, std::string& out) {
  const std::size_t start = out.size();
  append_padded(micro, data::kMicroDigits, out);
  out.resize(start + width, '0');
}

void fill_blank(const DateLayout& layout, const Moment& moment, std::string& out) {
  const std::size_t start = out.size();
  char* const text = out.append(layout.blank).data() + start;
  const auto put = [&](std::size_t field, unsigned value) {
    if (layout.places[field] == std::string::npos) return;
    char* const digits = text + layout.places[field];
    for (std::size_t i = kBlankWidths[field]; i-- > 0; value /= 10) digits[i] = static_cast<char>('0' + value % 10);
  };
  put(0, moment.year);
  put(1, moment.month);
  put(2, moment.day);
  put(3, moment.second_of_day / 3600);
  put(4, moment.second_of_day / 60 % 60);
  put(5, moment.second_of_day % 60);
  put(6, moment.micro / 1000);
}

// False also for text that is unusual but may be right.
bool read_blank(const DateLayout& layout, std::string_view text, std::int64_t& micros) {
  const std::string_view blank = layout.blank;
  if (blank.empty() || text.size() < blank.size()) return false;
  if (text.size() > blank.size() && data::is_digit(text[blank.size()])) return false;
  for (std::size_t at = 0; at < blank.size(); ++at) {
    if ((static_cast<unsigned char>(text[at] ^ blank[at])) > (blank[at] == '0' ? 9 : 0)) return false;
  }
  const auto get = [&](std::size_t field, unsigned if_absent = 0) {
    if (layout.places[field] == std::string::npos) return if_absent;
    unsigned value = 0;
    for (std::size_t i = 0; i < kBlankWidths[field]; ++i) value = value * 10 + (text[layout.places[field] + i] - '0');
    return value;
  };
  const std::chrono::year_month_day date(std::chrono::year(static_cast<int>(get(0, 1970))),
                                         std::chrono::month(get(1, 1)), std::chrono::day(get(2, 1)));
  const std::array time{get(3), get(4), get(5), get(6)};
  if (date.year() < std::chrono::year(1) || !date.ok() || time[0] > 23 || time[1] > 59 || time[2] > 59) return false;
  micros = std::chrono::sys_days(date).time_since_epoch().count() * kMicrosPerDay +
           std::int64_t{((time[0] * 60 + time[1]) * 60 + time[2]) * 1000 + time[3]} * 1000;
  return true;
}

// As in 2024-3-9 14:05:00.25, with nothing after it.
bool read_sql_timestamp(std::string_view text, std::int64_t& micros) {
  static const DateLayout whole("yyyy-MM-dd HH:mm:ss", {.lenient = true});
  static const DateLayout with_fraction("yyyy-MM-dd HH:mm:ss.SSSSSSSSS", {.lenient = true, .timestamp = true});
  if (text.size() < 14 || text[4] != '-' || text.find_first_not_of("0123456789-:. ") != std::string_view::npos) {
    return false;
  }
  int month = 0;
  int day = 0;
  const char* after_month = std::from_chars(text.begin() + 5, text.end(), month).ptr;
  if (after_month != text.end()) std::from_chars(after_month + 1, text.end(), day);
  if (month < 1 || month > 12 || day < 1 || day > 31) return false;
  return parse_date_text(text.find('.') == std::string_view::npos ? whole : with_fraction, text, micros);
}

}  // namespace

DateMask::DateMask(std::string_view pattern, const DateOptions& options)
    : layout_(std::make_shared<DateLayout>(pattern, options)) {}

const std::string& DateMask::pattern() const { return layout_->pattern; }

bool DateMask::depends_on_locale() const {
  return std::ranges::any_of(layout_->items, [](const DateLayout::Item& item) {
    if (item.letter == 0 || item.letter == 'Z' || item.letter == 'X') return false;
    return !item.is_number() || item.letter == 'Y' || item.letter == 'w' || item.letter == 'W';
  });
}

void DateMask::format(std::int64_t micros, std::string& out) const {
  const DateLayout& layout = *layout_;
  cctz::time_zone::absolute_lookup zone{};
  if (layout.needs_zone) {
    const std::int64_t utc = to_utc(micros, layout.zone);
    zone = zone_at(utc, layout.text_zone);
    micros = utc + zone.offset * kMicrosPerSecond;
  }
  const Moment moment(micros);
  if (!layout.blank.empty() && moment.year <= 9999) return fill_blank(layout, moment, out);
  for (const DateLayout::Item& item : layout.items) {
    if (item.letter == 0) {
      out += item.text;
    } else if (item.letter == 'z' || item.letter == 'Z' || item.letter == 'X') {
      append_zone(item, zone, out);
    } else if (layout.is_fraction(item)) {
      append_fraction(moment.micro, item.width, out);
    } else {
      append_field(item, moment, out);
    }
  }
}

bool DateMask::parse(std::string_view text, std::int64_t& micros) const {
  return (layout_->timestamp && read_sql_timestamp(text, micros)) || read_blank(*layout_, text, micros) ||
         parse_date_text(*layout_, text, micros);
}

}  // namespace etl::masks
