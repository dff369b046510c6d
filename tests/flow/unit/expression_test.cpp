#include <random>

#include "base/text.hpp"
#include "expression/big_decimal.hpp"
#include "flow/support/flow_rig.hpp"

namespace etl::test {
namespace {

using ::testing::HasSubstr;

// The value of the expression for one row, or else the error.
std::string value_of(const std::string& expression) {
  static FlowRig rig;
  const Json row{
      {"rows", Json::array({{7, nullptr, "12.50", "北京 a", "2024-01-31", "2024-02-29 13:45:10.5", "0.1"}})},
      {"fields", {"n integer", "none integer", "fee decimal(12,2)", "t", "day date", "at timestamp", "real float"}}};
  return rig.rows(Json::array({row, {{"select", {"x = " + expression}}}})).at(0);
}

void expect_values(std::initializer_list<std::pair<const char*, const char*>> cases) {
  for (const auto& [expression, expected] : cases) EXPECT_EQ(value_of(expression), expected) << expression;
}

TEST(Expressions, KeepNumbersExact) {
  expect_values({{"1 + 2 * 3 - -4", "11"},
                 {"0.1 + 0.2", "0.3"},
                 {"fee * 1.065", "13.31250"},
                 {"n / 2", "3.500000"},
                 {"2 / 3", "0.666667"},
                 {"div(n, 2)", "3"},
                 {"-n % 4", "-3"},
                 {"fee % 4", "0.50"},
                 {"real * 3", "0.30000000000000004"},
                 {"99999999999999999999.99 + fee", "100000000000000000012.49"},
                 {"202400000000000001 / 2", "101200000000000000.500000"},
                 {"round(2.5)", "3"},
                 {"round_even(2.5)", "2"},
                 {"round(-fee)", "-13"},
                 {"round(1250, -2)", "1300"},
                 {"round(2.675e0, 2)", "2.68"},
                 {"floor(-fee)", "-13"},
                 {"ceil(fee)", "13"},
                 {"trunc(fee / 3, 2)", "4.16"},
                 {"divide(1, 8, 2)", "0.13"},
                 {"abs(-fee)", "12.50"},
                 {"sign(-real)", "-1"},
                 {"power(2, 10)", "1024"},
                 {"-9223372036854775808", "-9223372036854775808"},
                 {"cast(1000.000 as integer)", "1000"},
                 {"cast(1e20 as decimal)", "100000000000000000000"},
                 {"9007199254740993 > 9007199254740992.5", "1"},
                 {"fee = 12.5", "1"},
                 {"coalesce(none, fee, 0)", "12.50"}});
}

// Leading zeros send the same numbers the way of those that do not fit 128 bits.
TEST(Expressions, ShortAndLongDecimalsDivideAlike) {
  std::mt19937 random(1);
  const auto number = [&] {
    std::string digits(1, static_cast<char>('1' + random() % 9));
    for (auto left = random() % 38; left > 0; --left) digits += "0599993718"[random() % 10];
    if (const std::size_t point = 1 + random() % 40; point < digits.size()) digits.insert(point, ".");
    return digits;
  };
  for (int round = 0; round < 20'000; ++round) {
    const std::string sign = random() % 2 == 0 ? "-" : "";
    const std::string left = number();
    const std::string right = (random() % 2 == 0 ? "-" : "") + number();
    const int scale = static_cast<int>(random() % 30);
    const auto rounding = static_cast<flow::Rounding>(random() % 8);
    ASSERT_EQ(flow::big_divide(sign + left, right, scale, rounding),
              flow::big_divide(fmt::format("{}{:0>80}", sign, left), right, scale, rounding))
        << sign << left << " / " << right << " to " << scale;
  }
}

TEST(Expressions, HaveThreeValuedLogic) {
  expect_values({{"none = none", "~"},
                 {"none > 1 or true", "1"},
                 {"none > 1 and false", "0"},
                 {"none > 1 and true", "~"},
                 {"not none = 1", "~"},
                 {"none is null and n is not null", "1"},
                 {"n in (1, 7)", "1"},
                 {"n not in (1, null)", "~"},
                 {"n in (none, n)", "1"},
                 {"n between 8 and none", "0"},
                 {"n not between 1 and 7", "0"},
                 {"nullif(n, 7)", "~"},
                 {"case n when 1 then 'a' when 7 then 'b' end", "b"},
                 {"case when none = 1 then 1 else fee end", "12.50"},
                 {"greatest(none, n, 3)", "7"},
                 {"t || none", "~"},
                 {"concat(t, none, n)", "北京 a7"},
                 {"concat_ws('-', none, n, day)", "7-2024-01-31"}});
}

TEST(Expressions, ABranchThatIsNotTakenHasNoFault) {
  expect_values({{"if(n = 7, 0, 1 / (n - 7))", "0"},
                 {"n = 7 or 1 / (n - 7) > 0", "1"},
                 {"coalesce(n, cast(t as integer))", "7"},
                 {"try(cast(t as integer))", "~"},
                 {"case when n = 7 then 1 when 1 / (n - 7) > 0 then 2 end", "1"}});
  EXPECT_THAT(value_of("if(n = 7, 1 / (n - 7), 0)"), HasSubstr("division by zero"));
  EXPECT_THAT(value_of("if(n = 0, 0, 1 / (n - 7))"), HasSubstr("division by zero"));
}

TEST(Expressions, CountCharactersInText) {
  expect_values({{"length(t)", "4"},
                 {"byte_length(t)", "8"},
                 {"substr(t, 2, 2)", "京 "},
                 {"substr(t, -1)", "a"},
                 {"right(t, 3)", "京 a"},
                 {"upper('éß' || t)", "Éß北京 A"},
                 {"lpad(t, 7, '零0')", "零0零北京 a"},
                 {"rpad(t, 2)", "北京 a"},
                 {"trim(t, 'a北')", "京 "},
                 {"instr(t, 'a')", "4"},
                 {"replace(t, ' ', '')", "北京a"},
                 {"split_part(t, ' ', 2)", "a"},
                 {"split_part(t, ' ', 3)", "~"},
                 {"translate(t, '京a', '海')", "北海 "},
                 {"t like '_京%'", "1"},
                 {"t like '%京%b'", "0"},
                 {"'5%' like '5\\%'", "1"},
                 {"regexp_extract(t, '(\\S+) (.)', 2)", "a"},
                 {"regexp_replace(t, '(.)(.)', '$2$1')", "京北a "},
                 {"regexp_like(t, '^a')", "0"},
                 {"md5('abc')", "900150983cd24fb0d6963f7d28e17f72"},
                 {"'it''s'", "it's"},
                 {"\"T\" = #4", "1"}});
}

TEST(Expressions, KnowTheCalendar) {
  expect_values({{"add_months(day, 1)", "2024-02-29"},
                 {"add_months(at, 12)", "2025-02-28 13:45:10.5"},
                 {"day - 31", "2023-12-31"},
                 {"${TXDATE} - day", "122"},
                 {"day < ${TXDATE}", "1"},
                 {"at > day", "1"},
                 {"month_end(${TXDATE})", "2024-06-30"},
                 {"week(date '2021-01-03')", "53"},
                 {"weekday(day)", "3"},
                 {"hour(at) * 100 + minute(at)", "1345"},
                 {"date_of(timestamp '1969-12-31 23:00:00')", "1969-12-31"},
                 {"format(at, 'DD/MM/YYYY HH:MI')", "29/02/2024 13:45"},
                 {"to_date('31.01.2024', 'DD.MM.YYYY') = day", "1"},
                 {"seconds_between(day, at)", "2555110"},
                 {"make_date(2024, n, 4)", "2024-07-04"}});
}

TEST(Expressions, NameWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"1 +", "a value is missing at the end"},
      {"(n", "\")\" is missing"},
      {"'abc", "the quote is never closed"},
      {"uper(t)", "did you mean \"upper\""},
      {"t + 1", "needs a number, not TEXT"},
      {"t = n", "cannot mix TEXT and a 64-bit integer"},
      {"upper(n)", "needs TEXT as argument 1"},
      {"left(t)", "takes 2 arguments, not 1"},
      {"day = 'soon'", "is not a date"},
      {"9223372036854775807 + n", "out of range"},
      {"cast(fee as integer)", "would have to be rounded"},
      {"cast(at as date)", "would have to be rounded"},
      {"cast(n as blah)", "is not a type"},
      {"day + 9999999", "years 1 to 9999"},
      {"sqrt(-n)", "not a finite number"},
      {"regexp_like(t, '(')", "is not a regular expression"},
      {"${NOPE}", "no parameter is called NOPE"},
      {"repeat(t, 99999999999)", "limit of 64 MiB"},
      {"regexp_like(repeat('a', 60) || '!' || n, '^(a|aa)+$')", "gave up"},
      {std::string(5000, '(') + "1", "nested deeper than the limit"},
      {join(std::vector<std::string>(5000, "n"), "+"), "nested deeper"}};
  for (const auto& [expression, problem] : cases)
    EXPECT_THAT(value_of(expression), HasSubstr(problem)) << expression.substr(0, 80);
}

}  // namespace
}  // namespace etl::test
