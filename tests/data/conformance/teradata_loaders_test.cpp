// fastload, mload and fexp.

#include "base/text.hpp"
#include "teradata_tools.hpp"
#include "warehouse/table.hpp"

namespace etl::test {
namespace {

constexpr const char* kFeeTable = "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(4), fee DECIMAL(6,2), day DATE)";

std::string fastload_script(const std::string& before, const std::string& file, bool ends) {
  return fmt::format(R"(LOGON dw/someone,hunter2;
{}
BEGIN LOADING t ERRORFILES e1, e2;
SET RECORD VARTEXT "|" DISPLAY_ERRORS NOSTOP;
DEFINE id (VARCHAR(9)), name (VARCHAR(9), NULLIF = 'none'), fee (VARCHAR(9)), day (VARCHAR(10)) FILE = {};
INSERT INTO t VALUES (:id, :name, :fee, :day);
{}
LOGOFF;
)",
                     before, file, ends ? "END LOADING;" : "");
}

std::string mload_script(const std::string& labels, const std::string& apply) {
  return fmt::format(R"(.LOGTABLE log_t;
.LOGON someone,hunter2;
DROP TABLE et_t; DROP TABLE uv_t;
.BEGIN IMPORT MLOAD TABLES t ERRORTABLES et_t uv_t SESSIONS 4;
.LAYOUT rec;
.FIELD op * VARCHAR(1);
.FIELD id * VARCHAR(9);
.FIELD name * VARCHAR(9) NULLIF name = '?' OR op = 'N';
.FIELD fee * VARCHAR(9);
{}
.IMPORT INFILE in.dat FORMAT VARTEXT '|' LAYOUT rec {};
.END MLOAD;
.LOGOFF;
)",
                     labels, apply);
}

// The figures after these labels, as a reader of the log finds them.
std::string totals(const Finished& finished, std::initializer_list<std::string_view> labels) {
  EXPECT_THAT(finished, Returns(0));
  EXPECT_THAT(finished.out, Not(HasSubstr("hunter2")));
  Lines figures;
  for (const std::string_view label : labels) {
    const std::size_t at = finished.out.find(label);
    if (at == std::string::npos) return finished.out;
    figures.push_back(
        std::to_string(std::stoi(finished.out.substr(finished.out.find_first_of("0123456789", at + label.size())))));
  }
  return join(figures, " ");
}

std::string fastload_totals(const Finished& finished) {
  return totals(finished, {"Total Records Read", "Total Inserts Applied", "Total Duplicate Rows", "Total Error Table 1",
                           "Total Error Table 2"});
}

TEST_P(Conformance, FastLoadTakesItsFilesCallByCallAndLoadsThemAtTheEnd) {
  sql(kFeeTable);
  folder.write("in.dat", "1|a|1.5|2024-06-01\n2|none||20240602\nx|b|1|\n");
  const Finished paused =
      run_tool("fastload", home, fastload_script("DROP TABLE e1;\nDROP TABLE e2;", "in.dat", false));
  EXPECT_THAT(paused, Returns(4));
  EXPECT_THAT(paused.out, Not(HasSubstr("Total Inserts")));
  EXPECT_EQ(all(), Lines{});

  // The wrapper unpacks each file under the same name.
  folder.write("in.dat", "01|a|1.50|20240601\r\n2|else|2|\r\n3|c\r\n4|d|1.234|\r\n5|e|5|2024-06-05|\r\n");
  EXPECT_EQ(fastload_totals(run_tool("fastload", home, fastload_script("ERRLIMIT 4;", "in.dat", true))), "8 3 1 3 1");
  const Lines loaded{"1|a|1.50|2024-06-01", "2|~|~|2024-06-02", "5|e|5.00|2024-06-05"};
  EXPECT_EQ(rows("SELECT id FROM t ORDER BY 1"), (Lines{"1", "2", "5"}));
  if (GetParam().name != "sqlite_generic") {
    EXPECT_EQ(all(), loaded);
  }
  EXPECT_EQ(rows("SELECT SourceSeq, ErrorFieldName, DataParcel FROM e1 ORDER BY 1, ErrorCode"),
            (Lines{"3|~|3|c\r", "3|id|x|b|1|", "4|fee|4|d|1.234|\r"}));
  EXPECT_EQ(rows("SELECT ErrorCode, SourceSeq FROM e2"), Lines{"2801|2"});
  EXPECT_THAT(run_tool("fastload", home, fastload_script("", "in.dat", true)).out, HasSubstr("t is not empty"));
}

