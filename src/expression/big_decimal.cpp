#include "expression/big_decimal.hpp"

#include <boost/multiprecision/cpp_int.hpp>
#include <charconv>

#include "expression/faults.hpp"
#include "rows/values.hpp"

namespace etl::flow {
namespace {

using Whole = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;
constexpr int kMostDigits = 1000;

template <typename Number = Whole>
Number power_of_ten(int exponent) {
  if (exponent <= data::kMaxNarrowDigits) return data::kPowersOfTen[exponent];
  if (exponent > 4 * kMostDigits) throw RowError("the result has more than 1000 digits", "range");
  return power_of_ten<Number>(exponent / 2) * power_of_ten<Number>(exponent - exponent / 2);
}

// units / 10^scale
template <typename Number = Whole>
struct Scaled {
  Number units = 0;
  int scale;

  explicit Scaled(std::string_view text) : scale(big_places(text)) {
    std::int64_t group = 0;
    int digits = 0;
    for (const char c : text) {
      if (!data::is_digit(c)) continue;
      group = group * 10 + (c - '0');
      if (++digits < data::kMaxNarrowDigits) continue;
      units = units * data::kPowersOfTen[std::exchange(digits, 0)] + std::exchange(group, 0);
    }
    units = units * data::kPowersOfTen[digits] + group;
    if (text.starts_with('-')) units = -units;
  }
  Number at_scale(int wanted) const { return wanted == scale ? units : units * power_of_ten<Number>(wanted - scale); }
};

template <typename Number>
std::string spell_scaled(const Number& units, int scale) {
  const Number size = units < 0 ? -units : units;
  std::string text = size <= UINT64_MAX ? std::to_string(static_cast<std::uint64_t>(size)) : Whole(size).str();
  if (std::ssize(text) <= scale) text.insert(0, scale + 1 - text.size(), '0');
  if (text.size() > kMostDigits) throw RowError("the result has more than 1000 digits", "range");
  if (scale > 0) text.insert(text.size() - scale, 1, '.');
  return units < 0 ? "-" + text : text;
}

template <typename Number>
Number rounded_quotient(const Number& dividend, const Number& divisor, Rounding rounding) {
  Number quotient = dividend / divisor;
  const Number rest = dividend - quotient * divisor;
  if (rest == 0) return quotient;
  const bool negative = (dividend < 0) != (divisor < 0);
  const Number beyond_half = (rest < 0 ? -rest : rest) * 2 - (divisor < 0 ? -divisor : divisor);
  const bool tie = beyond_half == 0;
  // In the order of Rounding.
  const std::array<bool, 8> away{beyond_half >= 0,
                                 beyond_half > 0,
                                 beyond_half > 0 || (tie && quotient % 2 != 0),
                                 beyond_half > 0 || (tie && !negative),
                                 true,
                                 false,
                                 !negative,
                                 negative};
  if (away.at(static_cast<std::size_t>(rounding))) quotient += negative ? -1 : 1;
  return quotient;
}

template <typename Combine>
std::string at_common_scale(std::string_view left, std::string_view right, Combine combine) {
  const Scaled one(left);
  const Scaled other(right);
  const int scale = std::max(one.scale, other.scale);
  return spell_scaled(combine(one.at_scale(scale), other.at_scale(scale)), scale);
}

template <typename Number>
void require_divisor(const Number& divisor) {
  if (divisor == 0) throw RowError("division by zero", "range");
}

template <typename Number>
std::string divide_as(std::string_view left, std::string_view right, int shift, int scale, Rounding rounding) {
  const Scaled<Number> one(left);
  const Scaled<Number> other(right);
  require_divisor(other.units);
  const Number units = rounded_quotient(one.at_scale(one.scale + std::max(shift, 0)),
                                        other.at_scale(other.scale + std::max(-shift, 0)), rounding);
  return scale >= 0 ? spell_scaled(units, scale) : spell_scaled<Number>(units * power_of_ten<Number>(-scale), 0);
}

}  // namespace

std::string big_add(std::string_view left, std::string_view right) {
  return at_common_scale(left, right, std::plus<Whole>());
}

std::string big_subtract(std::string_view left, std::string_view right) {
  return at_common_scale(left, right, std::minus<Whole>());
}

std::string big_remainder(std::string_view left, std::string_view right) {
  return at_common_scale(left, right, [](const Whole& dividend, const Whole& divisor) {
    require_divisor(divisor);
    return dividend % divisor;
  });
}

std::string big_multiply(std::string_view left, std::string_view right) {
  const Scaled one(left);
  const Scaled other(right);
  return spell_scaled(one.units * other.units, one.scale + other.scale);
}

std::string big_divide(std::string_view left, std::string_view right, int scale, Rounding rounding) {
  // 128 bits hold 38 digits, and rounding doubles a remainder.
  constexpr std::int64_t kMostPlainDigits = 37;
  const int shift = scale + big_places(right) - big_places(left);
  const std::int64_t digits = std::max(std::ssize(left) + std::max(shift, 0), std::ssize(right) + std::max(-shift, 0));
  if (scale >= 0 && digits <= kMostPlainDigits) return divide_as<__int128>(left, right, shift, scale, rounding);
  return divide_as<Whole>(left, right, shift, scale, rounding);
}

std::string big_round(std::string_view value, int scale, Rounding rounding) {
  return big_divide(value, "1", scale, rounding);
}

int big_compare(std::string_view left, std::string_view right) {
  const data::DecimalDigits one = data::split_decimal(left).value_or(data::DecimalDigits{});
  const data::DecimalDigits other = data::split_decimal(right).value_or(data::DecimalDigits{});
  if (one.negative != other.negative) return one.negative ? -1 : 1;
  const auto order = std::tuple(one.whole.size(), one.whole, one.fraction) <=>
                     std::tuple(other.whole.size(), other.whole, other.fraction);
  return order == 0 ? 0 : (order < 0) != one.negative ? -1 : 1;
}

int big_places(std::string_view value) {
  const std::size_t point = value.find('.');
  return point == std::string_view::npos ? 0 : static_cast<int>(value.size() - point - 1);
}

std::string big_of_units(__int128 units, int scale) { return spell_scaled<Whole>(units, scale); }

std::string big_of_real(double value) {
  std::array<char, 400> buffer;
  return {buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::fixed).ptr};
}

__int128 divide_rounded(__int128 dividend, __int128 divisor, Rounding rounding) {
  return rounded_quotient(dividend, divisor, rounding);
}

}  // namespace etl::flow
