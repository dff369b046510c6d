// Runs each case of tests/flow/cases/*.json at every pace. A case has a "name" and a "flow", and any of:
//   "files"         the text of each file that it starts with
//   "expect"        by step or step.output: the names and the rows, as one text or a list of lines
//   "expect_files"  the text of each file afterwards; null for one that must not exist
//   "error"         a part of the message with which it fails

#include "base/object_reader.hpp"
#include "base/text.hpp"
#include "flow/support/flow_rig.hpp"
#include "source_dir.hpp"

namespace etl::test {
namespace {

fs::path cases_folder() { return fs::path(ETL_SOURCE_DIR) / "tests/flow/cases"; }

std::vector<std::string> case_files() {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(cases_folder())) {
    if (entry.path().extension() == ".json") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

std::string as_text(const Json& given) { return given.is_string() ? given.get<std::string>() : given.dump(); }

void run_case(const Json& given, const Pace& pace) {
  const ObjectReader reader(given, "case", {"name", "flow", "files", "expect", "expect_files", "error"});
  SCOPED_TRACE(reader.required_text("name") + ", " + pace.name);
  ASSERT_TRUE(reader.has("expect") || reader.has("expect_files") || reader.has("error"));
  FlowRig rig;
  for (const auto& [name, text] : reader.members("files")) {
    fs::create_directories((rig.folder.path() / name).parent_path());
    write_file(rig.folder.path() / name, as_text(*text));
  }
  std::vector<std::string> watched;
  for (const auto& entry : reader.members("expect")) watched.push_back(entry.first);
  FlowOutcome outcome = rig.run(given.at("flow"), watched, pace);

  if (reader.has("error")) {
    EXPECT_THAT(outcome.error, ::testing::HasSubstr(reader.required_text("error")));
  } else {
    ASSERT_EQ(outcome.error, "");
  }
  for (const auto& [name, rows] : reader.members("expect")) {
    const std::string expected = rows->is_string() ? as_text(*rows) : join(rows->get<std::vector<std::string>>(), "\n");
    EXPECT_EQ(join(outcome.rows[name], "\n"), expected) << name;
  }
  for (const auto& [name, text] : reader.members("expect_files")) {
    const fs::path path = rig.folder.path() / name;
    EXPECT_EQ(fs::exists(path) ? Json(read_file(path)) : Json(), *text) << name;
  }
}

class FlowCases : public ::testing::TestWithParam<std::string> {};

TEST_P(FlowCases, GiveTheirRowsAtEveryPace) {
  const fs::path path = cases_folder() / (GetParam() + ".json");
  const Json cases = parse_user_json(read_file(path), path);
  ASSERT_FALSE(cases.empty());
  for (const Json& given : cases) {
    for (const Pace& pace : every_pace()) run_case(given, pace);
  }
}

INSTANTIATE_TEST_SUITE_P(Files, FlowCases, ::testing::ValuesIn(case_files()),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace etl::test
