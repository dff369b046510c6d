// The readers of scripts, with no database.

#include <gmock/gmock.h>

#include <random>

#include "base/text.hpp"
#include "rows/values.hpp"
#include "teradata/seen_rows.hpp"
#include "teradata_script/bteq_script.hpp"
#include "teradata_script/charset.hpp"
#include "teradata_script/loader_script.hpp"

namespace etl::data {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kBteq = R"(.LOGON dw/etl,hunter2;
* a remark; isn't SQL
.SET WIDTH 254; .SET ERRORLEVEL 3807 SEVERITY 0,
   (2801, 3803) SEVERITY 4
BT;
/* .QUIT 1 */ UPDATE t SET a = ';
.QUIT 2' WHERE b = 1; -- done
.if errorcode ^= 0 then .goto bad;
ET;
.IF ACTIVITYCOUNT > 0 THEN DELETE FROM u;
MODIFY USER etl AS PASSWORD = hunter2;
.LABEL bad
.QUIT 12
)";

constexpr const char* kFastload = R"(SESSIONS 4; LOGON dw/etl,hunter2;
BEGIN LOADING db.t ERRORFILES db.e1, db.e2 CHECKPOINT 10;
SET RECORD VARTEXT "|" NOSTOP;
DEFINE a (VARCHAR(9), NULLIF = '?'), b (VARCHAR(9)) FILE = /data/in.dat;
INSERT INTO db.t (x = :a, y = :b (DATE, FORMAT 'YYYYMMDD'));
END LOADING;
LOGOFF;
)";

constexpr const char* kMload = R"(.LOGON dw/etl,hunter2;
.BEGIN IMPORT MLOAD TABLES db.t WORKTABLES w ERRLIMIT 5;
.LAYOUT l;
.FIELD a 1 CHAR(4) NULLIF a = '';
.FIELD b 7 CHAR(8);
.DML LABEL u DO INSERT FOR MISSING UPDATE ROWS;
UPDATE db.t SET y = CAST(TRIM(:b) AS DATE FORMAT 'YYYYMMDD'), z = COALESCE(z, 0)::int + 1 WHERE x = :a;
INSERT INTO db.t.*;
.IMPORT INFILE in.dat FORMAT UNFORMAT LAYOUT l APPLY u WHERE a <> 'x';
.END MLOAD;
)";

constexpr const char* kFexp = R"(.LOGON dw/etl,hunter2;
.BEGIN EXPORT;
.EXPORT OUTFILE 'a b.dat' MODE RECORD FORMAT TEXT;
SELECT a FROM t;
.END EXPORT;
)";

// All that the script would put in a log.
std::string said_of(std::string_view tool, const std::string& script) try {
  std::string text;
  if (tool == "bteq") {
    for (const BteqCommand& command : parse_bteq(script)) text += command.echo + "\n";
    return text;
  }
  const auto parse = tool == "fastload" ? parse_fastload : tool == "mload" ? parse_mload : parse_fexp;
  for (const LoaderTask& task : parse(script, {})) text += task.echo + "\n";
  return text;
} catch (const Error& error) {
  return error.what();
}

TEST(BteqScript, ListsItsStatementsWithTheirLines) {
  std::vector<std::string> found;
  for (const BteqCommand& command : parse_bteq(kBteq)) {
    for (const Statement& statement : command.statements) {
      if (!statement.controls_transaction()) found.push_back(fmt::format("{} {}", statement.line, statement.words[0]));
    }
  }
  EXPECT_THAT(found, testing::ElementsAre("6 UPDATE", "10 DELETE", "11 MODIFY"));
  EXPECT_THAT(said_of("bteq", kBteq), Not(HasSubstr("hunter2")));
}

TEST(BteqScript, IsToldFromPlainSqlByADotCommand) {
  for (const char* text :
       {".LOGON a,it's\nSELECT 1;", "\xEF\xBB\xBF-- x\r\nSELECT 1;\r\n  .quit", "* remark\n.LOGON a,b\n"})
    EXPECT_TRUE(is_bteq(text)) << text;
  for (const char* text :
       {"SELECT t\n.a FROM t", "SELECT ';\n.QUIT'", "BT; SELECT 1; ET;", "/*\n.QUIT */ SELECT 1", "SELECT '"})
    EXPECT_FALSE(is_bteq(text)) << text;
}

