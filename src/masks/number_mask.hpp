#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace etl::masks {

struct Digits;

// An empty symbol is the default one. Of the two separators only the first character counts.
struct NumberSymbols {
  std::string decimal;   // "."
  std::string grouping;  // ","
  std::string currency;  // "$"
};

// A pattern of Java's DecimalFormat, taken apart.
struct NumberLayout {
  struct Affixes {
    std::string prefix;
    std::string suffix;

    bool operator==(const Affixes&) const = default;
  };

  Affixes positive;
  Affixes negative;
  int least_whole = 0;
  int most_whole = 0;  // with an exponent only
  int least_fraction = 0;
  int most_fraction = 0;
  int group = 0;            // digits between separators; 0 for none
  int exponent_digits = 0;  // 0 for no exponent
  int shift = 0;            // 2 for per cent, 3 for per mille
  bool always_point = false;

  // Throws if Java would refuse the pattern.
  static NumberLayout of(std::string_view pattern, std::string_view currency);
};

// Java's DecimalFormat, as Kettle uses it. It is compiled once, may be shared by threads, and allocates nothing but
// room in `out`.
class NumberMask {
 public:
  // Throws on a malformed pattern. If lenient, text after the number is ignored.
  explicit NumberMask(std::string_view pattern, const NumberSymbols& symbols = {}, bool lenient = false);

  const std::string& pattern() const { return pattern_; }
  bool leaves_integers_plain() const {
    return plain_ && layout_.least_whole <= 1 && layout_.least_fraction == 0 && !layout_.always_point;
  }

  // These append to `out`, rounding half to even.
  void format_integer(std::int64_t value, std::string& out) const;
  void format_double(double value, std::string& out) const;
  void format_decimal(std::int64_t unscaled, int scale, std::string& out) const;
  // `digits` is a decimal of any size, as in -12.50.
  void format_digits(std::string_view digits, std::string& out) const;

  // These are false if the text is no number or is out of range. They trim nothing, and the mask does not limit the
  // digits that they read.
  bool parse_integer(std::string_view text, std::int64_t& value) const;  // drops a fraction
  bool parse_double(std::string_view text, double& value) const;
  // Replaces `digits` by the exact number, as in -12.50. Also reads plain notation that the mask would refuse.
  bool parse_digits(std::string_view text, std::string& digits) const;

 private:
  void write(Digits& digits, std::string& out) const;
  void write_fixed(const Digits& digits, std::string& out) const;
  void write_scientific(const Digits& digits, std::string& out) const;
  int digits_kept(const Digits& digits) const;
  bool read(std::string_view text, Digits& digits) const;

  std::string pattern_;
  NumberLayout layout_;
  std::string point_;
  std::string separator_;
  bool lenient_ = false;
  bool plain_ = false;  // nothing but a minus, digits and "." can come of it
};

// What Kettle uses for a field with no mask of its own.
enum class NumberKind : std::uint8_t { Integer, Number, BigNumber };
std::string default_parse_mask(NumberKind kind);
// A length above 0 pads with a space and zeros. A precision below 0 is unknown.
std::string default_format_mask(NumberKind kind, int length = -1, int precision = -1);

}  // namespace etl::masks
