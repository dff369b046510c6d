#include "masks/digits.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "rows/values.hpp"

namespace etl::masks {

bool take_exponent(std::string_view& text, int& exponent) {
  constexpr std::int64_t kBeyondAnyNumber = 1'000'000;
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{}) return false;
  exponent = static_cast<int>(std::clamp(value, -kBeyondAnyNumber, kBeyondAnyNumber));
  text = {end, text.end()};
  return true;
}

void Digits::set_scaled(std::int64_t unscaled, int scale) {
  negative = unscaled < 0;
  const auto bits = static_cast<std::uint64_t>(unscaled);
  count = static_cast<int>(std::to_chars(digit.begin(), digit.end(), negative ? 0 - bits : bits).ptr - digit.begin());
  point = count - scale;
  drop_trailing_zeros();
}

void Digits::set_double(double value) {
  std::array<char, 32> text;
  const char* end = std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific).ptr;
  set_text({text.data(), end});
  drop_trailing_zeros();
}

bool Digits::add(char c, bool after_point) {
  if (c == '0' && count == 0) {
    if (after_point) --point;
    return point > -kMost;
  }
  if (count == kMost) return false;
  digit[count++] = c;
  if (!after_point) ++point;
  return true;
}

bool Digits::set_text(std::string_view text) {
  count = point = 0;
  special = Special::None;
  negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  bool after_point = false;
  bool any = false;
  for (; !text.empty() && text[0] != 'e' && text[0] != 'E'; text.remove_prefix(1)) {
    if (text[0] == '.' && !after_point) {
      after_point = true;
    } else if (data::is_digit(text[0]) && add(text[0], after_point)) {
      any = true;
    } else {
      return false;
    }
  }
  if (text.empty()) return any;
  text.remove_prefix(text.size() > 2 && text[1] == '+' && text[2] != '-' ? 2 : 1);
  int exponent = 0;
  if (!take_exponent(text, exponent)) return false;
  point += exponent;
  return any && text.empty();
}

void Digits::drop_trailing_zeros() {
  while (count > 0 && digit[count - 1] == '0') --count;
  if (count == 0) point = 0;
}

void Digits::round(int kept, int bias) {
  if (kept >= count) return;
  const bool odd = (at(kept - 1) - '0') % 2 == 1;
  const bool up = is_tie(kept) ? bias > 0 || (bias == 0 && odd) : at(kept) >= '5';
  count = std::max(kept, 0);
  if (!up) return drop_trailing_zeros();
  while (count > 0 && digit[count - 1] == '9') --count;
  if (count > 0) {
    ++digit[count - 1];
  } else {
    digit[count++] = '1';
    ++point;
  }
}

bool Digits::to_integer(std::int64_t& value) const {
  if (special != Special::None || (count > 0 && point > data::kMaxNarrowDigits + 1)) return false;
  std::uint64_t magnitude = 0;
  for (int place = 0; count > 0 && place < point; ++place) magnitude = magnitude * 10 + (at(place) - '0');
  if (magnitude > (std::uint64_t{1} << 63) - (negative ? 0 : 1)) return false;
  value = static_cast<std::int64_t>(negative ? 0 - magnitude : magnitude);
  return true;
}

double Digits::to_double() const {
  if (special == Special::NotANumber) return std::numeric_limits<double>::quiet_NaN();
  double value = special == Special::Infinite ? HUGE_VAL : 0;
  if (special == Special::None && count > 0) {
    std::array<char, kMost + 16> text;
    char* end = std::copy_n(digit.begin(), count, text.begin());
    *end++ = 'e';
    end = std::to_chars(end, text.end(), point - count).ptr;
    if (std::from_chars(text.data(), end, value).ec != std::errc{} && point > 0) value = HUGE_VAL;
  }
  return negative ? -value : value;
}

bool Digits::to_text(std::string& text) const {
  if (special != Special::None || std::abs(point) > kMost) return false;
  text.assign(negative && count > 0 ? "-" : "");
  if (point <= 0 || count == 0) text += '0';
  for (int place = 0; count > 0 && place < point; ++place) text += at(place);
  if (point < count) text += '.';
  for (int place = point; place < count; ++place) text += at(place);
  return true;
}

}  // namespace etl::masks
