#include "rows/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/text.hpp"

namespace etl::data {
namespace {

constexpr std::size_t kDoubleDigits = std::numeric_limits<double>::digits10;
constexpr std::size_t kLongestFloat = 400;
constexpr std::size_t kLongestGrouped = 2000;

// Spreadsheets set groups apart by the typographer's form of a space or an apostrophe.
std::string with_plain_separators(std::string_view text, char separator) {
  constexpr std::array<std::pair<std::string_view, char>, 3> kForms{
      {{"\u00A0", ' '}, {"\u202F", ' '}, {"\u2019", '\''}}};
  std::string plain(text);
  for (const auto& [form, meant] : kForms) {
    for (std::size_t at = 0; meant == separator && (at = plain.find(form, at)) != std::string::npos;)
      plain.replace(at, form.size(), 1, meant);
  }
  return plain;
}

// Separators that do not stand between groups of three stay, so that the number is refused.
std::string_view without_thousands(std::string_view text, const Notation& notation, std::string& scratch) {
  if (notation.thousands == 0) return text;
  text = trim(text);
  const std::size_t end = std::min(text.find(notation.decimal_mark), text.size());
  if (end > kLongestGrouped) return text;
  const std::string whole = with_plain_separators(text.substr(0, end), notation.thousands);
  const auto groups = split(whole, notation.thousands);
  const std::string_view first = groups[0].substr(groups[0].starts_with('-') || groups[0].starts_with('+') ? 1 : 0);
  if (first.empty() || first.size() > 3 || first[0] == '0') return text;
  scratch = groups[0];
  for (std::size_t i = 1; i < groups.size(); ++i) {
    if (groups[i].size() != 3) return text;
    scratch += groups[i];
  }
  return scratch.append(text.substr(end));
}

std::optional<std::int64_t> whole_value(const DecimalDigits& digits) {
  std::uint64_t magnitude = 0;
  if (digits.whole.size() > kMaxNarrowDigits + 1) return std::nullopt;
  for (const char digit : digits.whole) magnitude = magnitude * 10 + (digit - '0');
  if (magnitude > (std::uint64_t{1} << 63) - (digits.negative ? 0 : 1)) return std::nullopt;
  return static_cast<std::int64_t>(digits.negative ? 0 - magnitude : magnitude);
}

bool storable_as_number(const DecimalDigits& digits) {
  if (digits.fraction.empty()) return whole_value(digits).has_value();
  const std::size_t leading_zeros = digits.whole.empty() ? digits.fraction.find_first_not_of('0') : 0;
  return digits.whole.size() + digits.fraction.size() - leading_zeros <= kDoubleDigits && leading_zeros < kDoubleDigits;
}

Problem check_decimal(const DecimalDigits& digits, const Type& type) {
  if (type.scale != kAnyScale && std::ssize(digits.fraction) > type.scale) return Problem::WouldRound;
  if (type.precision > 0 && std::ssize(digits.whole) > type.precision - type.scale) return Problem::OutOfRange;
  if (type.is_unsigned && digits.negative) return Problem::OutOfRange;
  return type.stored_as_number && !storable_as_number(digits) ? Problem::NotStorable : Problem::None;
}

// The digits of a number with neither its point, its exponent nor the zeros around them.
std::string significant_digits(std::string_view text) {
  std::string digits;
  for (const char c : text.substr(0, text.find_first_of("eE"))) {
    if (is_digit(c) && (c != '0' || !digits.empty())) digits += c;
  }
  return digits.erase(digits.find_last_not_of('0') + 1);
}

// A binary fraction is rarely exact; what counts is that it prints as the digits that were given.
template <typename Real>
Problem read_real(std::string_view text, std::int64_t& value) {
  Real real = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), real);
  if (end != text.end() || error == std::errc::invalid_argument) return Problem::Malformed;
  if (error != std::errc{} || !std::isfinite(real)) return Problem::OutOfRange;
  value = std::bit_cast<std::int64_t>(static_cast<double>(real));
  if (text.size() <= std::numeric_limits<Real>::digits10) return Problem::None;
  const std::string given = significant_digits(text);
  std::array<char, kLongestFloat + 16> printed;
  const auto prints_as_given = [&](auto... precision) {
    const char* last =
        std::to_chars(printed.begin(), printed.end(), real, std::chars_format::scientific, precision...).ptr;
    return significant_digits({printed.data(), last}) == given;
  };
  return prints_as_given() || prints_as_given(static_cast<int>(given.size()) - 1) ? Problem::None : Problem::WouldRound;
}

