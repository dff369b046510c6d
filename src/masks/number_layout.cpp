#include <algorithm>

#include "base/error.hpp"
#include "masks/number_mask.hpp"

namespace etl::masks {
namespace {

bool in_number(char c) { return c == '#' || c == '0' || c == ',' || c == '.'; }

// One half of a pattern: the one for positive numbers, or the one after the semicolon.
class HalfPattern {
 public:
  HalfPattern(std::string_view pattern, std::string_view& rest, std::string_view currency)
      : pattern_(pattern), rest_(rest), currency_(currency) {
    while (!rest_.empty() && !take_separator()) {
      if (!quoted_ && in_number(rest_[0])) {
        read_number();
      } else {
        read_affix();
      }
    }
    if (quoted_) refuse("a quote is not closed");
  }

  const NumberLayout::Affixes& affixes() const { return affixes_; }

  NumberLayout layout() {
    // With no zero at all, the digit next to the point counts as one.
    if (zeros_ == 0 && leading_ > 0 && point_ >= 0) {
      const int whole = std::max(point_, 1);
      trailing_ = leading_ - whole;
      leading_ = whole - 1;
      zeros_ = 1;
    }
    if (point_ < 0 ? trailing_ > 0 : point_ < leading_ || point_ > leading_ + zeros_)
      refuse("its # and 0 are mixed up");
    if (group_ == 0) refuse("no digit follows its comma");
    const int total = leading_ + zeros_ + trailing_;
    const int whole = point_ < 0 ? total : point_;
    return {.positive = affixes_,
            .least_whole = whole - leading_,
            .most_whole = whole,
            .least_fraction = leading_ + zeros_ - whole,
            .most_fraction = total - whole,
            .group = std::max(group_, 0),
            .exponent_digits = exponent_digits_,
            .shift = shift_,
            .always_point = point_ == 0 || point_ == total};
  }

 private:
  [[noreturn]] void refuse(std::string_view why) const { fail("the number mask \"{}\" is wrong: {}", pattern_, why); }

  bool take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  bool take_separator() {
    if (quoted_ || !take(";")) return false;
    if (!after_number_) refuse("no digit comes before its semicolon");
    return true;
  }

  void read_number() {
    after_number_ = true;
    for (; !rest_.empty() && in_number(rest_[0]); rest_.remove_prefix(1)) count(rest_[0]);
    if (!take("E")) return;
    if (exponent_digits_ > 0) refuse("it has two exponents");
    while (take("0")) ++exponent_digits_;
    if (exponent_digits_ == 0 || leading_ + zeros_ == 0) refuse("its E needs a digit before it and a 0 after it");
  }

  void count(char c) {
    if (c == ',') {
      group_ = 0;
    } else if (c == '.') {
      if (point_ >= 0) refuse("it has two points");
      point_ = leading_ + zeros_ + trailing_;
    } else {
      if (c == '0' && trailing_ > 0) refuse("its # and 0 are mixed up");
      ++(c == '0' ? zeros_ : zeros_ > 0 ? trailing_ : leading_);
      if (group_ >= 0 && point_ < 0) ++group_;
    }
  }

  void read_affix() {
    std::string& affix = after_number_ ? affixes_.suffix : affixes_.prefix;
    if (take("''")) {
      affix += '\'';
    } else if (take("'")) {
      quoted_ = !quoted_;
    } else if (!quoted_ && take("¤")) {
      affix += take("¤") ? "USD" : currency_;
    } else {
      const int shift = quoted_ ? 0 : rest_.starts_with('%') ? 2 : rest_.starts_with("‰") ? 3 : 0;
      if (shift > 0 && shift_ > 0) refuse("it has two per cent or per mille signs");
      shift_ += shift;
      affix += rest_[0];
      rest_.remove_prefix(1);
    }
  }

  std::string_view pattern_;
  std::string_view& rest_;
  std::string_view currency_;
  NumberLayout::Affixes affixes_;
  bool quoted_ = false;
  bool after_number_ = false;
  int leading_ = 0;  // the # before the zeros
  int zeros_ = 0;
  int trailing_ = 0;
  int point_ = -1;
  int group_ = -1;
  int exponent_digits_ = 0;
  int shift_ = 0;
};

}  // namespace

NumberLayout NumberLayout::of(std::string_view pattern, std::string_view currency) {
  std::string_view rest = pattern.empty() ? "#,##0.###" : pattern;
  NumberLayout layout = HalfPattern(pattern, rest, currency).layout();
  layout.negative = rest.empty() ? layout.positive : HalfPattern(pattern, rest, currency).affixes();
  if (!rest.empty()) fail("the number mask \"{}\" is wrong: it has two semicolons", pattern);
  if (layout.negative == layout.positive) layout.negative.prefix.insert(0, "-");
  return layout;
}

std::string default_parse_mask(NumberKind kind) {
  if (kind == NumberKind::Integer) return "####0";
  return kind == NumberKind::Number ? "####0.0#########" : "######0.0###################";
}

std::string default_format_mask(NumberKind kind, int length, int precision) {
  if (length < 1) return default_parse_mask(kind);
  constexpr int kLongestMask = 1'000'000;
  if (length > kLongestMask) fail("a number's length of {} is more than the limit of {}", length, kLongestMask);
  std::string digits(length, '0');
  if (kind != NumberKind::Integer && precision < 0) {
    digits += ".00";
  } else if (kind != NumberKind::Integer) {
    digits.insert(precision <= length ? length - precision : 0, precision <= length ? "." : "0");
  }
  return " " + digits + ";-" + digits;
}

}  // namespace etl::masks
