#include <random>

#include "expression/conversion.hpp"
#include "flow/files/reading.hpp"
#include "flow_files/dbase_table.hpp"
#include "flow_files/little_endian.hpp"
#include "flow_files/row_file.hpp"
#include "flow_files/sheet_reader.hpp"
#include "flow_files/sheet_writer.hpp"
#include "flow_files/zip_archive.hpp"
#include "source_dir.hpp"
#include "support/temp_folder.hpp"

namespace etl::flow {
namespace {

const fs::path kSaved = fs::path(ETL_SOURCE_DIR) / "tests/flow/files/saved";

Lines sheet_lines(const Document& document, const std::vector<std::string>& declared, SheetSelection selection = {}) {
  for (const std::string& declaration : declared) selection.fields.push_back(parse_field(declaration));
  return read_lines(*make_sheet_reader(selection), document, declared.size());
}

class SavedWorkbook : public testing::TestWithParam<const char*> {};

TEST_P(SavedWorkbook, GivesTheValuesThatTheSheetShows) {
  const Document file{.path = kSaved / GetParam()};
  EXPECT_EQ(
      sheet_lines(file, {"name", "id", "fee decimal(12,2)", "day date", "at", "time time", "paid"}, {.skip_rows = 1}),
      (Lines{"Zürich & 北京 😀|1|12.5|2024-01-31|2024-02-29 08:30:15|23:59:59|true", "ab|2|0.3|1999-12-31|~|~|false",
             "!cell C7 holds #DIV/0!", "two\nlines|123456789012|-1234567.89|2024-03-01|~|~|~"}));
  EXPECT_EQ(sheet_lines(file, {"text"}, {.sheet = "long"}),
            (Lines{times("x", 9000), times("y", 5000) + times("é€", 2000), "end"}));
  EXPECT_THAT([&] { sheet_lines(file, {"id"}); }, fails_with(R"(row 1: the header has no column "id")"));
  EXPECT_THAT([&] { sheet_lines(file, {"id"}, {.sheet = "Fee"}); }, fails_with(R"(it has "Fees, Long")"));
}

// Any other exception, or a crash, fails the test.
TEST_P(SavedWorkbook, DamageIsAnError) {
  const std::string whole = read_file(kSaved / GetParam());
  std::mt19937 random(7);
  int refused = 0;
  for (int trial = 0; trial < 300; ++trial) {
    std::string bytes = whole.substr(0, trial % 5 == 0 ? random() % whole.size() : whole.size());
    for (int i = 0; i < 8 && !bytes.empty(); ++i) bytes[random() % bytes.size()] = static_cast<char>(random());
    try {
      sheet_lines({.content = bytes}, {"a", "b", "c"}, {.sheet = "*", .header = false});
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 50);
}

INSTANTIATE_TEST_SUITE_P(LibreOffice, SavedWorkbook,
                         testing::Values("fees.xlsx", "fees.xls", "fees.ods", "fees_1904.xlsx", "fees_1904.xls"));

fs::path xlsx_of(const test::TempFolder& folder, const std::string& rows, const std::string& shared = "") {
  const auto link = [](std::string_view type, std::string_view target) {
    return fmt::format(R"(<Relationship Id="{0}" Type="http://x/{0}" Target="{1}"/>)", type, target);
  };
  write_zip(
      folder.path() / "a.xlsx",
      {{"_rels/.rels", "<R>" + link("officeDocument", "/xl/workbook.xml") + "</R>"},
       {"xl/workbook.xml", R"(<workbook><sheets><sheet name="S" r:id="worksheet"/></sheets></workbook>)"},
       {"xl/_rels/workbook.xml.rels",
        "<R>" + link("worksheet", "s.xml") + link("sharedStrings", "t.xml") + link("styles", "y.xml") + "</R>"},
       {"xl/y.xml", R"(<styleSheet><numFmts><numFmt numFmtId="164" formatCode="0.0 &quot;days&quot;;[Red]0"/></numFmts>
                <cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="31"/></cellXfs></styleSheet>)"},
       {"xl/t.xml", "<sst>" + shared + "</sst>"},
       {"xl/s.xml", "<x:worksheet><x:sheetData>" + rows + "</x:sheetData></x:worksheet>"}});
  return folder.path() / "a.xlsx";
}

TEST(Xlsx, ReadsCellsAsExcelAndOtherProgramsStoreThem) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"<c><v>0.10000000000000001</v></c>", "0.1"},
      {"<c><f>0.1+0.2</f><v>0.30000000000000004</v></c>", "0.3"},
      {"<c><v>1.0000000000000001E-5</v></c>", "0.00001"},
      {"<c><v>6.2220212345678899E+18</v></c>", "6222021234567890000"},
      {"<c><v>6222021234567890123</v></c>", "6222021234567890123"},
      {R"(<c t="s"><v>0</v></c>)", "東京\r_x0041_"},
      {R"(<x:c t="inlineStr"><x:is><x:r><x:t>a</x:t></x:r> <x:r><x:t> b</x:t></x:r></x:is></x:c>)", "a b"},
      {R"(<c s="1"><v>59</v></c>)", "1900-02-28"},
      {R"(<c s="1"><v>60</v></c>)", "!cell A1 holds 29 February 1900"},
      {R"(<c s="1"><v>45322.354166666664</v></c>)", "2024-01-31 08:30:00"},
      {R"(<c s="2"><v>45322</v></c>)", "45322"},
      {R"(<c s="3"><v>45322</v></c>)", "2024-01-31"},
      {R"(<c t="d"><v>2024-01-31T08:30:00Z</v></c>)", "2024-01-31 08:30:00"},
      {"<c><f>A2</f><v></v></c>", "!cell A1 holds a formula with no saved result"},
      {R"(<c r="B1"><v>1</v></c>)", "~"}};
  const test::TempFolder folder;
  for (const auto& [cell, expected] : cases) {
    const fs::path file = xlsx_of(folder, "<x:row>" + cell + "</x:row>",
                                  "<si><t>東京_x000D__x005F_x0041_</t><rPh><t>トウキョウ</t></rPh></si>");
    EXPECT_EQ(sheet_lines({.path = file}, {"a"}, {.header = false}), Lines{expected}) << cell;
  }
}

TEST(Xlsx, RefusesWhatIsNoWorkbookOrTooLarge) {
  const test::TempFolder folder;
  EXPECT_THAT([] { sheet_lines({.content = "<html><table>"}, {"a"}); }, fails_with(R"(it starts with "<html>)"));
  const ZipArchive archive({.path = xlsx_of(folder, std::string(3 << 20, ' '))});
  EXPECT_THAT([&] { archive.open("xl/s.xml", 1 << 20); }, fails_with("unpacks to more than the limit of 1 MiB"));
  const fs::path wide = xlsx_of(folder, R"(<row><c r="ZZZZZZ1"><v>1</v></c></row>)");
  EXPECT_THAT([&] { sheet_lines({.path = wide}, {"a"}); }, fails_with("limit of 16384 columns"));
  const fs::path tall = xlsx_of(folder, R"(<row r="2000000000"/>)");
  EXPECT_THAT([&] { sheet_lines({.path = tall}, {"a"}); }, fails_with("limit of 1048576 rows"));
}

// The xls file is large enough to need more than the 109 table sectors that its header lists.
TEST(SheetWriters, RandomCellsReadBackUnchanged) {
  const test::TempFolder folder;
  const std::array<std::string_view, 10> pieces{"=1+1", " ", "\n", "\r", "\x01", "_x0041_", "<&>\"", "é", "😀", "\t"};
  for (const bool old : {false, true}) {
    const fs::path path = folder.path() / "book";
    auto writer = old ? make_xls_writer(path) : make_xlsx_writer(path, folder.path());
    std::mt19937_64 random(11);
    std::vector<SheetCell> cells;
    writer->begin_sheet("A & B", {10, 10});
    for (int row = 0; row < 1200; ++row) {
      std::string text = "t";
      for (auto count = random() % (old ? 3000 : 30); count > 0; --count) text += pieces[random() % pieces.size()];
      cells.push_back({SheetCell::Kind::Text, text});
      cells.push_back({SheetCell::Kind::Number, "", std::bit_cast<double>(random() >> 2 | 1ULL << 52)});
      writer->begin_row();
      writer->put(0, cells.end()[-2], 0);
      writer->put(1, cells.back(), 0);
    }
    writer->finish();
    const auto book = open_workbook({.path = path});
    ASSERT_EQ(book->sheets(), Lines{"A & B"});
    book->open_sheet(0);
    for (std::size_t i = 0; i < cells.size(); i += 2) {
      const SheetRow* row = book->next();
      ASSERT_NE(row, nullptr);
      ASSERT_EQ(row->cells.at(0).text, cells[i].text);
      ASSERT_EQ(row->cells.at(1).number, cells[i + 1].number);
    }
    EXPECT_EQ(book->next(), nullptr);
    if (old) {
      EXPECT_GT(fs::file_size(path), 109U * 128 * 512);
    }
  }
}

TEST(SheetWriters, RefuseWhatASheetCannotHold) {
  const test::TempFolder folder;
  auto writer = make_xls_writer(folder.path() / "book");
  EXPECT_THAT([&] { writer->begin_sheet("a/b", {}); }, fails_with("a sheet cannot be called"));
  writer->begin_sheet("a", {});
  for (int row = 0; row < 65'536; ++row) writer->begin_row();
  EXPECT_THAT([&] { writer->put(0, {SheetCell::Kind::Text, times("x", 32'768)}, 0); }, fails_with("32767 characters"));
  EXPECT_THAT([&] { writer->begin_row(); }, fails_with("at most 65536 rows"));
}

struct DbaseField {
  std::string name;
  char letter;
  int size;
  int flags = 0;
};

std::string dbase_of(int version, int language, const std::vector<DbaseField>& fields, const Lines& records) {
  std::string bytes;
  append_as<std::uint32_t>(bytes, version, records.size());
  append_as<std::uint16_t>(bytes, 33 + 32 * fields.size(), records[0].size());
  bytes.resize(29);
  append_as<std::uint8_t>(bytes, language, 0, 0);
  for (const DbaseField& field : fields) {
    bytes += field.name + std::string(11 - field.name.size(), 0);
    append_as<std::uint8_t>(bytes, field.letter, 0, 0, 0, 0, field.size, 0, field.flags);
    bytes.append(13, 0);
  }
  bytes += '\r';
  for (const std::string& record : records) bytes += record;
  return bytes;
}

TEST(Dbase, ReadsMemosAndCodePagesAndPassesOverDeletedRecords) {
  const test::TempFolder folder;
  const std::string table =
      dbase_of(0x83, 0x4D, {{"NAME", 'C', 4}, {"N", 'N', 3}, {"DAY", 'D', 8}, {"NOTE", 'M', 10}},
               {" \xB1\xB1\xBE\xA9 1220240131         1", "*gone  1" + times(" ", 18), "     ***" + times(" ", 18)});
  const Document file{.path = folder.write("T.DBF", table)};
  const auto reader = make_dbase_reader({"name", "n", "day", "note"}, "");
  EXPECT_THAT([&] { read_lines(*reader, file, 4); }, fails_with("no .dbt or .fpt file"));
  folder.write("T.DBT", std::string(512, 0) + "a memo\x1A\x1A");
  EXPECT_EQ(read_lines(*reader, file, 4), (Lines{"北京|12|2024-01-31|a memo", "~|~|~|~"}));
  folder.write("T.cpg", "UTF-8\r\n");
  EXPECT_THAT(read_lines(*reader, file, 4)[0], testing::HasSubstr("is not valid UTF-8"));
  folder.write("T.DBF", table.substr(0, table.size() - 1));
  EXPECT_THAT([&] { read_lines(*reader, file, 4); }, fails_with("it has 2 of its 3 records"));
}

TEST(Dbase, ReadsTheBinaryTypesAndNullsOfVisualFoxPro) {
  const test::TempFolder folder;
  std::string record = " ";
  append_as<std::int32_t>(record, -7);
  append_as<std::int64_t>(record, 123'450);
  append_as<std::int32_t>(record, 2'460'341, 30'600'000);
  const std::string table = dbase_of(0x30, 3, {{"I", 'I', 4, 2}, {"Y", 'Y', 8}, {"T", 'T', 8}, {"_NullFlags", '0', 1}},
                                     {record + '\0', record + '\1'});
  EXPECT_EQ(read_lines(*make_dbase_reader({"I", "Y", "T"}, ""), {.path = folder.write("t.dbf", table)}, 3),
            (Lines{"-7|12.3450|2024-01-31 08:30:00", "~|12.3450|2024-01-31 08:30:00"}));
}

TEST(RowFile, EveryCutAndEveryChangedByteIsRefused) {
  const test::TempFolder folder;
  const fs::path path = folder.path() / "rows";
  RowFileWriter writer(path, data::Compression::None, {{"a", kText}});
  writer.write({3, {repeated(kText, Cell::of_bytes("abc"), 3)}});
  writer.finish();
  const auto count_rows = [&] {
    std::size_t rows = 0;
    for (RowFileReader reader(path); const auto chunk = reader.next();) rows += chunk->rows;
    return rows;
  };
  ASSERT_EQ(count_rows(), 3U);
  const std::string whole = read_file(path);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    write_file(path, whole.substr(0, at));
    EXPECT_THROW(count_rows(), Error) << at;
    write_file(path, std::string(whole).replace(at, 1, 1, static_cast<char>(whole[at] ^ 1)));
    EXPECT_THROW(count_rows(), Error) << at;
  }
}

}  // namespace
}  // namespace etl::flow
