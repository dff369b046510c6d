#include <gtest/gtest.h>

#include <cmath>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "masks/date_mask.hpp"
#include "masks/number_mask.hpp"
#include "source_dir.hpp"

namespace etl::masks {
namespace {

// A line of the table that MaskTable.java prints.
struct JavaCase {
  std::string_view kind;
  std::string_view mask;
  std::vector<std::string_view> options;
  std::string input;
  std::string expected;

  bool lenient() const { return options.back() == "lenient"; }
  std::string option(std::size_t index) const { return std::string(options[index]); }
};

std::string date_result(const JavaCase& test) {
  const DateMask mask(test.mask, {.lenient = test.lenient(), .zone = test.option(0), .text_zone = test.option(1)});
  std::string text;
  std::int64_t micros = 0;
  if (test.kind == "parse_date") return mask.parse(test.input, micros) ? std::to_string(micros / 1000) : "!";
  mask.format(std::stoll(test.input) * 1000, text);
  return text;
}

std::string number_result(const JavaCase& test) {
  const NumberMask mask(test.mask, {test.option(0), test.option(1), test.option(2)}, test.lenient());
  std::string text;
  std::int64_t integer = 0;
  double real = 0;
  if (test.kind == "parse_integer") return mask.parse_integer(test.input, integer) ? std::to_string(integer) : "!";
  if (test.kind == "parse_digits") return mask.parse_digits(test.input, text) ? text : "!";
  if (test.kind == "parse_double") return mask.parse_double(test.input, real) ? fmt::format("{}", real) : "!";
  if (test.kind == "format_integer") mask.format_integer(std::stoll(test.input), text);
  if (test.kind == "format_double") mask.format_double(std::stod(test.input), text);
  if (test.kind == "format_digits") mask.format_digits(test.input, text);
  return text;
}

std::string result_of(const JavaCase& test) {
  try {
    return test.kind.ends_with("date") ? date_result(test) : number_result(test);
  } catch (const Error&) {
    return "!";
  }
}

TEST(Masks, AgreeWithJavasFormatters) {
  const std::string table = read_file(ETL_SOURCE_DIR "/tests/masks/java.tsv");
  const auto lines = split(std::string_view(table).substr(0, table.size() - 1), '\n');
  ASSERT_GT(lines.size(), 4000);
  for (const std::string_view line : lines) {
    const auto fields = split(line, '\t');
    JavaCase test{fields[0], fields[1], split(fields[2], ' '), std::string(fields[3]), std::string(fields[4])};
    if (test.kind == "parse_double" && test.expected != "!")
      test.expected = fmt::format("{}", std::stod(test.expected));
    EXPECT_EQ(result_of(test), test.expected) << line;
  }
}

TEST(Masks, ALengthWithoutAMaskPads) {
  std::string text;
  NumberMask(default_format_mask(NumberKind::Integer, 5)).format_integer(42, text);
  NumberMask(default_format_mask(NumberKind::Number, 5, 2)).format_double(-1.5, text);
  NumberMask(default_format_mask(NumberKind::BigNumber, 3)).format_decimal(125, 3, text);
  EXPECT_EQ(text, " 00042-001.50 000.12");
  text.clear();
  NumberMask(default_format_mask(NumberKind::Number)).format_double(3, text);
  EXPECT_EQ(text, "3.0");
}

TEST(Masks, WhatDoesNotFitIsRefusedRatherThanChanged) {
  std::int64_t value = 0;
  double real = 0;
  std::string digits;
  const NumberMask number("#");
  EXPECT_FALSE(number.parse_integer("9223372036854775808", value));
  EXPECT_FALSE(number.parse_integer("NaN", value));
  EXPECT_FALSE(number.parse_double("1E400", real));
  EXPECT_FALSE(number.parse_digits("1E999999999", digits));
  EXPECT_FALSE(number.parse_digits(std::string(5000, '1'), digits));
  const DateMask date("yyyy-MM-dd", {.lenient = true});
  EXPECT_FALSE(date.parse("0000-00-00", value));
  EXPECT_FALSE(date.parse("2147483647-2147483647-2147483647", value));
  EXPECT_FALSE(DateMask(kDefaultTimestampMask, {.timestamp = true}).parse("2024/01/02 03:04:05.123456789", value));
}

TEST(Masks, ATimestampHasAFractionAndAlsoReadsSqlsNotation) {
  const DateMask mask(kDefaultTimestampMask, {.timestamp = true});
  for (const char* input : {"2024/01/02 03:04:05.012300000", "2024/01/02 03:04:05.0123", "2024-1-2 03:04:05.0123"}) {
    std::int64_t micros = 0;
    std::string text;
    ASSERT_TRUE(mask.parse(input, micros)) << input;
    mask.format(micros, text);
    EXPECT_EQ(text, "2024/01/02 03:04:05.012300000");
  }
}

}  // namespace
}  // namespace etl::masks
