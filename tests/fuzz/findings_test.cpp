// What the fuzzers, and reading the parsers for them, have found.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "api/encodings.hpp"
#include "base/json.hpp"
#include "base/object_reader.hpp"
#include "expression/expression.hpp"
#include "flow_files/compound_file.hpp"
#include "flow_files/dbase_table.hpp"
#include "flow_files/little_endian.hpp"
#include "flow_files/workbook.hpp"
#include "formats/record_reader.hpp"
#include "formats/record_speller.hpp"
#include "fuzz/memory_file.hpp"
#include "kettle_files/text_dialect.hpp"
#include "masks/date_mask.hpp"

namespace etl::fuzz {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

// Good rows by their first field, and rejects by their line.
std::vector<std::string> records_in(std::string_view bytes, const data::FileFormat& format) {
  const MemoryFile file(bytes);
  data::RecordReader reader(file.path(), format);
  std::vector<std::string> records;
  data::TextRows rows;
  for (std::vector<data::Reject> rejects; reader.next(2, rows, rejects); rejects.clear()) {
    for (const data::Reject& reject : rejects) records.push_back(fmt::format("reject {}", reject.line));
    for (std::size_t row = 0; row < rows.size(); ++row) records.emplace_back(rows.at(row, 0));
  }
  return records;
}

TEST(EncodingFindings, AFieldKeepsALastLetterThatMightHaveGotAnAccent) {
  data::Encoding hebrew("cp1255");
  std::string text;
  ASSERT_TRUE(hebrew.decode("\xF9\xEC\xE5\xED\xE1", text));
  EXPECT_EQ(text, "שלוםב");
  ASSERT_TRUE(hebrew.decode("12", text));
  EXPECT_EQ(text, "12");
  EXPECT_EQ(convert_text("abc", "cp1258", "utf-8").text, "abc");
}

TEST(EncodingFindings, ARejectLeavesNothingInTheNextRow) {
  EXPECT_THAT(records_in("lone\nb|2\n", {.encoding = "cp1258", .block_bytes = 1}), ElementsAre("reject 1", "b"));
}

TEST(EncodingFindings, ALineThatLacksTheEndOfItsShiftIsRejectedAlone) {
  const std::string_view bytes = "\xF1\x4F\x0E\x59\xBA\x25\xF2\x4F\xC1\x25\xF3\x4F\xC2\x25";
  for (const std::size_t block : {1, 1000}) {
    EXPECT_THAT(records_in(bytes, {.encoding = "ibm935", .block_bytes = block}), ElementsAre("reject 1", "2", "3"));
  }
}

TEST(EncodingFindings, EachEncodedPieceIsWholeAndOnlyTheFirstHasAMark) {
  data::Encoding ebcdic("ibm935");
  EXPECT_EQ(ebcdic.encode("一"), "\x0E\x59\xBA\x0F");
  EXPECT_EQ(ebcdic.encode("一"), "\x0E\x59\xBA\x0F");
  data::Encoding wide("utf-16");
  EXPECT_EQ(wide.encode(""), "");
  EXPECT_EQ(wide.encode("北"), "\xFF\xFE\x17\x53");
  EXPECT_EQ(wide.encode("北"), "\x17\x53");
}

TEST(TextFileFindings, AValueThatWouldShiftFixedFieldsIsNotWritten) {
  const data::FileFormat format{.widths = {5}};
  data::RecordSpeller speller(format, {{"a"}});
  const std::string_view value = "\uFEFFx";
  EXPECT_THAT([&] { speller.add_record(&value, 1); }, ThrowsMessage<Error>(HasSubstr("byte order mark")));
}

TEST(TextFileFindings, ANullTextThatTheEncodingReadsAsAnotherIsRefused) {
  const auto format_with = [](const char* encoding, const char* null_text) {
    const Json options{{"null", null_text}};
    return data::read_file_format(ObjectReader(options, "load", {"null"}), encoding);
  };
  EXPECT_THAT([&] { format_with("shift_jis", "\\N"); }, ThrowsMessage<Error>(HasSubstr(R"(be read as "¥N")")));
  EXPECT_THAT(records_in("\\N|1\n", format_with("shift_jis", "¥N")), ElementsAre(""));
  EXPECT_THAT(records_in("\\N|1\n", format_with("cp932", "\\N")), ElementsAre(""));
  EXPECT_EQ(format_with("utf-16", "\\N").null_text, "\\N");
}

TEST(MaskFindings, AZoneCannotMoveADateOutOfTheKnownYears) {
  const masks::DateMask mask("yyyy-MM-dd HH X", {.zone = "UTC"});
  std::int64_t micros = 0;
  EXPECT_FALSE(mask.parse("0001-01-01 00 +01", micros));
  EXPECT_FALSE(mask.parse("9999-12-31 23 -01", micros));
  ASSERT_TRUE(mask.parse("9999-12-31 22 -01", micros));
  EXPECT_EQ(micros, 253'402'297'200'000'000);
}

// The value of an expression without fields, or else what is wrong.
std::string value_of(std::string_view expression) try {
  const flow::BoundExpression bound = flow::Expression(expression).bind({}, {});
  flow::Faults faults;
  const flow::ColumnPtr column = bound.evaluate({1}, faults);
  if (!faults.empty()) return faults.rows().begin()->second.reason;
  std::string scratch;
  return column->is_null(0) ? "NULL" : std::string(flow::cell_text(column->cell(0), bound.type(), scratch));
} catch (const Error& error) {
  return error.what();
}

TEST(ExpressionFindings, EachGivesItsValueOrNamesItsFault) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"between(1)", "takes 3 arguments, not 1"},
      {"cast(1 as decimal(2000000000,1999999999))", "has more digits than the limit of 1000"},
      {"length(cast(cast(1 as decimal(1000,999)) as text))", "1001"},
      {R"(regexp_extract('北', '\C'))", "at byte 2"},
      {"sqrt(cast('1' || repeat('0', 400) as decimal))", "the result is not a finite number"},
      {"sqrt(cast('0.' || repeat('0', 400) || '1' as decimal)) + 7", "7"},
  };
  for (const auto& [expression, wanted] : cases)
    EXPECT_THAT(value_of(expression), testing::EndsWith(wanted)) << expression;
}

