#pragma once

// The one set of conversions between text and typed values. None of them changes a value: what a type cannot hold
// exactly is a Problem.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "rows/batch.hpp"
#include "rows/schema.hpp"

namespace etl::data {

enum class Problem : std::uint8_t { None, Malformed, OutOfRange, WouldRound, NotStorable, TooLong };

// How a file spells its values. An empty pattern is the ISO form.
struct Notation {
  char decimal_mark = '.';
  char thousands = 0;
  std::string date_format;
  std::string time_format;
  std::string timestamp_format;

  const std::string& pattern(Kind kind) const {
    return kind == Kind::Date ? date_format : kind == Kind::Time ? time_format : timestamp_format;
  }
};

// For the kinds held in 64 bits. Spaces around the value are ignored.
using NumberParser = Problem (*)(std::string_view text, const Type& type, const Notation& notation,
                                 std::int64_t& value);
NumberParser number_parser(Kind kind);
// For the kinds held as bytes: leaves the value in `text`, which may then point into `scratch`.
Problem parse_bytes(std::string_view& text, const Type& type, const Notation& notation, std::string& scratch);

// A short word for programs, and a sentence for people.
std::string_view problem_code(Problem problem);
std::string explain(Problem problem, std::string_view text, const Type& type, const Notation& notation);
// A value as a message shows it: quoted, cut short, and with nothing that a terminal would obey.
std::string shown(std::string_view text);
// Makes each run of white space one space.
std::string one_line(std::string_view text);

using ValueBuffer = std::array<char, 40>;
// The standard text of a value held in 64 bits.
std::string_view format_number(const Type& type, std::int64_t value, ValueBuffer& buffer);
// The shortest text that reads back as the same number.
std::string_view format_double(double value, ValueBuffer& buffer);
std::string to_hex(std::string_view bytes);

// A decimal number taken apart, without the zeros that say nothing.
struct DecimalDigits {
  bool negative = false;
  std::string_view whole;
  std::string_view fraction;

  bool operator==(const DecimalDigits&) const = default;
};
std::optional<DecimalDigits> split_decimal(std::string_view text, char mark = '.');

inline constexpr std::array<std::int64_t, kMaxNarrowDigits + 1> kPowersOfTen = [] {
  std::array<std::int64_t, kMaxNarrowDigits + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

inline bool is_digit(char c) { return static_cast<unsigned char>(c - '0') < 10; }

inline std::string_view without_trailing_spaces(std::string_view text) {
  while (!text.empty() && text.back() == ' ') text.remove_suffix(1);
  return text;
}

std::size_t count_characters(std::string_view utf8);

}  // namespace etl::data
