// Lines: switches, a mask, a text to parse, and a number to format.

#include <charconv>
#include <cmath>

#include "fuzz/target.hpp"
#include "masks/date_layout.hpp"
#include "masks/number_mask.hpp"
#include "rows/moments.hpp"

namespace etl::fuzz {
namespace {

using masks::DateLayout;
using masks::DateMask;
using masks::NumberLayout;
using masks::NumberMask;

template <typename Number>
Number leading_number(std::string_view text) {
  Number value = 0;
  std::from_chars(text.begin(), text.end(), value);
  return value;
}

template <typename Mask, typename Value>
std::string masked(const Mask& mask, void (Mask::*format)(Value, std::string&) const,
                   std::type_identity_t<Value> value) {
  std::string text;
  (mask.*format)(value, text);
  return text;
}

// Otherwise not even Java can tell where the number starts and ends.
bool has_distinct_affixes(const NumberLayout& layout) {
  const std::string all =
      layout.positive.prefix + layout.positive.suffix + layout.negative.prefix + layout.negative.suffix;
  return all.find_first_of("0123456789.,EN") == std::string::npos;
}

void check_integer_mask(const NumberMask& mask, const NumberLayout& layout, std::int64_t value) {
  const std::string text = masked(mask, &NumberMask::format_integer, value);
  require_same(text, masked(mask, &NumberMask::format_digits, std::to_string(value)), "integers look like decimals");
  if (!has_distinct_affixes(layout) || layout.exponent_digits > 0) return;
  std::int64_t read = 0;
  require(mask.parse_integer(text, read) && read == value, "an integer is read back", text);
}

void check_double_mask(const NumberMask& mask, const NumberLayout& layout, double value) {
  const std::string text = masked(mask, &NumberMask::format_double, value);
  const bool modest = std::abs(value) > 1e-6 && std::abs(value) < 1e8 && layout.most_fraction <= 6;
  if (!modest || layout.shift > 0 || layout.exponent_digits > 0) return;
  require_same(text, masked(mask, &NumberMask::format_digits, fmt::format("{:.80f}", value)),
               "a double is rounded as its exact value is");
  if (!has_distinct_affixes(layout)) return;
  double read = 0;
  std::string digits;
  require(mask.parse_double(text, read) && mask.parse_digits(text, digits), "a double is read back", text);
  require(read == leading_number<double>(digits), "doubles and decimals are read alike", text);
  require(std::abs(read - value) <= 0.51 * std::pow(10, -layout.most_fraction), "only rounding is lost", text);
}

bool check_number_mask(Switches on, std::string_view pattern, std::string_view text, std::string_view number) {
  const NumberMask mask(pattern, on[','] ? masks::NumberSymbols{",", ".", "€"} : masks::NumberSymbols{}, on['l']);
  const NumberLayout layout = NumberLayout::of(pattern, "$");
  check_integer_mask(mask, layout, leading_number<std::int64_t>(number));
  check_double_mask(mask, layout, leading_number<double>(number));
  if (std::int64_t whole = 0; mask.parse_integer(text, whole)) check_integer_mask(mask, layout, whole);
  if (double real = 0; mask.parse_double(text, real)) check_double_mask(mask, layout, real);
  std::string digits;
  if (!mask.parse_digits(text, digits)) return false;
  require(data::split_decimal(digits).has_value(), "what is read is a decimal", digits);
  masked(mask, &NumberMask::format_digits, digits);
  return true;
}

// Whether it has a whole date, and each field's end can be told.
bool can_be_read_back(const DateLayout& layout) {
  std::string letters;
  for (std::size_t i = 0; i < layout.items.size(); ++i) {
    const DateLayout::Item& item = layout.items[i];
    const int widest = item.letter == 'y' ? 4 : item.letter == 'S' || item.letter == 'D' ? 3 : 2;
    const bool abuts = i + 1 < layout.items.size() && layout.items[i + 1].is_number();
    if (item.is_number() && item.width < widest && (abuts || item.letter == 'y')) return false;
    if (std::ranges::any_of(item.text, [](unsigned char c) { return std::isalnum(c) != 0; })) return false;
    if (layout.is_fraction(item) && letters.find('S') != std::string::npos) return false;
    letters += item.letter;
  }
  const auto has = [&](char letter) { return letters.find(letter) != std::string::npos; };
  // The last days of December can be in week 1, which beside their own year names another date.
  if (has('w')) return false;
  return !layout.needs_zone && has('y') && has('M') && has('d') && !has('Y') && std::ranges::count(letters, 'S') < 2;
}

void check_moment_mask(const DateMask& mask, const DateLayout& layout, std::int64_t micros) {
  const std::string text = masked(mask, &DateMask::format, micros);
  // Text in SQL's notation is read as that, whatever the mask.
  if (!can_be_read_back(layout) || (layout.timestamp && text[4] == '-')) return;
  std::int64_t read = 0;
  require(mask.parse(text, read), "a date is read back", text);
  require(masks::Moment(read).days == masks::Moment(micros).days, "its day is kept", text);
  require_same(text, masked(mask, &DateMask::format, read), "all that the mask shows is kept");
}

bool check_date_mask(Switches on, std::string_view pattern, std::string_view text, std::string_view number) {
  const masks::DateOptions options{.lenient = on['l'],
                                   .timestamp = on['t'],
                                   .zone = on['n'] ? "America/New_York" : "UTC",
                                   .text_zone = on['s'] ? "Asia/Shanghai" : ""};
  const DateMask mask(pattern, options);
  const DateLayout layout(pattern, options);
  const std::int64_t first = masks::first_of_month(1, 1) * data::kMicrosPerDay;
  const std::int64_t last = masks::first_of_month(10'000, 1) * data::kMicrosPerDay - 1;
  check_moment_mask(mask, layout, std::clamp(leading_number<std::int64_t>(number), first, last));
  std::int64_t micros = 0;
  if (!mask.parse(text, micros)) return false;
  require(micros >= first && micros <= last, "a date is in the years 1 to 9999", text);
  if (std::int64_t slowly = 0; !options.timestamp) {
    require(parse_date_text(layout, text, slowly) && slowly == micros, "the short cut reads the same", text);
  }
  check_moment_mask(mask, layout, micros);
  return true;
}

bool fuzz_masks(std::string_view input) {
  const Switches on(input);
  // A number has at most 1,000 digits, and a mask can ask for more.
  const std::string_view pattern = take_line(input).substr(0, 500);
  const std::string_view text = take_line(input);
  return (on['d'] ? check_date_mask : check_number_mask)(on, pattern, text, input);
}

const bool kMasksAdded = add_target("masks", fuzz_masks);

}  // namespace
}  // namespace etl::fuzz
