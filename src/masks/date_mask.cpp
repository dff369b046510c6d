#include "masks/date_mask.hpp"

#include <algorithm>
#include <charconv>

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
  out += layout.blank;
  for (const DateLayout::Item& item : layout.items) {
    if (item.letter == 0) continue;
    char* digit = &out[start + item.offset + item.width];
    for (int value = moment.field(item.letter); value > 0; value /= 10) *--digit = static_cast<char>('0' + value % 10);
  }
}

// False also for text that is unusual but may be right.
bool read_blank(const DateLayout& layout, std::string_view text, std::int64_t& micros) {
  const std::size_t size = layout.blank.size();
  if (size == 0 || text.size() < size || (text.size() > size && data::is_digit(text[size]))) return false;
  for (std::size_t at = 0; at < size; ++at) {
    if (layout.blank[at] == '0' ? !data::is_digit(text[at]) : text[at] != layout.blank[at]) return false;
  }
  int year = 1970;
  int month = 1;
  int day = 1;
  std::int64_t time = 0;
  for (const DateLayout::Item& item : layout.items) {
    int value = 0;
    for (int i = 0; i < item.width; ++i) value = value * 10 + (text[item.offset + i] - '0');
    switch (item.letter) {
      case 'y':
        year = value;
        break;
      case 'M':
        month = value;
        break;
      case 'd':
        day = value;
        break;
      case 'H':
        if (value > 23) return false;
        time += value * 3600 * kMicrosPerSecond;
        break;
      case 'm':
      case 's':
        if (value > 59) return false;
        time += value * (item.letter == 'm' ? 60 : 1) * kMicrosPerSecond;
        break;
      default:
        time += value * 1000;
    }
  }
  if (year < 1 || month < 1 || month > 12 || day < 1) return false;
  const std::int64_t days = first_of_month(year, month) + day - 1;
  micros = days * kMicrosPerDay + time;
  return day <= 28 || days < first_of_month(year, month + 1);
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
