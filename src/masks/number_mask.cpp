#include "masks/number_mask.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/error.hpp"
#include "masks/digits.hpp"
#include "rows/numbers.hpp"

namespace etl::masks {
namespace {

constexpr std::string_view kInfinity = "∞";
constexpr std::string_view kNotANumber = "NaN";

std::string first_character(std::string_view text, std::string_view fallback) {
  if (text.empty()) return std::string(fallback);
  std::size_t size = 1;
  while (size < text.size() && (text[size] & 0xC0) == 0x80) ++size;
  return std::string(text.substr(0, size));
}

bool skip(std::string_view& text, std::string_view symbol) {
  if (!text.starts_with(symbol)) return false;
  text.remove_prefix(symbol.size());
  return true;
}

// Which signs the text may still have. Where both affixes fit, the longer one decides.
struct Signs {
  bool positive = true;
  bool negative = true;

  void narrow(std::string_view& text, std::string_view if_positive, std::string_view if_negative) {
    positive = positive && text.starts_with(if_positive);
    negative = negative && text.starts_with(if_negative);
    if (positive && negative) {
      positive = if_positive.size() >= if_negative.size();
      negative = if_negative.size() >= if_positive.size();
    }
    text.remove_prefix(positive ? if_positive.size() : negative ? if_negative.size() : 0);
  }
};

// Reads the digits, separators and exponent at the start of the text. `separator` is empty if there is no grouping.
bool take_digits(std::string_view& text, std::string_view point, std::string_view separator, Digits& digits) {
  bool after_point = false;
  bool any = false;
  // Separators that no digit follows are not part of the number.
  std::string_view before_separator;
  while (!text.empty()) {
    const std::string_view here = text;
    if (data::is_digit(text[0])) {
      if (!digits.add(text[0], after_point)) return false;
      text.remove_prefix(1);
      any = true;
      before_separator = {};
    } else if (!after_point && skip(text, point)) {
      after_point = true;
    } else if (!after_point && !separator.empty() && skip(text, separator)) {
      before_separator = here;
    } else {
      int exponent = 0;
      if (skip(text, "E") && !take_exponent(text, exponent)) text = here;
      digits.point += exponent;
      break;
    }
  }
  if (!before_separator.empty()) text = before_separator;
  return any;
}

// The usual spelling: at most 15 digits, with perhaps a minus and a point. Both parts are exact doubles, so their
// quotient is rounded correctly.
bool read_short_double(std::string_view text, double& value) {
  const bool negative = skip(text, "-");
  if (text.empty() || text.size() > 15 || !data::is_digit(text[0])) return false;
  std::int64_t unscaled = 0;
  std::size_t scale = 0;
  bool after_point = false;
  for (const char c : text) {
    if (data::is_digit(c)) {
      unscaled = unscaled * 10 + (c - '0');
      scale += after_point ? 1 : 0;
    } else if (c != '.' || std::exchange(after_point, true)) {
      return false;
    }
  }
  value = static_cast<double>(unscaled) / static_cast<double>(data::kPowersOfTen[scale]);
  if (negative) value = -value;
  return true;
}

// Whether the binary value lies above (1) or below (-1) its shortest digits, which end in a 5.
int side_of_tie(double value, const Digits& shortest) {
  std::array<char, 80> text;
  const char* end = std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific, 60).ptr;
  Digits exact;
  exact.set_text({text.data(), end});
  exact.drop_trailing_zeros();
  if (exact.count == shortest.count) return 0;
  return exact.at(shortest.count - 1) == '5' ? 1 : -1;
}

// The usual case: a modest value that is nowhere near a tie, so that rounding its product is right.
bool write_short_double(double value, const NumberLayout& layout, char point, std::string& out) {
  const int places = layout.most_fraction;
  if (places > 9) return false;
  const double scaled = value * static_cast<double>(data::kPowersOfTen[places]);
  if (std::isnan(scaled) || std::abs(scaled) > 1e12) return false;
  const auto units = static_cast<std::int64_t>(scaled + std::copysign(0.5, scaled));
  if (std::abs(scaled - static_cast<double>(units)) > 0.49 || (units == 0 && std::signbit(value))) return false;
  data::ValueBuffer text;
  char* end = data::write_decimal(units, places, text.data());
  int shown = places;
  for (; shown > layout.least_fraction && end[-1] == '0'; --shown) --end;
  if (places > 0) end[-shown - 1] = point;
  out.append(text.data(), end - text.data() - (places > 0 && shown == 0 ? 1 : 0));
  return true;
}

}  // namespace

NumberMask::NumberMask(std::string_view pattern, const NumberSymbols& symbols, bool lenient)
    : pattern_(pattern),
      layout_(NumberLayout::of(pattern, symbols.currency.empty() ? "$" : symbols.currency)),
      point_(first_character(symbols.decimal, ".")),
      separator_(layout_.group > 0 ? first_character(symbols.grouping, ",") : ""),
      lenient_(lenient),
      plain_(layout_.positive == NumberLayout::Affixes{} && layout_.negative == NumberLayout::Affixes{"-", ""} &&
             layout_.group == 0 && layout_.exponent_digits == 0) {}

void NumberMask::format_integer(std::int64_t value, std::string& out) const {
  if (!leaves_integers_plain()) return format_decimal(value, 0, out);
  std::array<char, 24> text;
  out.append(text.data(), std::to_chars(text.begin(), text.end(), value).ptr - text.data());
}