// Up to 8 digits at once, as one word. `valid` is cleared if any byte is not a digit.
inline std::uint64_t read_few_digits(const char* text, std::size_t count, bool& valid) {
  constexpr std::uint64_t kZeros = 0x3030303030303030;
  const auto load = [&](auto word, std::size_t at) {
    std::memcpy(&word, text + at, sizeof word);
    return static_cast<std::uint64_t>(word) << 8 * at;
  };
  // The loads overlap, so that none reads beyond the text.
  std::uint64_t word =
      count >= 4 ? load(std::uint32_t{}, 0) | load(std::uint32_t{}, count - 4)
                 : load(std::uint8_t{}, 0) | load(std::uint8_t{}, count / 2) | load(std::uint8_t{}, count - 1);
  word = (word ^ kZeros) << 8 * (8 - count);
  valid &= ((word | (word + 0x0606060606060606)) & 0xF0F0F0F0F0F0F0F0) == 0;
  word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
  word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
  return (word * 10000 + (word >> 32)) & 0xFFFFFFFF;
}

// 1 to 18 digits and nothing else.
[[gnu::always_inline]] inline bool read_digits(std::string_view text, std::int64_t& value) {
  if (text.empty() || text.size() > kMaxNarrowDigits) return false;
  bool valid = true;
  const std::size_t first = (text.size() - 1) % 8 + 1;
  std::uint64_t number = read_few_digits(text.begin(), first, valid);
  for (std::size_t at = first; at < text.size(); at += 8)
    number = number * kPowersOfTen[8] + read_few_digits(text.begin() + at, 8, valid);
  value = static_cast<std::int64_t>(number);
  return valid;
}

// The usual spelling: just as many places as the type has, and surely within its range.
bool read_plain_decimal(std::string_view text, const Type& type, char mark, std::int64_t& value) {
  const auto places = static_cast<std::size_t>(type.scale);
  const std::size_t most =
      type.stored_as_number ? std::min<std::size_t>(type.precision, kDoubleDigits) : type.precision;
  if (text.size() < places + 2 || text.size() > most + 1 || type.is_unsigned) return false;
  const std::size_t point = text.size() - places - 1;
  std::int64_t fraction = 0;
  if (text[point] != mark || !read_plain_integer(text.substr(0, point), value) ||
      !read_digits(text.substr(point + 1), fraction))
    return false;
  value = value * kPowersOfTen[places] + (text[0] == '-' ? -fraction : fraction);
  return true;
}

[[gnu::noinline]] Problem read_unusual_integer(std::string_view text, const Notation& notation, std::int64_t& value) {
  std::string scratch;
  const auto digits = split_decimal(without_thousands(text, notation, scratch), notation.decimal_mark);
  if (!digits) return Problem::Malformed;
  if (!digits->fraction.empty()) return Problem::WouldRound;
  // 1.000 is one or a thousand, depending on who wrote it.
  if (notation.thousands == 0 && trim(text).ends_with(std::string{notation.decimal_mark} + "000") &&
      !digits->whole.empty() && digits->whole.size() <= 3) {
    return Problem::Malformed;
  }
  const auto whole = whole_value(*digits);
  value = whole.value_or(0);
  return whole ? Problem::None : Problem::OutOfRange;
}

}  // namespace

bool read_plain_integer(std::string_view text, std::int64_t& value) {
  const bool negative = text.starts_with('-');
  if (!read_digits(text.substr(negative ? 1 : 0), value)) return false;
  value = negative ? -value : value;
  return true;
}

std::optional<DecimalDigits> split_decimal(std::string_view text, char mark) {
  text = without_trailing_spaces(text);
  const char* at = text.begin();
  const char* const end = text.end();
  while (at != end && *at == ' ') ++at;
  DecimalDigits digits;
  if (at != end && (*at == '-' || *at == '+')) digits.negative = *at++ == '-';
  const auto take_digits = [&] {
    const char* first = at;
    while (at != end && is_digit(*at)) ++at;
    return std::string_view(first, at);
  };
  digits.whole = take_digits();
  if (at != end && *at == mark) {
    ++at;
    digits.fraction = take_digits();
  }
  if (at != end || (digits.whole.empty() && digits.fraction.empty())) return std::nullopt;
  while (digits.whole.starts_with('0')) digits.whole.remove_prefix(1);
  while (digits.fraction.ends_with('0')) digits.fraction.remove_suffix(1);
  if (digits.whole.empty() && digits.fraction.empty()) digits.negative = false;
  return digits;
}

