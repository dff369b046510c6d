#include "rows/moments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "base/date.hpp"
#include "base/text.hpp"

namespace etl::data {
namespace {

enum Part : std::uint8_t { Year, Month, Day, Hour, Minute, Second, PartCount };
constexpr std::array<std::string_view, PartCount> kTokens{"YYYY", "MM", "DD", "HH", "MI", "SS"};

struct Moment {
  std::array<int, PartCount> parts{1970, 1, 1, 0, 0, 0};
  std::int64_t micros = 0;
  bool too_fine = false;  // has digits beyond microseconds
};

std::size_t token_at(std::string_view pattern) {
  return std::ranges::find_if(kTokens, [&](std::string_view token) { return pattern.starts_with(token); }) -
         kTokens.begin();
}

void read_fraction(std::string_view& text, Moment& moment) {
  text.remove_prefix(1);
  for (int place = kMicroDigits - 1; !text.empty() && is_digit(text[0]); --place, text.remove_prefix(1)) {
    if (place >= 0) moment.micros += (text[0] - '0') * kPowersOfTen[place];
    if (place < 0 && text[0] != '0') moment.too_fine = true;
  }
}

// A part may have one digit only where something other than a part stands on both its sides.
bool read_pattern(std::string_view text, std::string_view pattern, bool date_suffices, Moment& moment) {
  for (bool after_part = false; !pattern.empty();) {
    const std::size_t part = token_at(pattern);
    if (part == PartCount) {
      if (text.empty()) return date_suffices && token_at(pattern.substr(1)) == Hour;
      if (text[0] != pattern[0] && (pattern[0] != ' ' || text[0] != 'T')) return false;
      text.remove_prefix(1);
      pattern.remove_prefix(1);
      after_part = false;
      continue;
    }
    const std::size_t width = kTokens[part].size();
    pattern.remove_prefix(width);
    std::size_t count = 0;
    int number = 0;
    for (; count < width && count < text.size() && is_digit(text[count]); ++count) {
      number = number * 10 + (text[count] - '0');
    }
    const bool may_be_short = part != Year && part < Minute && !after_part && token_at(pattern) == PartCount;
    if (count == 0 || (count < width && !may_be_short)) return false;
    moment.parts[part] = number;
    text.remove_prefix(count);
    if (part == Second && text.size() > 1 && text[0] == '.' && !pattern.starts_with('.')) read_fraction(text, moment);
    after_part = true;
  }
  return text.empty();
}

// Gives microseconds since 1970; a time alone falls on its first day.
Problem read_moment(std::string_view text, Kind kind, std::string_view pattern, int scale, std::int64_t& value) {
  Moment moment;
  if (!read_pattern(trim(text), pattern.empty() ? iso_pattern(kind) : pattern, kind == Kind::Timestamp, moment)) {
    return Problem::Malformed;
  }
  const auto& [year, month, day, hour, minute, second] = moment.parts;
  const auto date = Date::from_parts(year, month, day);
  if (!date || hour > 23 || minute > 59 || second > 59) return Problem::OutOfRange;
  if (moment.too_fine || moment.micros % kPowersOfTen[kMicroDigits - scale] != 0) return Problem::WouldRound;
  value = date->days * kMicrosPerDay + ((hour * 60 + minute) * 60 + second) * kMicrosPerSecond + moment.micros;
  return Problem::None;
}

// Large unless both are digits.
[[gnu::always_inline]] inline int two_digits(const char* text) {
  return is_digit(text[0]) && is_digit(text[1]) ? (text[0] - '0') * 10 + (text[1] - '0') : 100'000;
}

// The day on which each month starts, for the years that nearly all dates lie in.
constexpr int kFirstTabledYear = 1900;
constexpr int kTabledYears = 200;
constexpr auto kMonthStarts = [] {
  std::array<std::int32_t, kTabledYears * 12 + 1> starts{};
  for (int i = 0; i < std::ssize(starts); ++i) {
    const std::chrono::sys_days first = std::chrono::year(kFirstTabledYear + i / 12) / (i % 12 + 1) / 1;
    starts[i] = static_cast<std::int32_t>(first.time_since_epoch().count());
  }
  return starts;
}();

char* write_two(unsigned number, char* out) {
  out[0] = static_cast<char>('0' + number / 10);
  out[1] = static_cast<char>('0' + number % 10);
  return out + 2;
}

char* write_date(std::int64_t days, char* out) {
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
  const auto year = static_cast<unsigned>(static_cast<int>(date.year()));
  out = write_two(year % 100, write_two(year / 100, out));
  *out++ = '-';
  out = write_two(static_cast<unsigned>(date.month()), out);
  *out++ = '-';
  return write_two(static_cast<unsigned>(date.day()), out);
}

char* write_time(std::int64_t micros, char* out) {
  const auto seconds = static_cast<unsigned>(micros / kMicrosPerSecond);
  out = write_two(seconds / 3600, out);
  *out++ = ':';
  out = write_two(seconds / 60 % 60, out);
  *out++ = ':';
  out = write_two(seconds % 60, out);
  if (micros % kMicrosPerSecond == 0) return out;
  out = fmt::format_to(out, ".{:06}", micros % kMicrosPerSecond);
  while (out[-1] == '0') --out;
  return out;
}

}  // namespace

Problem parse_date(std::string_view text, const Type& /*type*/, const Notation& notation, std::int64_t& value) {
  if (text.size() == 10 && text[4] == '-' && text[7] == '-' && notation.date_format.empty()) {
    const char* digits = text.data();
    const int year = two_digits(digits) * 100 + two_digits(digits + 2);
    const int month = two_digits(digits + 5);
    const int day = two_digits(digits + 8);
    if (year >= kFirstTabledYear && year < kFirstTabledYear + kTabledYears && month >= 1 && month <= 12 && day >= 1) {
      const std::int32_t* start = &kMonthStarts[(year - kFirstTabledYear) * 12 + month - 1];
      value = start[0] + day - 1;
      if (value < start[1]) return Problem::None;
    }
  }
  // Spreadsheets and some databases add midnight to a date.
  const Kind form = notation.date_format.empty() ? Kind::Timestamp : Kind::Date;
  const Problem problem = read_moment(text, form, notation.date_format, 0, value);
  if (problem != Problem::None) return problem;
  if (value % kMicrosPerDay != 0) return Problem::WouldRound;
  value /= kMicrosPerDay;
  return Problem::None;
}

Problem parse_time(std::string_view text, const Type& type, const Notation& notation, std::int64_t& value) {
  if (text.size() == 8 && text[2] == ':' && text[5] == ':' && notation.time_format.empty()) {
    const char* digits = text.data();
    const int hour = two_digits(digits);
    const int minute = two_digits(digits + 3);
    const int second = two_digits(digits + 6);
    value = ((hour * 60 + minute) * 60 + second) * kMicrosPerSecond;
    if (hour < 24 && minute < 60 && second < 60) return Problem::None;
  }
  return read_moment(text, Kind::Time, notation.time_format, type.scale, value);
}

Problem parse_timestamp(std::string_view text, const Type& type, const Notation& notation, std::int64_t& value) {
  return read_moment(text, Kind::Timestamp, notation.timestamp_format, type.scale, value);
}

std::string_view iso_pattern(Kind kind) {
  return kind == Kind::Date ? "YYYY-MM-DD" : kind == Kind::Time ? "HH:MI:SS" : "YYYY-MM-DD HH:MI:SS";
}

bool pattern_fits(std::string_view pattern, Kind kind) {
  std::array<int, PartCount + 1> uses{};
  while (!pattern.empty()) {
    const std::size_t part = token_at(pattern);
    ++uses[part];
    pattern.remove_prefix(part == PartCount ? 1 : kTokens[part].size());
  }
  const int date = kind == Kind::Time ? 0 : 1;
  const int time = kind == Kind::Date ? 0 : 1;
  return uses[Year] == date && uses[Month] == date && uses[Day] == date && uses[Hour] == time && uses[Minute] == time &&
         uses[Second] <= time;
}

char* write_iso(Kind kind, std::int64_t value, char* out) {
  if (kind == Kind::Date) return write_date(value, out);
  if (kind == Kind::Time) return write_time(value, out);
  const std::int64_t time = (value % kMicrosPerDay + kMicrosPerDay) % kMicrosPerDay;
  out = write_date((value - time) / kMicrosPerDay, out);
  *out++ = ' ';
  return write_time(time, out);
}

std::optional<std::string> format_moment(Kind kind, std::int64_t value, std::string_view pattern) {
  constexpr std::array<std::size_t, PartCount> kIsoPlaces{0, 5, 8, 11, 14, 17};
  ValueBuffer buffer;
  const std::int64_t micros = kind == Kind::Date ? value * kMicrosPerDay : value;
  const std::string_view iso(buffer.data(), write_iso(Kind::Timestamp, micros, buffer.data()));
  if (pattern.find("SS") == std::string_view::npos && iso.substr(kIsoPlaces[Second]) != "00") return std::nullopt;
  std::string text;
  while (!pattern.empty()) {
    const std::size_t part = token_at(pattern);
    const std::size_t width = part == PartCount ? 1 : kTokens[part].size();
    text +=
        part == PartCount ? pattern.substr(0, 1) : iso.substr(kIsoPlaces[part], part == Second ? iso.size() : width);
    pattern.remove_prefix(width);
  }
  return text;
}

}  // namespace etl::data
