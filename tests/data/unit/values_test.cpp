#include "rows/values.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "base/date.hpp"
#include "warehouse/table.hpp"

namespace etl::data {
namespace {

// The standard text of the value that a column so declared would get, or the problem's code after a !.
std::string converted(std::string_view declared, std::string_view text, const Notation& notation = {},
                      std::string_view database = "mariadb") {
  const Type type = declared_type(declared, find_dialect(database));
  std::string scratch;
  std::int64_t number = 0;
  ValueBuffer buffer;
  const Problem problem = type.holds_bytes() ? parse_bytes(text, type, notation, scratch)
                                             : number_parser(type.kind)(text, type, notation, number);
  if (problem != Problem::None) return "!" + std::string(problem_code(problem));
  return std::string(type.holds_bytes() ? text : format_number(type, number, buffer));
}

using Cases = std::initializer_list<std::array<const char*, 3>>;

void expect_all(Cases cases, const Notation& notation = {}, std::string_view database = "mariadb") {
  for (const auto& [type, text, expected] : cases)
    EXPECT_EQ(converted(type, text, notation, database), expected) << type << " " << text;
}

TEST(Values, WholeNumbersKeepToTheirRange) {
  expect_all({{"int", " +007 ", "7"},
              {"int", "5.0", "5"},
              {"int", "5.5", "!precision"},
              {"int", "1.000", "!format"},
              {"int", "12x", "!format"},
              {"int", "-", "!format"},
              {"int", "1e3", "!format"},
              {"int", "1,000", "!format"},
              {"int", "2147483648", "!range"},
              {"int", "-2147483648", "-2147483648"},
              {"tinyint unsigned", "255", "255"},
              {"tinyint(3) unsigned", "-1", "!range"},
              {"bigint", "9223372036854775808", "!range"},
              {"bigint", "-9223372036854775809", "!range"},
              {"bigint", "18446744073709551617", "!range"},
              {"bigint unsigned", "18446744073709551615", "18446744073709551615"}});
}

TEST(Values, DecimalsAreNeverRounded) {
  expect_all({{"decimal(12,2)", "1.230", "1.23"},
              {"decimal(12,2)", "1.239", "!precision"},
              {"decimal(12,2)", "-.5", "-0.50"},
              {"decimal(12,2)", "-0.00", "0.00"},
              {"decimal(4,2)", "100", "!range"},
              {"decimal(2,2)", "0.99", "0.99"},
              {"decimal(18,18)", ".000000000000000001", "0.000000000000000001"},
              {"decimal(12,2)", ".", "!format"},
              {"decimal(30,2)", "0123456789012345678901.5", "123456789012345678901.50"},
              {"numeric", "1.50", "1.50"}});
}

TEST(Values, SqliteTakesOnlyWhatItCanGiveBack) {
  expect_all({{"decimal(17,2)", "99999999999999.99", "!precision"},
              {"decimal(17,2)", "9999999999999.99", "9999999999999.99"},
              {"decimal(30,2)", "9223372036854775807", "9223372036854775807.00"},
              {"decimal(30,2)", "9223372036854775808", "!precision"},
              {"string", "007", "!precision"},
              {"string", "1e3", "!precision"},
              {"string", "7", "7"},
              {"string", "hello", "hello"},
              {"nvarchar(3)", "007", "007"}},
             {}, "sqlite");
}

TEST(Values, AFloatMustPrintAsItWasGiven) {
  expect_all({{"double", "0.1", "0.1"},
              {"double", "0.10000000000000001", "0.1"},
              {"double", "1E+300", "1e+300"},
              {"double", "9007199254740993", "!precision"},
              {"double", "1e999", "!range"},
              {"double", "nan", "!range"},
              {"float", "0.1", "0.1"},
              {"float", "16777217", "!precision"},
              {"double(6,2)", "1.239", "!precision"}});
}

TEST(Values, DatesAndTimesMustExistAndFit) {
  expect_all({{"date", "2024-02-29", "2024-02-29"},
              {"date", "2023-02-29", "!range"},
              {"date", "0000-00-00", "!range"},
              {"date", "2024-6-1", "2024-06-01"},
              {"date", "01/02/2024", "!format"},
              {"date", "24-01-02", "!format"},
              {"date", "2024-06-01 00:00:00", "2024-06-01"},
              {"date", "2024-06-01 00:00:01", "!precision"},
              {"time", "7:05:09", "07:05:09"},
              {"time", "24:00:00", "!range"},
              {"time", "10:00:00.5", "!precision"},
              {"time(3)", "10:00:00.1230000", "10:00:00.123"},
              {"datetime(6)", "1969-12-31T23:59:59.5", "1969-12-31 23:59:59.5"},
              {"datetime(6)", "2024-06-01 00:00:00.0000001", "!precision"},
              {"datetime", "2024-06-01", "2024-06-01 00:00:00"},
              {"datetime", "2024-06-01 10:00:00+08", "!format"}});
}

TEST(Values, ANotationIsFollowedStrictly) {
  expect_all({{"decimal(9,2)", "-1.234,5", "-1234.50"},
              {"decimal(9,2)", "12.34", "!format"},
              {"int", "1.000", "1000"},
              {"int", "0.100", "!format"},
              {"double", "1,5", "1.5"},
              {"double", "1.5", "!format"},
              {"date", "20240601", "2024-06-01"},
              {"date", "2024061", "!format"},
              {"date", "2024-06-01", "!format"},
              {"time", "9h05", "09:05:00"}},
             {.decimal_mark = ',', .thousands = '.', .date_format = "YYYYMMDD", .time_format = "HHhMI"});
}

TEST(Values, TextIsMeasuredInCharacters) {
  expect_all({{"varchar(2)", "珅𠮷", "珅𠮷"},
              {"varchar(2)", "abc", "!length"},
              {"boolean", "Yes", "1"},
              {"boolean", "2", "!format"},
              {"varbinary(2)", "\\x4142", "AB"},
              {"varbinary(2)", "414243", "!length"},
              {"blob", "4g", "!format"}});
}

TEST(Values, WhatIsWrittenReadsBack) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 5000; ++i) {
    const std::string day = (Date::parse("0001-01-01") + static_cast<int>(random() % 3'652'059)).iso();
    const std::string moment =
        fmt::format("{} {:02}:{:02}:07.{:05}1", day, random() % 24, random() % 60, random() % 100'000);
    const std::string decimal = fmt::format("-{}.{:06}3", random() % 100'000'000'000, random() % 1'000'000);
    const std::string whole = std::to_string(static_cast<std::int64_t>(random()) >> random() % 64);
    ASSERT_EQ(converted("date", day), day);
    ASSERT_EQ(converted("datetime(6)", moment), moment);
    ASSERT_EQ(converted("decimal(18,7)", decimal), decimal);
    ASSERT_EQ(converted("bigint", whole), whole);
  }
}

}  // namespace
}  // namespace etl::data
