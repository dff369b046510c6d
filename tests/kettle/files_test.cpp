// The steps that write files, and those that read binary ones.

#include <fmt/format.h>

#include "kettle/ktr_rig.hpp"
#include "source_dir.hpp"

namespace etl::test {
namespace {

class KettleFiles : public KtrRig {
 protected:
  using Table = std::vector<std::string>;

  static Json with(const Table& rows, const char* step) { return {{"rows", rows}, {"steps", {Json::parse(step)}}}; }
  void write(const Table& rows, const char* step) {
    const kettle::Result result = run(with(rows, step));
    ASSERT_TRUE(result.ok) << result.message;
  }
  Table read(const char* step) { return rows_at({{"steps", Json::array({Json::parse(step)})}}); }
  std::string content(const char* name) const { return read_file(folder.path() / name); }
};

TEST_F(KettleFiles, TextIsEnclosedPaddedAndMasked) {
  write({"s|n:Number|code", "a;\"b|1.5|abcd", "~|~|é"},
        R"({"type": "TextFileOutput", "separator": ";", "enclosure": "\"",
    "enclosure_fix_disabled": false, "header": true, "format": "DOS", "endedLine": "end", "encoding": "ISO-8859-1",
    "file": {"name": "${FOLDER}/out/a", "extention": "csv"},
    "fields/field": [{"name": "s", "type": "String", "nullif": "NULL"}, {"name": "code", "type": "String", "length": 3},
                     {"name": "n", "type": "Number", "format": "0.00", "decimal": ","}]})");
  EXPECT_EQ(content("out/a.csv"), "s;code;n\r\n\"a;\"\"b\";abc;1,50\r\nNULL;\xE9  ;\r\nend");
}

TEST_F(KettleFiles, TextIsSplitAppendedAndNamedByAField) {
  chunk_rows = 2;
  write({"s", "a", "b", "c"},
        R"({"type": "TextFileOutput", "header": true, "file": {"name": "${FOLDER}/p", "splitevery": 3}})");
  EXPECT_EQ(content("p_0") + "/" + content("p_1"), "s\na\nb\n/s\nc\n");
  for (int i = 0; i < 2; ++i) {
    write({"s", "a"},
          R"({"type": "TextFileOutput", "header": true, "file": {"name": "${FOLDER}/log", "append": true}})");
  }
  EXPECT_EQ(content("log"), "s\na\na\n");

  // More files than are kept open, each written twice.
  Table rows{"name|n"};
  for (int i = 0; i < 600; ++i) rows.push_back(fmt::format("{}/f{}|{}", folder.path().native(), i % 300, i));
  write(rows, R"({"type": "TextFileOutput", "header": true, "fileNameInField": true, "fileNameField": "name",
                  "fields/field": [{"name": "n", "type": "String"}]})");
  EXPECT_EQ(content("f7") + content("f299"), "n\n7\n307\nn\n299\n599\n");
}

TEST_F(KettleFiles, AFailedRunLeavesTheOldFile) {
  folder.write("a", "old");
  const kettle::Result result =
      run(with({"s", "北京"}, R"({"type": "TextFileOutput", "encoding": "ISO-8859-1", "file/name": "${FOLDER}/a"})"));
  EXPECT_THAT(result.message, testing::HasSubstr("cannot be written in ISO-8859-1"));
  EXPECT_EQ(content("a"), "old");
}

TEST_F(KettleFiles, PackedTextInGbkReadsBackByBytes) {
  write({"s", "北京12"},
        R"({"type": "TextFileOutput", "encoding": "GBK", "compression": "Zip", "file/name": "${FOLDER}/a"})");
  write({"s", "上海34"},
        R"({"type": "TextFileOutput", "encoding": "GBK", "compression": "GZip", "file/name": "${FOLDER}/a"})");
  Json step = Json::parse(R"({"type": "TextFileInput", "encoding": "GBK", "length": "Bytes", "fields/field": [
    {"name": "s", "type": "String", "position": 0, "length": 4}, {"name": "n", "type": "Integer", "position": 4, "length": 2}]})");
  step["file"] = {{"name", "${FOLDER}/a.zip"}, {"type", "Fixed"}, {"compression", "Zip"}};
  EXPECT_EQ(read(step.dump().c_str()), (Table{"s|n:Integer", "北京|12"}));
  step["file"] = {{"name", "${FOLDER}/a.gz"}, {"type", "Fixed"}, {"compression", "GZip"}};
  EXPECT_EQ(read(step.dump().c_str()), (Table{"s|n:Integer", "上海|34"}));
  step.erase("encoding");
  EXPECT_THAT(read(step.dump().c_str())[0], testing::HasSubstr("a.gz line 1 is not valid UTF-8"));
}