TEST(TableFileFindings, AnXlsFileWhoseLastFourBytesPointToThemselvesIsRefused) {
  std::string file = flow::make_compound_file("Workbook", "");
  std::string link;
  flow::append_as<std::uint32_t>(link, file.size() / 512 - 1);
  file.replace(68, 4, link).append(link);
  EXPECT_THAT([&] { flow::read_compound_stream(file, "Workbook"); }, ThrowsMessage<Error>(HasSubstr("damaged")));
}

TEST(TableFileFindings, ANumberOutsideTheCalendarIsNoDateWhateverItsStyle) {
  const auto is_date = [](double number, bool from_1904) {
    flow::SheetCell cell;
    flow::NumberStyles{.from_1904 = from_1904, .style_formats = {14}}.set_number(cell, number, 0);
    return cell.kind == flow::SheetCell::Kind::Moment;
  };
  EXPECT_TRUE(is_date(2'958'465, false));
  EXPECT_FALSE(is_date(2'958'465, true));
  EXPECT_FALSE(is_date(-700'000, false));
}

std::string dbase_value(char type, std::int64_t bits) {
  std::string bytes;
  flow::append_as<std::uint16_t>(bytes, 0x30, 0, 1, 0, 65, 9);
  bytes.append(20, '\0').append("a").append(10, '\0').append(1, type).append(4, '\0').append("\x08").append(15, '\0');
  flow::append_as<std::int64_t>(bytes += "\r ", bits);
  const MemoryFile file(bytes);
  flow::DbaseTable table(file.path(), "");
  return table.next() ? std::string(table.value(table.columns()[0])) : "";
}

TEST(TableFileFindings, TheEndsOfFoxProsRangesAreRead) {
  constexpr std::int64_t kLastJulianDay = 5'373'484;
  EXPECT_EQ(dbase_value('T', kLastJulianDay), "9999-12-31 00:00:00");
  EXPECT_THROW(dbase_value('T', kLastJulianDay + 1), flow::RowError);
  EXPECT_EQ(dbase_value('Y', INT64_MIN), "-922337203685477.5808");
}

TEST(KettleTextFindings, ABlockEndsOnlyWhereTheCutterEndsARecord) {
  const kettle::TextDialect dialect{.width = 2, .separator = "||", .enclosure = "'", .breaks_in_enclosures = true};
  EXPECT_EQ(dialect.whole_records("a\n\uFEFF'b\n"), 2U) << "a joined file's mark hides no enclosure";
  EXPECT_EQ(dialect.whole_records("a|||'b\n"), 7U) << "this field starts with |";
  EXPECT_EQ(dialect.whole_records("a||'b''\n'\nc||'d\n"), 10U);
}

TEST(KettleTextFindings, TwoCrsBeforeALineFeedEndEveryKindOfField) {
  std::string text = "'a'\r\r\n\r\r\nb\r\r\n";
  const kettle::CutText cut = kettle::cut_text(text, {.width = 1, .separator = ",", .enclosure = "'", .escape = "\\"});
  EXPECT_THAT(cut.rows.fields, ElementsAre("a", "b"));
}

}  // namespace
}  // namespace etl::fuzz
