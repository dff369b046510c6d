#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "base/error.hpp"
#include "base/object_reader.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "formats/encoding.hpp"
#include "formats/file_source.hpp"
#include "formats/limits.hpp"
#include "host/builtin.hpp"
#include "support/saved_forms.hpp"
#include "support/temp_folder.hpp"

namespace etl::data {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Lines = std::vector<std::string>;

// Each row as <a><b> with ~ for NULL, then each reject, or else the error.
Lines read_in_blocks(const fs::path& file, std::size_t width, const std::string& options, std::size_t block_bytes) {
  const Json given = Json::parse("{" + options + "}");
  FileFormat format = read_file_format(ObjectReader(given, "test", all_keys({format_keys(), reading_keys()})), "utf-8");
  format.block_bytes = block_bytes;
  Lines lines;
  Lines rejected;
  try {
    FileSource source({{file}}, format);
    source.names();
    source.start(width);
    TextRows rows;
    for (std::vector<Reject> rejects; source.next(rows, rejects); rejects.clear()) {
      for (std::size_t i = 0; i < rows.fields.size(); ++i) {
        if (i % width == 0) lines.emplace_back();
        lines.back() += is_null(rows.fields[i]) ? "~" : fmt::format("<{}>", rows.fields[i]);
      }
      for (const Reject& reject : rejects)
        rejected.push_back(fmt::format("{} at {}: {}", reject.code, reject.line, reject.record));
    }
  } catch (const Error& error) {
    return {error.what()};
  }
  lines.insert(lines.end(), rejected.begin(), rejected.end());
  return lines;
}

// Also checks that where the blocks end makes no difference.
Lines read(const std::string& content, std::size_t width, const std::string& options = "") {
  const test::TempFolder folder;
  const fs::path file = folder.write("f", content);
  Lines lines = read_in_blocks(file, width, options, FileFormat().block_bytes);
  for (const std::size_t block_bytes : {1, 2, 7, 64}) {
    if (content.size() > 20'000) break;
    EXPECT_EQ(read_in_blocks(file, width, options, block_bytes), lines) << "in blocks of " << block_bytes;
  }
  return lines;
}

constexpr const char* kGbk = R"("encoding": "gbk")";
constexpr const char* kCsv = R"("format": "csv")";

TEST(Reading, ATrailByteIsNeitherADelimiterNorAnEscape) {
  EXPECT_THAT(read("1|\xAB\x7C|9\n2|\xD5\x5C|9\n", 3, kGbk), ElementsAre("<1><珅><9>", "<2><誠><9>"));
}

TEST(Reading, TheDeclaredEncodingDecidesAndNothingIsReplaced) {
  const std::string file = "\x95\x34\xB2\x35\n\x80\nok\n\xAB\nend";
  EXPECT_THAT(read(file, 1, R"("encoding": "gb18030")"),
              ElementsAre("<𠮷>", "<ok>", "<end>", "encoding at 2: \x80", "encoding at 4: \xAB"));
  EXPECT_THAT(read(file, 1, kGbk),
              ElementsAre("<€>", "<ok>", "<end>", "encoding at 1: \x95\x34\xB2\x35", "encoding at 4: \xAB"));
  EXPECT_THAT(read("\xED\xA0\x80\n\xC0\xAF\na\0b\n珅\n"s, 1),
              ElementsAre("<珅>", "encoding at 1: \xED\xA0\x80", "encoding at 2: \xC0\xAF", "encoding at 3: a\0b"s));
}

TEST(Reading, AByteOrderMarkIsTheFilesOwnDeclaration) {
  const std::string mark(kUtf8Mark);
  EXPECT_THAT(read(mark + "1|珅\n", 2), ElementsAre("<1><珅>"));
  EXPECT_THAT(read(mark + "1|珅\n", 2, kGbk), ElementsAre("<1><珅>"));
  EXPECT_THAT(read(mark + "1|\xAB\x7C\n", 2, kGbk), ElementsAre(HasSubstr("encoding at 1")));
  EXPECT_THAT(read("\x84\x31\x95\x33"
                   "1|a\n",
                   2, R"("encoding": "gb18030")"),
              ElementsAre("<1><a>"));
  // The bytes of a line feed occur across these two characters.
  for (const char* encoding : {"UTF-16LE", "UTF-16BE"}) {
    EXPECT_THAT(read(Encoding(encoding).encode(mark + "ਊ一ਊ|b\r\nc|d").value(), 2), ElementsAre("<ਊ一ਊ><b>", "<c><d>"));
  }
}

TEST(Reading, OneTrailingDelimiterIsAllowed) {
  EXPECT_THAT(read("1|a|b|\n2|a||\n3|a|b|x\n4|a|b||\n5|a\n", 3),
              ElementsAre("<1><a><b>", "<2><a>~", "fields at 3: 3|a|b|x", "fields at 4: 4|a|b||", "fields at 5: 5|a"));
}

TEST(Reading, ADelimiterMayHaveSeveralCharacters) {
  EXPECT_THAT(read("1|@|a|b|@|c\n|@|@|@|@|\n", 3, R"("delimiter": "|@|")"), ElementsAre("<1><a|b><c>", "~<@><@|>"));
  EXPECT_THAT(read("1，，，2\n", 2, R"("delimiter": "，，")"), ElementsAre("<1><，2>"));
}

TEST(Reading, AQuoteMeansNothingByDefault) {
  EXPECT_THAT(read("1|\"big|x\n2|small\"|y\\\n", 3), ElementsAre("<1><\"big><x>", "<2><small\"><y\\>"));
}

TEST(Reading, LineEndsBlankLinesAndPaddingChangeNothing) {
  EXPECT_THAT(read("1|Y\r\n\r\n2|Y\n   \n\n3 | Y  \r\r\n4|   \n5|Y\n\x1A", 2),
              ElementsAre("<1><Y>", "<2><Y>", "<3>< Y>", "<4>~", "<5><Y>"));
}

TEST(Reading, EveryWayOfSavingGivesTheSameRows) {
  for (const auto& [form, bytes] : test::saved_forms("上|ഊ\nb|c\n"))
    EXPECT_THAT(read(bytes, 2), ElementsAre("<上><ഊ>", "<b><c>")) << form;
  for (const auto& [form, bytes] : test::saved_forms("sep=;\nid;v\n1;\"a,b\"\n"))
    EXPECT_THAT(read(bytes, 2, R"("format": "csv", "header": true)"), ElementsAre("<1><a,b>")) << form;
  for (const auto& [form, bytes] : test::saved_forms("1ab\n2c\n")) {
    if (form.starts_with("UTF-16") || form == "UTF-32") continue;
    EXPECT_THAT(read(bytes, 2, R"("format": "fixed", "widths": [1, 2])"), ElementsAre("<1><ab>", "<2><c>")) << form;
  }
  EXPECT_THAT(read("a|1\n\rb|2\n\r", 2), ElementsAre("<a><1>", "<b><2>"));
  EXPECT_THAT(read("sep=;\n1|a\n", 2, R"("skip_rows": 1)"), ElementsAre("<1><a>"));
}

TEST(Reading, ReturnsEndTheLinesOfAFileLargerThanARecordMayBe) {
  std::string file;
  for (int row = 0; row < 5000; ++row) file += std::string(1000, 'x') + "\r";
  EXPECT_THAT(read(file, 1), testing::AllOf(testing::SizeIs(5000), testing::Each(testing::SizeIs(1002))));
}

TEST(Reading, AReturnAmongLineFeedsIsAValueOnlyWhereItCannotEndALine) {
  EXPECT_THAT(read("1|a\rb\n2|c\r3|\n", 2), ElementsAre("<1><a\rb>", "fields at 2: 2|c\r3|"));
  EXPECT_THAT(read("a\rb\n\"c\rd\"\n", 1, kCsv), ElementsAre("<c\rd>", "fields at 1: a\rb"));
  EXPECT_THAT(read("x|a\rb|m|\n", 3), ElementsAre("<x><a\rb><m>"));
  EXPECT_THAT(read("1a\rb\n", 2, R"("format": "fixed", "widths": [1, 3])"), ElementsAre("<1><a\rb>"));
  for (const char* options : {R"("header": true)", R"("skip_rows": 1)"})
    EXPECT_THAT(read("id\r1\r2\r\n", 1, options), ElementsAre(HasSubstr("f line 1: a CR stands alone")));
}

TEST(Reading, AHeaderThatComesAgainIsNoRow) {
  EXPECT_THAT(read("id|v\n1|a\nID|V\nid|b\n", 2, R"("header": true)"),
              ElementsAre("<1><a>", "<id><b>", "header at 3: ID|V"));
  EXPECT_THAT(read("a|b\n a| b\n", 2, R"("header": true)"), ElementsAre("header at 2:  a| b"));
  EXPECT_THAT(read("id\nid\n", 1, R"("header": true)"), ElementsAre("<id>"));
}

TEST(Reading, AFileOfAnotherKindIsNamedAsThat) {
  EXPECT_THAT(read("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", 1), ElementsAre(HasSubstr("f is a workbook")));
  EXPECT_THAT(read("\3757zXZ\0"s, 1), ElementsAre(HasSubstr("f is packed with xz")));
}

TEST(Reading, QuotesKeepWhatIsInThem) {
  EXPECT_THAT(read("\"a,\"\"b\"\"\",\"x\r\ny \"\r\n\"\",\n\"c\"d,e\n \"f\" ,g\"h\n", 2, kCsv),
              ElementsAre("<a,\"b\"><x\r\ny >", "<>~", "<f><g\"h>", "quote at 4: \"c\"d,e"));
  EXPECT_THAT(read("1,a\n2,\"b\n3,c\n", 2, kCsv), ElementsAre("f line 2: a quote is never closed"));
  EXPECT_THAT(read("\\N\n\"\\N\"\n", 1, R"("format": "csv", "null": "\\N", "empty_rows": "load")"),
              ElementsAre("~", "<\\N>"));
}

TEST(Reading, ASpreadsheetsQuotesAreNotTakenForPartOfTheValue) {
  const std::string saved = "1\t\"a, b\"\n2\t5\" disk\n";
  EXPECT_THAT(read(saved, 2, R"("delimiter": "tab")"), ElementsAre("<2><5\" disk>", "quote at 1: 1\t\"a, b\""));
  EXPECT_THAT(read(saved, 2, R"("delimiter": "tab", "format": "csv")"), ElementsAre("<1><a, b>", "<2><5\" disk>"));
  EXPECT_THAT(read(saved, 2, R"("delimiter": "tab", "quote": "")"), ElementsAre("<1><\"a, b\">", "<2><5\" disk>"));
  EXPECT_THAT(read("sep=;\n1;\"a\"\n;\n", 2), ElementsAre("quote at 2: 1;\"a\"", "empty at 3: ;"));
  EXPECT_THAT(read("1|\"a\"\n", 2), ElementsAre("<1><\"a\">"));
}

TEST(Reading, ASpreadsheetsEmptyRowIsNotGuessedAt) {
  EXPECT_THAT(read("1,a\n,\n", 2, kCsv), ElementsAre("<1><a>", "empty at 2: ,"));
  EXPECT_THAT(read("1,a\n,\n", 2, R"("format": "csv", "empty_rows": "skip")"), ElementsAre("<1><a>"));
  EXPECT_THAT(read("\ta\n\t\n", 2, R"("delimiter": "tab")"), ElementsAre("~<a>", "empty at 2: \t"));
  EXPECT_THAT(read("1;a\n;\n", 2, R"("delimiter": ";")"), ElementsAre("<1><a>", "empty at 2: ;"));
  EXPECT_THAT(read("1;a\n;\n", 2, R"("delimiter": ";", "empty_rows": "load")"), ElementsAre("<1><a>", "~~"));
  EXPECT_THAT(read("1|a\n|\n", 2), ElementsAre("<1><a>", "~~"));
}

TEST(Reading, TitleRowsAndTheHeaderCountAsLines) {
  EXPECT_THAT(read("A \"title\n\n\n\"i\nd\",v\n1,a\n2\n", 2, R"("format": "csv", "skip_rows": 2, "header": true)"),
              ElementsAre("<1><a>", "fields at 7: 2"));
}

TEST(Reading, FixedWidthsAreBytesOfTheFilesEncoding) {
  EXPECT_THAT(read(" 1\xAB\x7C"
                   "a|x\r\n\n 2    \n 3abc\xAB\x7C\n 4abcdey\n",
                   3, R"("format": "fixed", "widths": [2, 4, 1], "encoding": "gbk")"),
              ElementsAre("< 1><珅a|><x>", "< 2>~~", "encoding at 4:  3abc\xAB\x7C", "fields at 5:  4abcdey"));
}

TEST(Reading, PackedFilesAreUnpackedAndMustBeWhole) {
  for (const char* tool : {"gzip", "zstd"}) {
    const auto packed = [&](const char* text) { return run_program({.argv = {tool, "-c"}}, text).out; };
    const std::string both = packed("1|a\n2|") + packed("b\n");
    EXPECT_THAT(read(both, 2), ElementsAre("<1><a>", "<2><b>"));
    EXPECT_THAT(read(both.substr(0, both.size() - 3), 2), ElementsAre(HasSubstr("cut short")));
    EXPECT_THAT(read(both + "junk at the end", 2), ElementsAre(HasSubstr("cannot unpack")));
  }
}

TEST(Reading, ARecordPastTheLimitIsRefused) {
  EXPECT_EQ(read(std::string(kLongestRecord, 'x') + "\n", 1).at(0).size(), kLongestRecord + 2);
  EXPECT_THAT(read("a\n" + std::string(2 * kLongestRecord, 'x'), 1),
              ElementsAre(HasSubstr("line 2: the record is longer than")));
  EXPECT_THAT(read("\"" + std::string(2 * kLongestRecord, '\n'), 1, kCsv),
              ElementsAre(HasSubstr("is a quote left open")));
}

TEST(Reading, ABlockOfNothingButRejectsLosesNone) {
  std::string file;
  for (int i = 0; i < 70'000; ++i) file += "x\n";
  const Lines lines = read(file + "1|a\n", 2);
  EXPECT_EQ(lines.size(), 70'001U);
  EXPECT_EQ(lines.back(), "fields at 70000: x");
}

TEST(Reading, RandomRecordsComeBackAtAnyBlockSize) {
  std::mt19937 random(1);
  const Lines pieces{"a", "珅", "誠", "\"", ",", "|", "\n", " ", "\r\n", "0123456789012345678901234567890123456789"};
  for (int round = 0; round < 40; ++round) {
    const bool quoted = round % 2 == 0;
    const std::size_t width = 2 + random() % 20;
    std::string file;
    Lines expected(random() % 12);
    for (std::string& row : expected) {
      for (std::size_t i = 0; i < width; ++i) {
        std::string value;
        for (auto count = random() % 4; count > 0; --count) value += pieces[random() % (quoted ? pieces.size() : 5)];
        row += value.empty() && !quoted ? "~" : "<" + value + ">";
        file += i == 0 ? "" : "|";
        if (quoted) file += '"';
        for (const char c : value) file.append(quoted && c == '"' ? 2 : 1, c);
        if (quoted) file += '"';
      }
      file += Lines{"\n", "\r\n", "|\n", "\n\n"}[random() % 4];
    }
    EXPECT_EQ(read(Encoding("gbk").encode(file).value(), width, kGbk + (quoted ? R"(, "quote": "\"")"s : "")),
              expected);
  }
}

TEST(Reading, EveryLineOfRandomBytesIsARowOrAReject) {
  std::mt19937 random(2);
  for (int round = 0; round < 60; ++round) {
    std::string file = "x";
    for (int i = 0; i < 200; ++i) file += "a|||\n\n \x81\xAB\xFF\x30\0"s[random() % 12];
    const auto lines =
        std::ranges::count_if(split(file, '\n'), [](std::string_view line) { return !trim(line).empty(); });
    const char* options = std::array{kGbk, R"("encoding": "gb18030")", ""}[round % 3];
    EXPECT_EQ(std::ssize(read(file, 2, options)), lines);
  }
}

}  // namespace
}  // namespace etl::data
