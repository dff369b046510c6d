// The parsers take a quick way for the usual spellings. A leading space sends the same text the careful way.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "rows/values.hpp"

namespace etl::data {
namespace {

void expect_same_both_ways(const std::string& text, const Type& type) {
  std::int64_t quick = 0;
  std::int64_t careful = 0;
  const Problem problem = number_parser(type.kind)(text, type, {}, quick);
  ASSERT_EQ(problem, number_parser(type.kind)(" " + text, type, {}, careful)) << text << " as " << type_name(type);
  ASSERT_TRUE(problem != Problem::None || quick == careful) << text << " as " << type_name(type);
}

TEST(QuickParsers, AgreeWithTheCarefulOnesOnNumbers) {
  std::mt19937 random(1);
  const std::string strangers = "-.+/:aI\x80\xFA\xB9";
  for (int round = 0; round < 200'000; ++round) {
    std::string text(1 + random() % 20, '0');
    for (char& digit : text) digit = static_cast<char>('0' + random() % 10);
    const int scale = static_cast<int>(random() % 5);
    if (random() % 2 == 0 && std::ssize(text) > scale) text[text.size() - scale - 1] = '.';
    if (random() % 4 == 0) text[0] = '-';
    if (random() % 4 == 0) text[random() % text.size()] = strangers[random() % strangers.size()];
    Type decimal = decimal_type(scale + 1 + static_cast<int>(random() % 14), scale);
    decimal.stored_as_number = random() % 2 == 0;
    ASSERT_NO_FATAL_FAILURE(expect_same_both_ways(text, decimal));
    ASSERT_NO_FATAL_FAILURE(expect_same_both_ways(text, {.kind = Kind::Integer, .bits = random() % 2 == 0 ? 32 : 64}));
  }
}

TEST(QuickParsers, AgreeWithTheCarefulOnesOnDates) {
  for (int year = 1898; year <= 2102; ++year) {
    for (int month = 0; month <= 13; ++month) {
      for (const int day : {0, 1, 28, 29, 30, 31, 32}) {
        ASSERT_NO_FATAL_FAILURE(
            expect_same_both_ways(fmt::format("{}-{:02}-{:02}", year, month, day), {.kind = Kind::Date}));
      }
    }
  }
}

}  // namespace
}  // namespace etl::data