void NumberMask::format_decimal(std::int64_t unscaled, int scale, std::string& out) const {
  Digits digits;
  digits.set_scaled(unscaled, scale - layout_.shift);
  write(digits, out);
}

void NumberMask::format_digits(std::string_view digits, std::string& out) const {
  Digits number;
  if (!number.set_text(digits) || std::abs(number.point) > Digits::kMost)
    fail("{} is not a decimal", data::shown(digits));
  number.point += layout_.shift;
  number.drop_trailing_zeros();
  number.negative = number.negative && number.count > 0;
  write(number, out);
}

void NumberMask::format_double(double value, std::string& out) const {
  value *= static_cast<double>(data::kPowersOfTen[layout_.shift]);
  const bool usual = plain_ && layout_.least_whole == 1 && !layout_.always_point && point_.size() == 1;
  if (usual && write_short_double(value, layout_, point_[0], out)) return;
  if (std::isnan(value)) {
    out += kNotANumber;
  } else if (std::isinf(value)) {
    const NumberLayout::Affixes& affixes = value < 0 ? layout_.negative : layout_.positive;
    out.append(affixes.prefix).append(kInfinity).append(affixes.suffix);
  } else {
    Digits digits;
    digits.set_double(value);
    if (const int kept = digits_kept(digits); digits.is_tie(kept)) digits.round(kept, side_of_tie(value, digits));
    write(digits, out);
  }
}

int NumberMask::digits_kept(const Digits& digits) const {
  return layout_.most_fraction + (layout_.exponent_digits > 0 ? layout_.most_whole : digits.point);
}

void NumberMask::write(Digits& digits, std::string& out) const {
  digits.round(digits_kept(digits));
  const NumberLayout::Affixes& affixes = digits.negative ? layout_.negative : layout_.positive;
  if (!affixes.prefix.empty()) out += affixes.prefix;
  if (layout_.exponent_digits > 0) {
    write_scientific(digits, out);
  } else {
    write_fixed(digits, out);
  }
  if (!affixes.suffix.empty()) out += affixes.suffix;
}

void NumberMask::write_fixed(const Digits& digits, std::string& out) const {
  const int fraction = std::max(layout_.least_fraction, digits.count - digits.point);
  const int whole = std::max({layout_.least_whole, digits.point, fraction == 0 ? 1 : 0});
  for (int left = whole; left > 0; --left) {
    out += digits.at(digits.point - left);
    if (layout_.group > 0 && left > 1 && (left - 1) % layout_.group == 0) out += separator_;
  }
  if (fraction > 0 || layout_.always_point) out += point_;
  for (int place = 0; place < fraction; ++place) out += digits.at(digits.point + place);
}

void NumberMask::write_scientific(const Digits& digits, std::string& out) const {
  // Optional whole digits ask for an exponent that is a multiple of their number, as engineers write it.
  const int step = layout_.most_whole;
  const bool stepped = step > 1 && step > layout_.least_whole;
  const int whole =
      stepped ? (digits.count == 0 ? 1 : ((digits.point - 1) % step + step) % step + 1) : layout_.least_whole;
  const int exponent = digits.count == 0 ? 0 : digits.point - whole;
  const int total = std::max({digits.count, whole, layout_.least_whole + layout_.least_fraction});
  for (int place = 0; place < total; ++place) {
    if (place == whole) out += point_;
    out += digits.at(place);
  }
  if (total == whole && layout_.always_point) out += point_;
  fmt::format_to(std::back_inserter(out), "E{}{:0{}}", exponent < 0 ? "-" : "", std::abs(exponent),
                 layout_.exponent_digits);
}

bool NumberMask::read(std::string_view text, Digits& digits) const {
  if (skip(text, kNotANumber)) {
    digits.special = Digits::Special::NotANumber;
    return lenient_ || text.empty();
  }
  Signs signs;
  signs.narrow(text, layout_.positive.prefix, layout_.negative.prefix);
  if (skip(text, kInfinity)) {
    digits.special = Digits::Special::Infinite;
  } else if (!take_digits(text, point_, separator_, digits)) {
    return false;
  }
  signs.narrow(text, layout_.positive.suffix, layout_.negative.suffix);
  digits.negative = signs.negative;
  return signs.positive != signs.negative && (lenient_ || text.empty());
}

bool NumberMask::parse_integer(std::string_view text, std::int64_t& value) const {
  if (plain_) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error == std::errc{} && end == text.end()) return true;
  }
  Digits digits;
  if (!read(text, digits)) return false;
  digits.point -= layout_.shift;
  return digits.to_integer(value);
}

bool NumberMask::parse_double(std::string_view text, double& value) const {
  if (plain_ && point_[0] == '.' && read_short_double(text, value)) return true;
  Digits digits;
  if (!read(text, digits)) return false;
  value = digits.to_double() / static_cast<double>(data::kPowersOfTen[layout_.shift]);
  return !std::isinf(value) || digits.special == Digits::Special::Infinite;
}

bool NumberMask::parse_digits(std::string_view text, std::string& digits) const {
  Digits number;
  if (!read(text, number)) return number.set_text(text) && number.to_text(digits);
  // Division by a hundred keeps the scale where it can.
  for (int i = 0; i < layout_.shift && number.count > 0; ++i) {
    --number.point;
    if (number.digit[number.count - 1] == '0') --number.count;
  }
  return number.to_text(digits);
}

}  // namespace etl::masks
