#include "base/date.hpp"

#include <algorithm>
#include <chrono>

#include "base/error.hpp"
#include "base/text.hpp"

namespace etl {
namespace {

namespace chrono = std::chrono;

chrono::sys_days as_days(Date date) { return chrono::sys_days(chrono::days(date.days)); }
chrono::year_month_day civil(Date date) { return {as_days(date)}; }
Date from_days(chrono::sys_days days) { return Date{static_cast<std::int32_t>(days.time_since_epoch().count())}; }

}  // namespace

std::optional<Date> Date::from_parts(int year, int month, int day) {
  if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 || day > 31) return std::nullopt;
  const chrono::year_month_day parts = chrono::year(year) / month / day;
  if (!parts.ok()) return std::nullopt;
  return from_days(parts);
}

std::optional<Date> Date::try_parse(std::string_view text) {
  std::string digits(text);
  if (text.size() == 10 && text[4] == '-' && text[7] == '-') digits.erase(7, 1).erase(4, 1);
  if (digits.size() != 8 || !all_digits(digits)) return std::nullopt;
  const int number = std::stoi(digits);
  return from_parts(number / 10000, number / 100 % 100, number % 100);
}

Date Date::parse(std::string_view text) {
  if (const auto date = try_parse(text)) return *date;
  throw UsageError(fmt::format("\"{}\" is not a date; write an existing day as YYYY-MM-DD or YYYYMMDD", text));
}

int Date::year() const { return static_cast<int>(civil(*this).year()); }
int Date::month() const { return static_cast<int>(static_cast<unsigned>(civil(*this).month())); }
int Date::day() const { return static_cast<int>(static_cast<unsigned>(civil(*this).day())); }
int Date::weekday() const { return static_cast<int>(chrono::weekday(as_days(*this)).iso_encoding()); }

Date Date::plus_months(int months) const {
  const chrono::year_month_day moved = civil(*this) + chrono::months(months);
  return from_days(moved.ok() ? chrono::sys_days(moved)
                              : chrono::sys_days(moved.year() / moved.month() / chrono::last));
}

std::string Date::iso() const { return fmt::format("{:04}-{:02}-{:02}", year(), month(), day()); }
std::string Date::compact() const { return fmt::format("{:04}{:02}{:02}", year(), month(), day()); }

}  // namespace etl
