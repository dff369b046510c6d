#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace etl::masks {

// A number as decimal digits without leading zeros: 0.DIGITS times 10^point.
struct Digits {
  static constexpr int kMost = 1000;
  enum class Special : std::uint8_t { None, Infinite, NotANumber };

  std::array<char, kMost> digit;
  int count = 0;
  int point = 0;
  bool negative = false;
  Special special = Special::None;

  char at(int place) const { return place >= 0 && place < count ? digit[place] : '0'; }

  void set_scaled(std::int64_t unscaled, int scale);
  // The shortest digits that read back as the value, which must be finite.
  void set_double(double value);
  // Reads a sign, digits with a point, and an exponent.
  bool set_text(std::string_view text);
  // Adds a digit of a number being read. False if there are too many.
  bool add(char c, bool after_point);

  void drop_trailing_zeros();
  bool is_tie(int kept) const { return kept >= 0 && kept == count - 1 && digit[kept] == '5'; }
  // A tie goes to the even digit, unless `bias` tells that the true value lies above (1) or below (-1) the digits.
  void round(int kept, int bias = 0);

  bool to_integer(std::int64_t& value) const;
  double to_double() const;
  bool to_text(std::string& text) const;
};

// Reads the digits of an exponent, perhaps after a minus, and removes them from the text.
bool take_exponent(std::string_view& text, int& exponent);

}  // namespace etl::masks
