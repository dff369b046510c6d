#include <gmock/gmock.h>

#include <random>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/parameters.hpp"
#include "base/text.hpp"
#include "base/time.hpp"
#include "runner/command_arguments.hpp"
#include "schedule/date_set.hpp"

namespace etl::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string random_bytes(std::mt19937& random, std::string_view alphabet) {
  std::string bytes(random() % 12, 0);
  for (char& byte : bytes) byte = alphabet[random() % alphabet.size()];
  return bytes;
}

TEST(Parameters, DoDateArithmetic) {
  const Parameters values(ParameterMap{{"TXDATE", "2024-03-31"}, {"CITY", "Xi'an"}});
  EXPECT_EQ(values.expand(
                "${TXDATE-1m} ${TXDATE+1d:YYYYMMDD} ${TXDATE-1y@month_start} ${TXDATE@week_start:DD/MM/YY} $${CITY}"),
            "2024-02-29 20240401 2023-03-01 25/03/24 ${CITY}");
  EXPECT_THAT([&] { values.expand("${TXDAET}"); }, ThrowsMessage<Error>(HasSubstr(R"(did you mean "TXDATE"?)")));
  EXPECT_THAT([&] { values.expand("${CITY-1d}"); }, ThrowsMessage<Error>(HasSubstr("not a date")));
  EXPECT_THAT([&] { values.expand("${TXDATE:yyyy}"); }, ThrowsMessage<Error>(HasSubstr("a date format")));
}

TEST(Durations, AreReadAndWritten) {
  EXPECT_EQ(parse_duration("1h 30m"), 90 * kMinute);
  EXPECT_EQ(parse_duration("250ms"), 250);
  for (const char* bad : {"", "5", "1.5h", "-1s", "1 hour"}) EXPECT_FALSE(parse_duration(bad)) << bad;
  EXPECT_EQ(format_duration(90 * kMinute + 2500), "1h30m2s");
}

TEST(EscapedBytes, AreValidJsonAndComeBackUnchanged) {
  std::mt19937 random(1);
  for (int i = 0; i < 2000; ++i) {
    const std::string bytes = random_bytes(random, "\\x41\xE4\xB8\xAD\xED\xA0\x80\xC0\xF4\x90\n");
    EXPECT_EQ(unescape_bytes(Json::parse(Json(escape_bytes(bytes)).dump()).get<std::string>()), bytes);
  }
}

TEST(DateSet, AgreesWithASet) {
  std::mt19937 random(2);
  DateSet set;
  std::set<Date> model;
  for (int i = 0; i < 5000; ++i) {
    const Date date{static_cast<std::int32_t>(19000 + random() % 40)};
    const bool adds = random() % 100 < (i / 500 % 2 == 0 ? 70U : 3U);
    adds ? set.insert(date) : set.erase(date);
    adds ? void(model.insert(date)) : void(model.erase(date));
    set = DateSet::from_bytes(set.bytes());
    ASSERT_EQ(set.dates(), std::vector(model.begin(), model.end()));
    ASSERT_EQ(set.last(), model.empty() ? std::nullopt : std::optional(*model.rbegin()));
  }
}

TEST(CommandStep, AValueIsNeverShellSyntaxHoweverItIsQuoted) {
  std::mt19937 random(3);
  for (int i = 0; i < 100; ++i) {
    const std::string value = random_bytes(random, "a '\"`$();\\*\n{}#");
    const Launch launch =
        prepare_command({"env", "sh", "-ec", R"(printf '<%s>' ${V} "x${V}" 'y${V}' ${FILES} "${OWN:-z}")"},
                        Parameters(ParameterMap{{"V", value}}), {value, "b"});
    EXPECT_EQ(run_program(launch).out, fmt::format("<{0}><x{0}><y{0}><{0}><b><z>", value));
  }
}

TEST(CommandStep, PassesValuesAsWholeArguments) {
  const Parameters values(ParameterMap{{"V", "a b; c"}});
  EXPECT_THAT(prepare_command({"report", "--title=${V}", "${FILES}"}, values, {"x", "y z"}).argv,
              ElementsAre("report", "--title=a b; c", "x", "y z"));
  EXPECT_THAT([&] { prepare_command({"ssh", "host", "echo ${V}"}, values, {}); },
              ThrowsMessage<Error>(HasSubstr("parsed by the shell behind ssh")));
}

}  // namespace
}  // namespace etl::test
