#include "rows/values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/saved_text.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "rows/moments.hpp"
#include "rows/numbers.hpp"

namespace etl::data {
namespace {

Problem parse_boolean(std::string_view text, const Type& /*type*/, const Notation& /*notation*/, std::int64_t& value) {
  constexpr std::array<std::string_view, 10> kWords{"0", "1", "f", "t", "false", "true", "n", "y", "no", "yes"};
  const auto* found = std::ranges::find(kWords, to_lower(trim(text)));
  value = (found - kWords.begin()) % 2;
  return found == kWords.end() ? Problem::Malformed : Problem::None;
}

Problem parse_hex(std::string_view& text, const Type& type, std::string& scratch) {
  const std::string_view digits = text.substr(text.starts_with("\\x") || text.starts_with("0x") ? 2 : 0);
  if (digits.size() % 2 != 0) return Problem::Malformed;
  scratch.clear();
  for (const char* at = digits.begin(); at != digits.end(); at += 2) {
    unsigned char byte = 0;
    if (std::from_chars(at, at + 2, byte, 16).ptr != at + 2) return Problem::Malformed;
    scratch += static_cast<char>(byte);
  }
  if (type.length > 0 && std::ssize(scratch) > type.length) return Problem::TooLong;
  text = scratch;
  return Problem::None;
}

std::size_t length_of(std::string_view text, const Type& type) {
  if (type.kind == Kind::Binary) return text.size() / 2;
  return type.length_in_bytes ? text.size() : count_characters(text);
}

std::string expectation(const Type& type, const Notation& notation) {
  switch (type.kind) {
    case Kind::Boolean:
      return "true or false";
    case Kind::Binary:
      return "bytes in hexadecimal";
    case Kind::Date:
    case Kind::Time:
    case Kind::Timestamp: {
      const std::string_view noun = type.kind == Kind::Date ? "date" : type.kind == Kind::Time ? "time" : "timestamp";
      const std::string_view pattern = notation.pattern(type.kind);
      return fmt::format("a {0} as {1}; \"{0}_format\" declares another form", noun,
                         pattern.empty() ? iso_pattern(type.kind) : pattern);
    }
    default:
      return type.kind == Kind::Integer ? "a whole number" : "a number";
  }
}

// What a spreadsheet or a web page is likely to have done to the value.
std::string likely_cause(std::string_view text, const Type& type) {
  if (const Lookalike* found = find_lookalike(text)) return fmt::format("; it has {}", found->name);
  if (text.size() > 1 && text.starts_with('"') && text.ends_with('"')) return R"(; "quote" declares quoted fields)";
  if (!type.is_number()) return "";
  const std::size_t other = text.find_first_not_of("0123456789+-,.' ");
  if (other == std::string_view::npos) return R"(; "decimal_mark" and "thousands" declare its separators)";
  const bool exponent = other > 0 && (text[other] | 0x20) == 'e' && parse_integer(text.substr(other + 1));
  return exponent && type.kind != Kind::Float
             ? "; a spreadsheet drops digits when it writes an exponent, so save the number in full"
             : "";
}

}  // namespace

std::size_t count_characters(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](char byte) { return (byte & 0xC0) != 0x80; });
}

NumberParser number_parser(Kind kind) {
  constexpr std::array<NumberParser, 7> kParsers{parse_boolean, parse_whole_number, parse_decimal,  parse_float,
                                                 parse_date,    parse_time,         parse_timestamp};
  return kParsers.at(static_cast<std::size_t>(kind));
}

Problem parse_bytes(std::string_view& text, const Type& type, const Notation& notation, std::string& scratch) {
  if (type.kind == Kind::WideDecimal) return parse_wide_decimal(text, type, notation, scratch);
  if (type.kind == Kind::Binary) return parse_hex(text, type, scratch);
  if (type.length > 0 && std::ssize(text) > type.length && std::cmp_greater(length_of(text, type), type.length)) {
    return Problem::TooLong;
  }
  return type.stored_as_number && !survives_as_number(text) ? Problem::NotStorable : Problem::None;
}

std::string_view problem_code(Problem problem) {
  constexpr std::array<std::string_view, 6> kCodes{"", "format", "range", "precision", "precision", "length"};
  return kCodes.at(static_cast<std::size_t>(problem));
}

std::string shown(std::string_view text) {
  constexpr std::size_t kMostBytes = 60;
  return fmt::format("\"{}\"", escape_bytes(shortened(text, kMostBytes)));
}

std::string one_line(std::string_view text) {
  std::string line;
  for (const std::string_view word : split_words(text)) line.append(line.empty() ? "" : " ").append(word);
  return line;
}

std::string explain(Problem problem, std::string_view text, const Type& type, const Notation& notation) {
  const std::string value = shown(text);
  switch (problem) {
    case Problem::OutOfRange:
      if (!type.is_number()) return fmt::format("{} is not a day or time that exists", value);
      return fmt::format("{} is out of range for {}", value, type_name(type));
    case Problem::WouldRound:
      return fmt::format("{} would have to be rounded to fit {}", value, type_name(type));
    case Problem::NotStorable:
      return fmt::format(
          "{} would change: SQLite stores it as a binary number, exact to 15 digits; declare the column as TEXT",
          value);
    case Problem::TooLong:
      return fmt::format("{} has {} {}, too many for {}", value, length_of(text, type),
                         type.length_in_bytes || type.kind == Kind::Binary ? "bytes" : "characters", type_name(type));
    case Problem::Malformed:
    case Problem::None:
      break;
  }
  return fmt::format("{} is not {}{}", value, expectation(type, notation), likely_cause(text, type));
}

std::string_view format_double(double value, ValueBuffer& buffer) {
  return format_number({.kind = Kind::Float}, std::bit_cast<std::int64_t>(value), buffer);
}

char* write_number(const Type& type, std::int64_t value, char* out) {
  char* const end = out + sizeof(ValueBuffer);
  switch (type.kind) {
    case Kind::Decimal:
      return write_decimal(value, type.scale, out);
    case Kind::Float: {
      const auto real = std::bit_cast<double>(value);
      if (type.bits != 64) return std::to_chars(out, end, static_cast<float>(real)).ptr;
      const bool plain = real == 0 || (std::abs(real) >= 1e-7 && std::abs(real) < 1e16);
      return std::to_chars(out, end, real, plain ? std::chars_format::fixed : std::chars_format::scientific).ptr;
    }
    case Kind::Date:
    case Kind::Time:
    case Kind::Timestamp:
      return write_iso(type.kind, value, out);
    default:
      return std::to_chars(out, end, value).ptr;
  }
}

std::string_view format_number(const Type& type, std::int64_t value, ValueBuffer& buffer) {
  return {buffer.data(), write_number(type, value, buffer.data())};
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  text.reserve(bytes.size() * 2);
  for (const char byte : bytes) text.append(1, kDigits[byte >> 4 & 15]).append(1, kDigits[byte & 15]);
  return text;
}

}  // namespace etl::data
