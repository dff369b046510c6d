#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace etl {

// A calendar day, with no time zone.
struct Date {
  std::int32_t days = 0;  // since 1970-01-01

  // Empty unless the day exists in the years 1 to 9999.
  static std::optional<Date> from_parts(int year, int month, int day);
  // Accepts YYYYMMDD and YYYY-MM-DD.
  static std::optional<Date> try_parse(std::string_view text);
  static Date parse(std::string_view text);

  int year() const;
  int month() const;
  int day() const;
  int weekday() const;  // Monday is 1, Sunday 7

  Date month_start() const { return *this - (day() - 1); }
  Date month_end() const { return month_start().plus_months(1) - 1; }
  Date week_start() const { return *this - (weekday() - 1); }
  // A day that the other month lacks becomes its last.
  Date plus_months(int months) const;

  std::string iso() const;
  std::string compact() const;

  auto operator<=>(const Date&) const = default;
  Date operator+(int count) const { return Date{days + count}; }
  Date operator-(int count) const { return Date{days - count}; }
  int operator-(Date other) const { return days - other.days; }
  Date& operator++() {
    ++days;
    return *this;
  }
};

}  // namespace etl
