#include <random>

#include "flow/support/flow_rig.hpp"

namespace etl::test {
namespace {

const Json& round_trip_fields() {
  static const Json fields = {"id integer", "s",      "fee decimal(18,4)", "big decimal(30,5)", "f float", "ok boolean",
                              "day date",   "t time", "at timestamp"};
  return fields;
}

Json random_typed_rows() {
  std::mt19937_64 random(21);
  const std::array<std::string_view, 9> pieces{"=A1", "'", "\"", "<&>", "\n", "\r", " ", "é", "😀"};
  // Of any number of digits.
  const auto number = [&] { return static_cast<std::int64_t>(random()) >> random() % 64; };
  Json rows = Json::array();
  for (int id = 0; id < 500; ++id) {
    std::string text = "x";
    for (auto count = random() % 5; count > 0; --count) text.insert(0, pieces[random() % pieces.size()]);
    const std::string day = fmt::format("{}-{:02}-{:02}", 1800 + random() % 400, 1 + random() % 12, 1 + random() % 28);
    const std::string time = fmt::format("{:02}:{:02}:{:02}.{}", random() % 24, random() % 60, random() % 60,
                                         random() % (id % 2 == 0 ? 1000 : 1'000'000));
    Json row = {std::to_string(number()),
                text,
                fmt::format("{}.{}", number() / 100'000, random() % 10'000),
                fmt::format("{}.5", number()),
                fmt::format("{}", static_cast<double>(number()) / 7e9),
                random() % 2 == 0,
                day,
                time,
                day + " " + time};
    row[1 + random() % 8] = nullptr;
    rows.push_back(row);
  }
  return rows;
}

class RoundTrip : public testing::TestWithParam<std::pair<std::string, std::string>> {};

TEST_P(RoundTrip, EveryValueComesBackUnchanged) {
  const auto& [format, file] = GetParam();
  FlowRig rig;
  const Json rows{{"rows", random_typed_rows()}, {"fields", round_trip_fields()}};
  const std::vector<std::string> written = rig.rows({rows, {{"write_" + format, file}}});
  ASSERT_EQ(written.size(), 500U) << written[0];
  EXPECT_EQ(fs::status(rig.folder.path() / file).permissions() & fs::perms::others_all, fs::perms::none);
  Json read{{"read_" + format, file}};
  if (format != "rows") read["fields"] = round_trip_fields();
  const std::vector<std::string> back = rig.rows(Json::array({read}));
  ASSERT_EQ(back.size(), written.size()) << back[0];
  for (std::size_t i = 0; i < back.size(); ++i) ASSERT_EQ(back[i], written[i]);
}

INSTANTIATE_TEST_SUITE_P(Files, RoundTrip,
                         testing::Values(std::pair("json", "a.json"), std::pair("json", "a.jsonl.gz"),
                                         std::pair("xml", "a.xml.zst"), std::pair("excel", "a.xlsx"),
                                         std::pair("excel", "a.xls"), std::pair("dbase", "a.dbf"),
                                         std::pair("rows", "a.rows")));

TEST(JsonLines, AllCoresKeepTheOrderAndNameThePlace) {
  FlowRig rig;
  std::string text;
  for (int i = 1; i <= 100'000; ++i) text += fmt::format("{{\"n\": {}, \"in\": [\n{{}}]}}\r\n", i);
  const Json steps = Json::parse(R"([{"read_json": "a", "fields": ["n integer"]}])");
  rig.folder.write("a", text);
  const std::vector<std::string> rows = rig.rows(steps);
  ASSERT_EQ(rows.size(), 100'000U);
  for (int i = 0; i < 100'000; ++i) ASSERT_EQ(rows[i], std::to_string(i + 1));
  rig.folder.write("a", text + R"({"n": "x"})");
  EXPECT_THAT(rig.rows(steps)[0], testing::HasSubstr("100001"));
  rig.folder.write("a", text + "{]\n" + text);
  EXPECT_THAT(rig.rows(steps)[0], testing::HasSubstr("a line 200001 is not valid JSON"));
}

}  // namespace
}  // namespace etl::test