TEST_F(KettleFiles, ALargeCsvKeepsItsOrderAndLineNumbers) {
  std::string text;
  for (int i = 1; i <= 60'000; ++i) text += fmt::format("{},\"a\n,b\"\n", i);
  const char* step =
      R"({"type": "CsvInput", "filename": "${FOLDER}/a", "separator": ",", "enclosure": "\"", "rownum_field": "row",
    "fields/field": [{"name": "n", "type": "Integer"}, {"name": "s", "type": "String"}]})";
  folder.write("a", text);
  const Table rows = read(step);
  ASSERT_EQ(rows.size(), 60'001U);
  for (int i = 1; i <= 60'000; ++i) ASSERT_EQ(rows[i], fmt::format("{0}|a\n,b|{0}", i));
  folder.write("a", text + "x,y\n");
  EXPECT_THAT(read(step)[0], testing::HasSubstr("a line 120001"));
}

TEST_F(KettleFiles, XmlJsonAndPropertiesAreWritten) {
  const Table rows{"id:Integer|s", "1|a&é", "2|~"};
  write(rows,
        R"({"type": "XMLOutput", "xml_main_element": "Rows", "xml_repeat_element": "Row", "file/name": "${FOLDER}/x",
    "fields/field": [{"name": "id", "content_type": "Attribute", "format": "00"}, {"name": "s", "element": "e"}]})");
  EXPECT_EQ(content("x"),
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Rows>\n<Row id=\"01\"> <e>a&amp;é</e></Row>\n"
            "<Row id=\"02\"> <e/></Row>\n</Rows>\n");
  write(rows, R"({"type": "JsonOutput", "operation_type": "writetofile", "jsonBloc": "d", "nrRowsInBloc": 1,
    "file": {"name": "${FOLDER}/j", "extention": "js"}, "fields/field": [{"name": "id", "element": "id"}]})");
  EXPECT_EQ(content("j_0.js") + content("j_1.js"), R"({"d":[{"id":1}]}{"d":[{"id":2}]})");
  write(rows, R"({"type": "PropertyOutput", "keyfield": "id", "valuefield": "s", "file/name": "${FOLDER}/p"})");
  EXPECT_EQ(content("p"), "1=a&\\u00E9\n2=\n");
  EXPECT_EQ(
      read(
          R"({"type": "PropertyInput", "file/name": "${FOLDER}/p", "fields/field": [{"name": "v", "column": "value", "type": "String"}]})"),
      (Table{"v", "a&é", "~"}));
}

TEST_F(KettleFiles, WorkbooksAndCubesReadBack) {
  const Table rows{"s|n:Integer|d:Date:yyyyMMdd", "=1+1|9007199254740993|20240131", "~|2|~"};
  const Table same{"s|n:Integer|d:Date", "=1+1|9007199254740993|2024-01-31 00:00:00", "~|2|~"};
  write(rows, R"({"type": "ExcelOutput", "header": true, "file": {"name": "${FOLDER}/a", "extention": "xls"}})");
  write(
      rows,
      R"({"type": "TypeExitExcelWriterStep", "header": true, "startingCell": "B3", "file": {"name": "${FOLDER}/a", "extention": "xlsx"}})");
  Json step = Json::parse(R"({"type": "ExcelInput", "header": true, "file/name": "${FOLDER}/a.xls",
    "fields/field": [{"name": "s", "type": "String"}, {"name": "n", "type": "Integer"}, {"name": "d", "type": "Date"}]})");
  EXPECT_EQ(read(step.dump().c_str()), same);
  step.update(
      {{"file/name", "${FOLDER}/a.xlsx"}, {"sheets/sheet", {{"name", "Sheet1"}, {"startrow", 2}, {"startcol", 1}}}});
  EXPECT_EQ(read(step.dump().c_str()), same);
  write(rows, R"({"type": "CubeOutput", "file/name": "${FOLDER}/a.cube"})");
  EXPECT_EQ(read(R"({"type": "CubeInput", "file/name": "${FOLDER}/a.cube"})"), same);
}

TEST_F(KettleFiles, CellsAreConvertedByKettlesRules) {
  fs::copy_file(fs::path(ETL_SOURCE_DIR) / "tests/flow/files/saved/fees.xls", folder.path() / "a.xls");
  Json step =
      Json::parse(R"({"type": "ExcelInput", "file/name": "${FOLDER}/a.xls", "noempty": true, "stoponempty": true,
    "sheets/sheet": {"name": "Fees", "startrow": 3}, "sheetrownumfield": "row", "fields/field": [{"name": "id", "type": "String"},
    {"name": "name", "type": "String"}, {"name": "fee", "type": "Integer"}, {"name": "day", "type": "String", "format": "dd/MM/yy"}]})");
  EXPECT_EQ(read(step.dump().c_str()), (Table{"id|name|fee:Integer|day|row:Integer",
                                              "1.0|Zürich & 北京 😀|13|31/01/24|4", "2.0|ab|0|31/12/99|5"}));
  step["stoponempty"] = false;
  EXPECT_EQ(read(step.dump().c_str()).at(3), "3.0|00123|~|~|7");
}

TEST_F(KettleFiles, FilesAreMovedButNotOverwritten) {
  folder.write("a", "a");
  folder.write("b", "b");
  const Table rows{"from|to", fmt::format("{0}/a|{0}/new/c", folder.path().native()),
                   fmt::format("{0}/b|{0}/new/c", folder.path().native())};
  write(
      rows,
      R"({"type": "ProcessFiles", "operation_type": "move", "sourcefilenamefield": "from", "targetfilenamefield": "to", "createparentfolder": true})");
  EXPECT_EQ(content("new/c") + content("b"), "ab");
  EXPECT_FALSE(fs::exists(folder.path() / "a"));
}

}  // namespace
}  // namespace etl::test
