// Runs the transformations in tests/kettle/cases, each with chunks of two rows, with normal ones, and with little
// memory.

#include <gtest/gtest.h>

#include "kettle/ktr_rig.hpp"
#include "source_dir.hpp"

namespace etl::test {
namespace {

struct KtrCase {
  std::string name;
  Json data;
};

void PrintTo(const KtrCase& given, std::ostream* out) { *out << given.name; }

std::vector<KtrCase> all_ktr_cases() {
  std::map<std::string, Json> files;
  for (const auto& file : fs::directory_iterator(fs::path(ETL_SOURCE_DIR) / "tests/kettle/cases"))
    files[file.path().stem()] = parse_user_json(read_file(file.path()), file.path());
  std::vector<KtrCase> cases;
  for (const auto& [stem, list] : files) {
    for (const Json& each : list) {
      std::string name = stem + "_" + each.at("name").get<std::string>();
      std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
      cases.push_back({name, each});
    }
  }
  return cases;
}

class KtrCases : public KtrRig, public testing::WithParamInterface<KtrCase> {
 protected:
  void expect_outcome(const Json& given) {
    if (given.contains("error")) {
      EXPECT_THAT(run(given).message, testing::HasSubstr(given["error"]));
    }
    if (!given.contains("expect")) return;
    const Json expected = given["expect"].is_object() ? given["expect"] : Json{{"", given["expect"]}};
    for (const auto& [step, lines] : expected.items())
      EXPECT_EQ(rows_at(given, step), lines.get<std::vector<std::string>>()) << "at the step " << step;
  }
};

TEST_P(KtrCases, GiveWhatIsExpected) {
  const Json& given = GetParam().data;
  ASSERT_TRUE(given.contains("expect") || given.contains("error") || given.contains("unsupported"));
  const Json files = given.value("files", Json::object());
  for (const auto& [name, content] : files.items())
    folder.write(name, content.is_string() ? content.get<std::string>() : ktr_text(content));
  ASSERT_EQ(obstacles(given), given.value("unsupported", std::vector<std::string>()));
  if (given.contains("unsupported")) return;
  for (const auto& [rows, bytes] : {std::pair(2, 1 << 28), {2048, 1 << 28}, {2, 1}}) {
    SCOPED_TRACE(fmt::format("chunks of {} rows, {} bytes of memory", rows, bytes));
    chunk_rows = rows;
    memory = bytes;
    expect_outcome(given);
    if (HasFailure()) return;
  }
}

INSTANTIATE_TEST_SUITE_P(Kettle, KtrCases, testing::ValuesIn(all_ktr_cases()),
                         [](const auto& each) { return each.param.name; });

}  // namespace
}  // namespace etl::test
