// BTEQ's errors and commits, as a command and as a step.

#include <csignal>

#include "teradata_tools.hpp"

namespace etl::test {
namespace {

using ::testing::StartsWith;

constexpr const char* kKeyedTable = "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20))";

std::string bteq_step(const std::string& script) {
  return fmt::format(R"({{"plugin": "sql", "sql": {}}})", dump_json(Json(script)));
}

TEST_P(Conformance, BteqCommitsEachRequestAndUndoesAWholeTransaction) {
  struct Case {
    const char* script;  // #n inserts the row n
    int code;
    const char* left;
  };
  sql(kKeyedTable);
  for (const auto& [script, code, left] : std::initializer_list<Case>{
           {"#1;\n#1;\n#2;\n.QUIT 0", 0, "12"},
           {"#1;\n#1;\n.IF ERRORCODE = 2801 THEN .QUIT 12;\n#2;", 12, "1"},
           {"DROP TABLE nothing_here;\n.IF ERRORCODE <> 3807 THEN .QUIT 1\n#1;\n.IF ERRORCODE <> 0 THEN .QUIT "
            "2\n.LOGOFF",
            8, "1"},
           {"CREATE TABLE t (a INT);\n.IF ERRORCODE NE 3803 THEN .QUIT 1\n.QUIT", 4, ""},
           {".SET ERRORLEVEL (3807, 3803) SEVERITY 0\nDROP TABLE nothing_here;\n.EXIT", 0, ""},
           {".SET MAXERROR 8\nSELEKT;\n#1;", 8, ""},
           {"#1; #2; #1;\n#3\n;#4\n;#3;\n#5;\n.QUIT 0", 0, "5"},
           {"BT;\n#1;\nBT;\n#2;\nET;\n#1;\n#3;\nET;\n.IF ERRORCODE = 3510 THEN .QUIT 7", 7, "3"},
           {"BEGIN TRANSACTION;\n#1;\n#2;\nEND TRANSACTION;\nBT;\n#3;\n.QUIT 12", 12, "12"},
           {"BT;\n#1;\nROLLBACK;\n.IF ERRORCODE = 3514 THEN .QUIT 0", 0, ""},
           {"SELECT * FROM t;\n.IF ACTIVITYCOUNT = 0 THEN .GOTO fill\n#9;\n.LABEL FILL\n#1;\n#2;\n"
            "UPDATE t SET name = 'y';\n.IF ACTIVITYCOUNT >= 2 THEN #3;\nSELECT * FROM t;\n.QUIT ACTIVITYCOUNT",
            3, "123"},
           {"#1;\n.GOTO nowhere\n#2;", 12, "1"},
           {"#1;\n.IMPORT DATA FILE=x\n.QUIT 0", 12, ""},
           {"#1;\nDELETE FROM t", 12, ""}}) {
    std::string text = std::string(".LOGON dw/someone,hunter2;\n") + script + "\n";
    for (std::size_t at = 0; (at = text.find('#')) != std::string::npos;)
      text.replace(at, 2, fmt::format("INSERT INTO t VALUES ({}, 'x')", text[at + 1]));
    SCOPED_TRACE(text);
    sql("DELETE FROM t");
    const Finished finished = run_tool("bteq", home, text);
    EXPECT_THAT(finished, Returns(code));
    EXPECT_THAT(finished.out, Not(HasSubstr("hunter2")));
    std::string ids;
    for (const std::string& id : rows("SELECT id FROM t ORDER BY id")) ids += id;
    EXPECT_EQ(ids, left);
  }
}

TEST_P(Conformance, BteqRunsFilesAndExportsReportsInGbk) {
  sql(kKeyedTable);
  Json settings = Json::parse(read_file(home.settings_file()));
  settings["encoding"] = "gbk";
  write_file(home.settings_file(), dump_json(settings));
  folder.write("logon.txt", ".LOGON someone,hunter2;\r\n");
  // The second bytes of these two characters are | and a backslash.
  const Finished finished = run_tool("bteq", home,
                                     ".SET SESSION CHARSET 'ASCII'\n.RUN FILE=logon.txt\n"
                                     "INSERT INTO t VALUES (7, '\xAB\x7C\xD5\x5C'), (10, NULL);\n"
                                     ".EXPORT REPORT FILE = out.txt\n.SET SEPARATOR ','\nSELECT * FROM t ORDER BY id;\n"
                                     ".EXPORT RESET\n.OS cp out.txt copy.txt\nSELECT name FROM t WHERE id = 7;\n");
  EXPECT_THAT(finished, Returns(0));
  EXPECT_EQ(all(), (Lines{"7|珅誠", "10|~"}));
  EXPECT_EQ(read_file(folder.path() / "copy.txt"), "id,name\n--,----\n 7,\xAB\x7C\xD5\x5C\n10,?\n");
  EXPECT_EQ(fs::status(folder.path() / "out.txt").permissions() & fs::perms::others_all, fs::perms::none);
  EXPECT_THAT(finished.out, HasSubstr("One row found. 1 column returned.\n\nname\n----\n\xAB\x7C\xD5\x5C\n"));
}

TEST_P(Conformance, BteqsLogShowsWhatWasRunningWhenItDied) {
  sql(kKeyedTable);
  const Finished finished = run_tool("bteq", home, ".LOGON x,y;\nINSERT INTO t VALUES (1, 'a');\n.OS kill -9 $PPID\n");
  EXPECT_EQ(finished.status, SIGKILL);
  EXPECT_THAT(finished.out, HasSubstr("One row added"));
  EXPECT_THAT(finished.out, ::testing::EndsWith(".OS\n"));
}

TEST_P(Conformance, ABteqStepIsInterruptedOnlyOnceItHasCommitted) {
  sql(kKeyedTable);
  const std::string check = "\n.IF ERRORCODE <> 0 THEN .QUIT 12\n";
  const Ran done = run(bteq_step(".LOGON x,hunter2\nDROP TABLE nothing_here;\nINSERT INTO t VALUES (1, ${TXDATE});" +
                                 check + ".QUIT 0"));
  EXPECT_EQ(done.summary(), "1 inserted");
  EXPECT_THAT(done.log, Not(HasSubstr("hunter2")));
  EXPECT_THAT(run(bteq_step("SELECT 1;\nBT;\nINSERT INTO t VALUES (2, 'b');\nINSERT INTO t VALUES (1, 'a');" + check))
                  .summary(),
              StartsWith(R"(failed: "sql": the script ended with the code 12; its last failure was at line 4)"));
  EXPECT_THAT(run(bteq_step("BT;\nINSERT INTO t VALUES (2, 'b');\n.QUIT 0")).summary(), HasSubstr("never commits"));
  EXPECT_THAT(run(bteq_step("INSERT INTO t VALUES (2, 'b');\nSELECT ${NONE};\n.QUIT 0")).summary(),
              StartsWith("failed"));
  EXPECT_EQ(all(), (Lines{"1|2024-06-01"}));
  EXPECT_THAT(run(bteq_step("INSERT INTO t VALUES (3, 'c');\nINSERT INTO t VALUES (1, 'a');" + check)).summary(),
              StartsWith("interrupted"));

  const StepRequest killed = request(bteq_step("INSERT INTO t VALUES (4, 'd');" + check + ".OS kill -9 $PPID\n"));
  EXPECT_EQ(run(killed).status, SIGKILL);
  EXPECT_THAT(run(killed).summary(), StartsWith("interrupted: an earlier attempt was cut off"));
  EXPECT_EQ(all(), (Lines{"1|2024-06-01", "3|c", "4|d"}));
}

}  // namespace
}  // namespace etl::test
