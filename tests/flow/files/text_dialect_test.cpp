#include "kettle_files/text_dialect.hpp"

#include <random>

#include "flow/files/reading.hpp"

namespace etl::kettle {
namespace {

// Wherever a block ends, the records before `whole_records` and those after it are the ones that were written.
TEST(KettleText, RandomRecordsSurviveAnyCutIntoBlocks) {
  std::mt19937 random(9);
  for (int trial = 0; trial < 2000; ++trial) {
    const TextDialect dialect{
        .width = 3, .separator = trial % 2 == 0 ? ";" : "|@|", .enclosure = "\"", .breaks_in_enclosures = true};
    const std::array<std::string, 6> pieces{"a", " ", "\"", "\n", "\r\n", dialect.separator};
    flow::Lines written;
    std::string text;
    for (int field = 0; field < 12; ++field) {
      const bool enclosed = random() % 2 == 0;
      std::string value = enclosed ? "" : "b";
      for (auto count = random() % 4; count > 0; --count) value += pieces[random() % (enclosed ? 6 : 3)];
      text += enclosed ? "\"" : "";
      for (const char c : value) text.append(enclosed && c == '"' ? 2 : 1, c);
      text.append(enclosed ? "\"" : "").append(field % 3 < 2 ? dialect.separator : pieces[3 + random() % 2]);
      written.push_back(value);
    }
    ASSERT_EQ(dialect.whole_records(text), text.size()) << text;
    const std::size_t whole = dialect.whole_records(text.substr(0, random() % text.size()));
    flow::Lines read;
    for (std::string block : {text.substr(0, whole), text.substr(whole)}) {
      const CutText cut = cut_text(block, dialect);
      read.insert(read.end(), cut.rows.fields.begin(), cut.rows.fields.end());
    }
    ASSERT_EQ(read, written) << text;
  }
}

}  // namespace
}  // namespace etl::kettle