Problem parse_whole_number(std::string_view text, const Type& type, const Notation& notation, std::int64_t& value) {
  if (!read_plain_integer(text, value)) {
    if (const Problem problem = read_unusual_integer(text, notation, value); problem != Problem::None) return problem;
  }
  const std::int64_t overflow = value >> (type.is_unsigned ? type.bits : type.bits - 1);
  return overflow == 0 || (overflow == -1 && !type.is_unsigned) ? Problem::None : Problem::OutOfRange;
}

Problem parse_decimal(std::string_view text, const Type& type, const Notation& notation, std::int64_t& value) {
  if (read_plain_decimal(text, type, notation.decimal_mark, value)) return Problem::None;
  std::string scratch;
  const auto digits = split_decimal(without_thousands(text, notation, scratch), notation.decimal_mark);
  if (!digits) return Problem::Malformed;
  if (const Problem problem = check_decimal(*digits, type); problem != Problem::None) return problem;
  std::int64_t scaled = 0;
  for (const char digit : digits->whole) scaled = scaled * 10 + (digit - '0');
  for (const char digit : digits->fraction) scaled = scaled * 10 + (digit - '0');
  scaled *= kPowersOfTen[type.scale - digits->fraction.size()];
  value = digits->negative ? -scaled : scaled;
  return Problem::None;
}

Problem parse_wide_decimal(std::string_view& text, const Type& type, const Notation& notation, std::string& scratch) {
  constexpr std::size_t kMostDigits = 1000;
  std::string ungrouped;
  const std::string_view plain = without_thousands(text, notation, ungrouped);
  const auto digits = split_decimal(plain, notation.decimal_mark);
  if (!digits) return Problem::Malformed;
  if (plain.size() > kMostDigits + 2) return Problem::OutOfRange;
  if (const Problem problem = check_decimal(*digits, type); problem != Problem::None) return problem;
  // With no scale of its own, a column keeps the zeros that were written.
  const std::size_t mark = plain.find(notation.decimal_mark);
  const std::size_t written = mark == std::string_view::npos ? 0 : trim(plain.substr(mark + 1)).size();
  const std::size_t scale = type.scale == kAnyScale ? written : type.scale;
  scratch.assign(digits->negative ? "-" : "").append(digits->whole.empty() ? "0" : digits->whole);
  if (scale > 0) scratch.append(".").append(digits->fraction).append(scale - digits->fraction.size(), '0');
  text = scratch;
  return Problem::None;
}

Problem parse_float(std::string_view text, const Type& type, const Notation& notation, std::int64_t& value) {
  std::string scratch;
  text = trim(without_thousands(text, notation, scratch));
  if (text.size() > kLongestFloat) return Problem::WouldRound;
  if (notation.decimal_mark != '.') {
    if (text.find('.') != std::string_view::npos) return Problem::Malformed;
    scratch = std::string(text);
    std::ranges::replace(scratch, notation.decimal_mark, '.');
    text = scratch;
  }
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return type.bits == 32 ? read_real<float>(text, value) : read_real<double>(text, value);
}

bool survives_as_number(std::string_view text) {
  const std::string_view bare = trim(text);
  const std::size_t exponent = bare.find_first_of("eE");
  const auto digits = split_decimal(bare.substr(0, exponent));
  if (!digits) return true;
  if (exponent != std::string_view::npos) return !split_decimal(bare.substr(exponent + 1));
  std::string plain;
  std::string_view canonical = text;
  const Type type{
      .kind = Kind::WideDecimal, .scale = static_cast<int>(digits->fraction.size()), .stored_as_number = true};
  return parse_wide_decimal(canonical, type, {}, plain) == Problem::None && canonical == text;
}

char* write_decimal(std::int64_t value, int scale, char* out) {
  if (value < 0) *out++ = '-';
  const std::uint64_t magnitude = value < 0 ? 0 - static_cast<std::uint64_t>(value) : value;
  const auto unit = static_cast<std::uint64_t>(kPowersOfTen[scale]);
  out = std::to_chars(out, out + kMaxNarrowDigits + 1, magnitude / unit).ptr;
  if (scale == 0) return out;
  // The added one keeps the fraction's leading zeros, and its place becomes the point.
  char* const end = std::to_chars(out, out + scale + 1, magnitude % unit + unit).ptr;
  *out = '.';
  return end;
}

}  // namespace etl::data