TEST_P(Conformance, FastLoadThatFailsLoadsNothing) {
  sql(kFeeTable);
  const auto has = [&](const char* table) { return data::table_answers(db(), table); };
  folder.write("good.dat", "1|a|1|\n");
  folder.write("bad.dat", "2|b|2|\nx|||\ny|||\n");
  const Finished limited = run_tool("fastload", home, fastload_script("ERRLIMIT 2;", "bad.dat", true));
  EXPECT_THAT(limited, Returns(12));
  EXPECT_THAT(limited.out, HasSubstr("line 3: nothing was loaded: ERRLIMIT stopped it at 2 bad rows"));
  EXPECT_EQ(rows("SELECT COUNT(*) FROM e1"), Lines{"2"});
  EXPECT_THAT(run_tool("fastload", home, fastload_script("", "good.dat", true)).out, HasSubstr("e1 is already there"));

  // The wrapper takes no notice of the first call's code.
  EXPECT_THAT(run_tool("fastload", home, fastload_script("DROP TABLE e1;", "absent.dat", false)), Returns(12));
  EXPECT_THAT(run_tool("fastload", home, fastload_script("", "good.dat", true)).out,
              HasSubstr("absent.dat was missing"));
  EXPECT_EQ(all(), Lines{});
  folder.write("absent.dat", "7|g|7|\n");
  EXPECT_THAT(run_tool("fastload", home, fastload_script("", "absent.dat", false)), Returns(4));
  EXPECT_EQ(fastload_totals(run_tool("fastload", home, fastload_script("", "good.dat", true))), "2 2 0 0 0");
  EXPECT_FALSE(has("e1") || has("e2"));
}

TEST_P(Conformance, FastLoadCutsUnformattedRecordsWithOrWithoutLineEnds) {
  sql("CREATE TABLE t (id INT, name VARCHAR(4) NOT NULL, day DATE)");
  for (const std::string end : {"\n", ""}) {
    folder.write("in.dat", fmt::format("headheadheadhe{0} 1\xAB\x7C\xD5\x5C"
                                       "01062024{0} 2    00000000{0}",
                                       end));
    const std::string script = fmt::format(R"(.SET SESSION CHARSET "SCHINESE9360_6R0"
.LOGON someone,hunter2
DEL t ALL;
SET RECORD UNFORMATTED; RECORD 2;
DEFINE id (CHAR(2)), name (CHAR(4)), day (CHAR(8), NULLIF='00000000'){} FILE=in.dat;
BEGIN LOADING t ERRORFILES e1, e2;
INSERT t (day, id, name) VALUES (:day (DATE, FORMAT 'ddmmyyyy'), :id, :name);
END LOADING;)",
                                           end.empty() ? "" : ", newline (CHAR(1))");
    EXPECT_EQ(fastload_totals(run_tool("fastload", home, script)), "2 2 0 0 0");
    EXPECT_EQ(all(), (Lines{"1|珅誠|2024-06-01", "2||~"}));
  }
}