TEST(TeradataScripts, WhatIsNotUnderstoodIsAnErrorWithItsLine) {
  const std::string begin = "BEGIN LOADING t ERRORFILES a, b;\n";
  const std::string mload = ".BEGIN MLOAD TABLES t;\n.LAYOUT l; .FIELD a * VARCHAR(1);\n";
  for (const auto& [tool, script, message] : std::vector<std::array<std::string, 3>>{
           {"bteq", "SELECT 1;\n.REPEAT 3\n", "line 2: .REPEAT is not supported"},
           {"bteq", "\n.EXPORT DATA FILE=x\n", R"(line 2: .EXPORT "DATA" is not supported)"},
           {"bteq", ".SET SESSION TRANSACTION ANSI", R"(line 1: .SET "SESSION" in this form is not)"},
           {"bteq", ".SET FOLDLINE ON", "not supported"},
           {"bteq", ".QUIT 1 2", R"(line 1: "2" here is not supported)"},
           {"bteq", ".IF ERRORCODE <> 0 THEN", "line 1: nothing follows THEN"},
           {"bteq", "\nDELETE FROM t\n.IF ERRORCODE <> 0 THEN .QUIT 12;",
            "line 2: the statement has no semicolon before"},
           {"bteq", "SELECT 'a;\n.LOGON u,hunter2;", "line 1: a quote is never closed"},
           {"bteq", ".LOGON u,p;hunter2;", "line 1: a blank must follow"},
           {"bteq", ".LOGON u,hunter2,'acct'; .WHAT", "line 1: .WHAT is not supported"},
           {"bteq", "\n\u3000.IF ERRORCODE <> 0 THEN .QUIT 12;", "line 2: it starts with a character"},
           {"bteq", "SELECT 1;\nGO\n", "line 2: a line of just GO"},
           {"bteq", ".LOGIN u,hunter2;", "line 1: .LOGIN is not supported"},
           {"bteq", ".LOGON dw/u\nhunter2\n.WHAT", "line 3: .WHAT is not supported"},
           {"fastload", "SESSIONS 4\nLOGON u,hunter2;", "line 1: the statement has no semicolon before"},
           {"fastload", "\nAXSMOD np.so;", "line 2: AXSMOD is not supported"},
           {"fastload", "RECORD 1 THRU 5;", R"("THRU" here is not supported)"},
           {"fastload", "DEFINE a (INTEGER);", R"(a field of the type "INTEGER" is not supported)"},
           {"fastload", begin + "DEFINE a (CHAR(1)) FILE=x;\nINSERT t VALUES (:a);",
            "line 3: the record format FORMATTED"},
           {"fastload", begin + "SET RECORD TEXT; DEFINE a (CHAR(1)) FILE=x;\nINSERT t VALUES (:b);",
            "line 3: no field is called B"},
           {"fastload", begin + "DELETE FROM t;", "line 2: DELETE cannot stand between"},
           {"mload", ".ACCEPT x FROM FILE y;", "line 1: .ACCEPT is not supported"},
           {"mload", mload, "line 1: .BEGIN MLOAD has no .END MLOAD"},
           {"mload", mload + ".DML LABEL d; DELETE FROM u;", "line 3: U is not one of the TABLES"},
           {"mload", mload + ".IMPORT INFILE x FORMAT VARTEXT LAYOUT l APPLY d;", "line 3: there is no .DML LABEL D"},
           {"fexp", ".BEGIN EXPORT;\n.EXPORT OUTFILE x;", "line 2: Teradata's binary format"}}) {
    EXPECT_THAT(said_of(tool, script), testing::AllOf(HasSubstr(message), Not(HasSubstr("hunter2")))) << script;
  }
}

TEST(TeradataScripts, MultiLoadFindsTheFieldsInItsStatements) {
  const auto task = std::get<LoadTask>(parse_mload(kMload).at(1).work);
  EXPECT_EQ(task.targets.at(0).key_violations, "db.UV_t");
  const Import& import = task.imports.at(0);
  ASSERT_EQ(import.feed.fields.size(), 3U);
  EXPECT_EQ(import.feed.fields[1].width, 2U);
  const Dml& update = import.labels.at(0).statements.at(0);
  EXPECT_EQ(one_line(join(update.fragments, "?")), "UPDATE db.t SET y = ? , z = COALESCE(z, 0)::int + 1 WHERE x = ?");
  EXPECT_FALSE(update.plain);
  EXPECT_TRUE(update.operands.at(0).trimmed);
  EXPECT_EQ(update.operands.at(0).pattern, "YYYYMMDD");
  EXPECT_EQ(join(import.labels[0].statements.at(1).fragments, "?"), "INSERT INTO db.t VALUES (?, ?)");
}

TEST(TeradataScripts, AScriptInAnotherEncodingIsRefusedWithItsLine) {
  EXPECT_EQ(declared_encoding("x\n .set session charset \"utf8\";\r\n"), "utf-8");
  EXPECT_THAT([] { decode_script("a\n\xD5\x5C", "utf-8"); }, testing::ThrowsMessage<Error>(HasSubstr("line 2")));
}

TEST(TeradataScripts, DamageAfterTheLogonGivesAnErrorOrAScriptAndNeverThePassword) {
  constexpr std::string_view kHazards = ";.,'\"()*:=\n $/-";
  std::mt19937 random(6);
  for (const auto& [tool, whole] :
       {std::pair{"bteq", kBteq}, {"fastload", kFastload}, {"mload", kMload}, {"fexp", kFexp}}) {
    std::string script = whole;
    ASSERT_THAT(said_of(tool, script), HasSubstr("LOGON dw/etl,\n"));
    if (const std::size_t other = script.find("= hunter2"); other != std::string::npos) script.erase(other + 2, 1);
    const std::size_t start = script.find('\n') + 1;
    for (int round = 0; round < 1500; ++round) {
      std::string damaged = script;
      for (int cut = 0; cut < 3; ++cut)
        damaged.replace(start + random() % (damaged.size() - start), random() % 6, 1,
                        kHazards[random() % kHazards.size()]);
      ASSERT_THAT(said_of(tool, damaged), Not(HasSubstr("hunter2"))) << damaged;
    }
  }
}

TEST(SeenRows, AgreesWithASetAndSaysWhenItIsFull) {
  SeenRows seen(4096);
  std::set<std::string> expected;
  std::mt19937 random(6);
  for (int i = 0; i < 5000; ++i) {
    const std::string row = std::to_string(random() % 3000);
    seen.expect(1);
    ASSERT_EQ(seen.add(SeenRows::hash_of(row)), expected.insert(row).second);
  }
  EXPECT_THROW(seen.expect(1000), TooManyToRemember);
}

}  // namespace
}  // namespace etl::data
