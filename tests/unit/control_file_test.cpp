#include "spool/control_file.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "intake/digest.hpp"
#include "support/saved_forms.hpp"
#include "support/temp_folder.hpp"

namespace etl::test {
namespace {

using testing::HasSubstr;

std::string read_name(const char* name, const char* today = "2025-01-02") {
  const auto parsed = ControlName::parse(name, Date::parse(today));
  return parsed ? parsed->source + " " + parsed->digits : "not a control file";
}

std::string read_lines(std::string_view text) {
  const ControlFile control = ControlFile::parse(text);
  std::string lines = control.defect;
  for (const ControlLine& line : control.lines) lines += fmt::format("[{} {} {}]", line.name, line.bytes, line.records);
  return lines;
}

TEST(ControlName, HasThreeFormsInAnyCase) {
  for (const char* name : {"dir.CDR220241230", "DIR.cdr2.20241230", "dir.CDR2.20241230.txt", "dcdr21230"}) {
    EXPECT_EQ(read_name(name), "CDR2 20241230") << name;
  }
  for (const char* name : {"dir.CDR20241230.tmp", "dir.CDR20241230.filepart", "dir.CDR20241230.reason", "dir.20241230",
                           "D1230", "cdr.dat", "dir.CDR20241230.txt~", "dir.CDR20241230.save", "dir.CDR20241230.md5"}) {
    EXPECT_EQ(read_name(name), "not a control file") << name;
  }
}

TEST(ControlName, TheShortFormTakesTheNearestYear) {
  EXPECT_EQ(read_name("DCDR0101", "2024-12-31"), "CDR 20250101");
  EXPECT_EQ(read_name("DCDR0229", "2025-03-01"), "CDR 20240229");
  EXPECT_EQ(read_name("DCDR1340"), "CDR 20251340");
}

TEST(ControlFile, IsTheSameHoweverItWasSaved) {
  for (const auto& [form, bytes] : saved_forms("a.dat\t010 2\n\n  b.dat  \n"))
    EXPECT_EQ(read_lines(bytes), "[a.dat 10 2][b.dat -1 -1]") << form;
  EXPECT_EQ(read_lines("a.dat 10 2\rb.dat\n"), "[a.dat 10 2][b.dat -1 -1]");
  EXPECT_EQ(read_lines(""), "");
}

TEST(ControlFile, ADefectNamesItsLine) {
  EXPECT_THAT(read_lines("a 1\n../b 2"), HasSubstr(R"(line 2 of the control file: "../b" names a folder)"));
  EXPECT_THAT(read_lines("my file.dat 1"), HasSubstr("a name has no spaces"));
  EXPECT_THAT(read_lines("a 1,024"), HasSubstr("a count only digits"));
  EXPECT_THAT(read_lines("a 99999999999999999999"), HasSubstr("line 1"));
  EXPECT_THAT(read_lines("a 1\na 1"), HasSubstr("a is listed twice"));
  EXPECT_THAT(read_lines(in_encoding("a", "UTF-16LE")), HasSubstr("UTF-16 without a byte order mark"));
  EXPECT_THAT(read_lines(as_utf16("a\nb") + "c"), HasSubstr("line 2 of the control file is not UTF-16LE"));
}

TEST(Digest, CountsTheSameLinesHoweverTheyWereSaved) {
  const TempFolder folder;
  for (const auto& [form, bytes] : saved_forms("1|上\n2|上\n3|c\n")) {
    for (const std::int64_t stated : {2, 3, 5})
      EXPECT_EQ(digest_file(folder.write("f", bytes), stated, false).lines, 3) << form << ", stated " << stated;
  }
  EXPECT_EQ(digest_file(folder.write("f", "ab\rcd\ref"), 1, false).lines, 1);
}

TEST(Digest, CountsLinesAcrossBlocksAndLeavesOutBlankOnesOnlyIfNeedBe) {
  const TempFolder folder;
  std::mt19937 random(4);
  for (int round = 0; round < 20; ++round) {
    std::string text;
    std::int64_t rows = 0;
    std::int64_t blank = 0;
    for (const std::size_t size = random() % 400'000; text.size() < size;) {
      const bool is_blank = random() % 50 == 0;
      text += is_blank ? " \r\n" : std::string(1 + random() % 9, 'x') + "\n";
      ++(is_blank ? blank : rows);
    }
    const fs::path file = folder.write("f", text + "last");
    EXPECT_EQ(digest_file(file, rows + blank + 1, false).lines, rows + blank + 1);
    EXPECT_EQ(digest_file(file, rows + 1, false).lines, rows + 1);
    const std::string hash = digest_file(file, -1, false).hash;
    EXPECT_NE(digest_file(folder.write("f", text + "lost"), -1, false).hash, hash);
  }
}

}  // namespace
}  // namespace etl::test