TEST_P(Conformance, MultiLoadInsertsUpdatesUpsertsAndDeletes) {
  sql(kFeeTable);
  const auto mload = [&](const std::string& labels, const std::string& apply, const std::string& data) {
    folder.write("in.dat", data);
    const Finished finished = run_tool("mload", home, mload_script(labels, apply));
    std::string said = totals(finished, {"Inserts:", "Updates:", "Deletes:", "================"});
    return said + " " + std::string(split_words(finished.out.substr(finished.out.rfind("et_t") + 4))[0]) + ": " +
           join(rows("SELECT id, name, CAST(fee * 100 AS INTEGER) FROM t ORDER BY id"), " ");
  };
  const std::string insert = "INSERT INTO t (id, name, fee) VALUES (:id, TRIM(:name), :fee);\n";
  // An unknown database is given no backslash in a literal.
  const std::string hazard = standard() ? "o'" : "o'\\";
  const std::string upsert = ".DML LABEL up DO INSERT FOR MISSING UPDATE ROWS;\n";
  EXPECT_EQ(mload(".DML LABEL add;\n" + insert, "APPLY add", "I|1| a|1\nI|2|?|2\nI|1|b|3\nI|x|c|4\nN|3|c|3\n"),
            "3 0 0 1 1: 1|a|100 2|~|200 3|~|300");
  EXPECT_EQ(mload(upsert + "UPDATE t SET name = TRIM(:name), fee = :fee WHERE id = :id;\n" + insert, "APPLY up",
                  "U|2|b|5\nU|4|d|1\nU|4|e|2\n"),
            "1 2 0 0 0: 1|a|100 2|b|500 3|~|300 4|e|200");
  EXPECT_EQ(mload(upsert + "UPDATE t SET fee = fee + CAST(:fee AS DECIMAL(6,2)) WHERE id = :id;\n" + insert, "APPLY up",
                  "U|1|z|1\nU|5|" + hazard + "|1\nU|5|z|0.5\nU|6|f|0.001\n"),
            "1 2 0 1 0: 1|a|200 2|b|500 3|~|300 4|e|200 5|" + hazard + "|150");
  EXPECT_EQ(mload(".DML LABEL add;\n" + insert + ".DML LABEL change;\nUPDATE t SET name = :name WHERE id = :id;\n" +
                      ".DML LABEL remove IGNORE MISSING DELETE ROWS;\nDELETE FROM t WHERE id = :id;",
                  "APPLY add WHERE op = 'I' APPLY change WHERE op = 'U' APPLY remove WHERE op <> 'I' AND op <> 'U'",
                  "D|1||\nI|1|new|1\nI|2|dup|1\nU|3|c|\nU|8|none|\nD|9||\nD|5||\nU|4|longer|\n"),
            "1 1 2 1 2: 1|new|100 2|b|500 3|c|300 4|e|200");

  const Finished deleted =
      run_tool("mload", home,
               ".LOGON a,b;\nDROP TABLE et_t;\nDROP TABLE uv_t;\n.BEGIN DELETE MLOAD TABLES t ERRORTABLES et_t uv_t;\n"
               "DELETE FROM t WHERE id > 1;\n.END MLOAD;\n");
  EXPECT_EQ(totals(deleted, {"Deletes:"}), "3");
  // The second import fails, and takes the first with it.
  folder.write("in.dat", "I|7|g|7\n");
  const std::string twice = "APPLY add;\n.IMPORT INFILE absent.dat FORMAT VARTEXT LAYOUT rec APPLY add";
  EXPECT_THAT(run_tool("mload", home, mload_script(".DML LABEL add;\n" + insert, twice)), Returns(12));
  EXPECT_EQ(rows("SELECT id FROM t"), Lines{"1"});
}

TEST_P(Conformance, FastExportWritesTextAndKeepsTheOldFileIfItFails) {
  sql("CREATE TABLE t (id INT, name VARCHAR(9)); INSERT INTO t VALUES (1, 'a|b'), (2, NULL)");
  const auto fexp = [&](const std::string& query) {
    return run_tool("fexp", home,
                    ".LOGTABLE l;\n.LOGON a,b;\n.BEGIN EXPORT SESSIONS 2;\n"
                    ".EXPORT OUTFILE out.dat MODE RECORD FORMAT TEXT;\n" +
                        query + ";\n.END EXPORT;\n.LOGOFF;\n");
  };
  EXPECT_THAT(fexp("SELECT name FROM t WHERE id = 1;\nSELECT 'c'").out, HasSubstr("2 total records written"));
  EXPECT_EQ(read_file(folder.path() / "out.dat"), "a|b\nc\n");
  EXPECT_THAT(fexp("SELECT id, name FROM t"), Returns(12));
  EXPECT_EQ(read_file(folder.path() / "out.dat"), "a|b\nc\n");
  EXPECT_THAT(fexp("SELECT id, name FROM t WHERE id = 2"), Returns(0));
  EXPECT_EQ(read_file(folder.path() / "out.dat"), "2|\n");
}

}  // namespace
}  // namespace etl::test
