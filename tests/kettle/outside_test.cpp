// What a transformation does besides passing rows on.

#include <random>

#include "kettle/ktr_rig.hpp"
#include "kettle/step.hpp"
#include "support/generated_table.hpp"

namespace etl::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using KettleRun = KtrRig;

TEST_F(KettleRun, LogsSoManyRows) {
  ASSERT_TRUE(run(Json::parse(R"({"rows": ["s|n:Number", "a|1", "b|2"], "steps": [
    {"type": "WriteToLog", "loglevel": "log_level_basic", "displayHeader": true, "limitRows": true, "limitRowsNumber": 1, "logmessage": "seen"},
    {"name": "quiet", "type": "WriteToLog", "loglevel": "log_level_debug", "logmessage": "hidden"}]})"))
                  .ok);
  EXPECT_THAT(log, AllOf(HasSubstr("seen"), HasSubstr("s = a"), HasSubstr("n = 1.0"), Not(HasSubstr("s = b")),
                         Not(HasSubstr("hidden"))));
}

TEST_F(KettleRun, HandsOnFilesAndCounts) {
  const kettle::Result result = run(Json::parse(R"({"rows": ["path", "/a/x", "/a/y", "/a/x"],
    "steps": [{"type": "FilesToResult", "filename_field": "path", "file_type": "LOG"}]})"));
  ASSERT_EQ(result.files.size(), 2);
  EXPECT_EQ(result.files[0].type, "LOG");
  const auto step = std::ranges::find(result.steps, "FilesToResult", &kettle::StepCounts::name);
  ASSERT_NE(step, result.steps.end());
  EXPECT_EQ(step->lines.read, 3);
}

TEST_F(KettleRun, SetsAVariableForWhatItExecutesLater) {
  folder.write("sub.ktr", ktr_text(Json::parse(R"({"steps": [
    {"type": "GetVariable", "fields/field": {"name": "v", "variable": "${DAY}", "type": "String"}}, {"type": "RowsToResult"}]})")));
  EXPECT_THAT(rows_at(Json::parse(R"({"rows": ["d:Date:yyyyMMdd", "20240601"], "steps": [
    {"type": "SetVariable", "use_formatting": true, "fields/field": {"field_name": "d", "variable_name": "DAY", "variable_type": "ROOT_JOB"}},
    {"type": "TransExecutor", "filename": "sub.ktr", "result_rows_target_step": "rows", "result_rows_field": {"name": "v", "type": "String"}},
    {"name": "rows", "type": "Dummy"}]})")),
              ElementsAre("v", "20240601"));
}

// Java compares the UTF-16 code units of the lower case of the upper case.
TEST_F(KettleRun, SortsRandomTextAsJavaDoes) {
  const std::vector<std::pair<std::string, std::u16string>> letters{
      {"a", u"a"}, {"A", u"a"},   {"_", u"_"},   {"Z", u"z"},   {"é", u"é"},
      {"É", u"é"}, {"北", u"北"}, {"Ｚ", u"ｚ"}, {"ｙ", u"ｙ"}, {"😀", u"😀"}};
  std::mt19937 random(7);
  std::vector<std::pair<std::string, std::u16string>> words(300);
  std::vector<std::string> table{"s"};
  for (auto& [text, key] : words) {
    for (std::size_t size = 1 + random() % 3; size > 0; --size) {
      const auto& letter = letters[random() % letters.size()];
      text += letter.first;
      key += letter.second;
    }
    table.push_back(text);
  }
  const Json steps = Json::parse(
      R"([{"type": "SortRows", "fields/field": {"name": "s", "ascending": true, "case_sensitive": false}}])");
  chunk_rows = 3;
  const std::vector<std::string> sorted = rows_at({{"rows", table}, {"steps", steps}});
  std::ranges::stable_sort(words, {}, [](const auto& word) { return word.second; });
  for (std::size_t i = 0; i < words.size(); ++i) table[i + 1] = words[i].first;
  EXPECT_EQ(sorted, table);
}

TEST(KettleManual, HasTheTableOfSteps) { expect_table_in_docs("kettle.md", kettle::step_table()); }

}  // namespace
}  // namespace etl::test
