// JSON, SQL and the names in a folder, as people and their tools leave them.

#include "base/saved_text.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/leftovers.hpp"
#include "ice_code/logon_line.hpp"
#include "support/saved_forms.hpp"
#include "support/temp_folder.hpp"
#include "warehouse/sql_hint.hpp"
#include "warehouse/sql_text.hpp"

namespace etl::data {
namespace {

using namespace std::string_literals;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::string split_sql(const std::string& text, std::string_view database = "sqlite") {
  std::string found;
  try {
    for (Script script(text, {find_dialect(database), [] { return false; }}); const auto statement = script.next();)
      found += fmt::format("<{}>", statement->text);
  } catch (const Error& error) {
    return error.what();
  }
  return found;
}

TEST(SavedText, IsTheSameInEveryForm) {
  for (const auto& [form, bytes] : test::saved_forms("-- 上\nSELECT '王\n伟';\n")) {
    EXPECT_EQ(split_sql(saved_text(bytes, "q.sql")), "<SELECT '王\n伟'>") << form;
    EXPECT_EQ(split_sql(decode_saved_text(bytes, "utf-8", "q.sql", "")), "<SELECT '王\n伟'>") << form;
  }
  for (const auto& [form, bytes] : test::saved_forms("{ // 上\n\"city\": \"北京\" }\n"))
    EXPECT_EQ(parse_user_json(bytes, "etl.json"), Json({{"city", "北京"}})) << form;
}

TEST(SavedText, ALogonFileIsTheSameInEveryForm) {
  for (const auto& [form, bytes] : test::saved_forms(".LOGON etl,ABCD;\n"))
    EXPECT_EQ(LogonLine::parse(bytes).code, "ABCD") << form;
}

TEST(SavedText, KeepsWhatMayBeMeant) {
  EXPECT_EQ(saved_text("REPLACE(a, '\r', '\x1A')\r\n\xAB\x7C\n", "f"), "REPLACE(a, '\r', '\x1A')\n\xAB\x7C\n");
}

TEST(SavedText, AMarkWinsAndOtherwiseNothingIsGuessed) {
  EXPECT_EQ(decode_saved_text("\xAB\x7C", "gbk", "f", ""), "珅");
  EXPECT_EQ(decode_saved_text("\uFEFF珅", "gbk", "f", ""), "珅");
  EXPECT_EQ(decode_saved_text("\xE0", "cp1255", "f", ""), "\u05D0");
  const std::map<std::string, std::string> refused{
      {"a\n\xAB\x7C", "line 2 of f is not utf-8; mend it"},
      {"a\n\0\0"s, "line 2 of f is not utf-8 but holds a NUL; mend it"},
      {test::as_utf16("a\nb") + "c", "line 2 of f is not UTF-16LE; its byte order mark"}};
  for (const auto& each : refused) {
    EXPECT_THAT([&] { decode_saved_text(each.first, "utf-8", "f", "mend it"); },
                ThrowsMessage<Error>(HasSubstr(each.second)));
  }
}

TEST(SavedText, JsonNamesACharacterThatOnlyLooksRight) {
  const std::map<std::string, std::string> refused{
      {"{\n“a”: 1}", "f: line 2 has a curly quote (“); write \""},
      {"{\"a\": \"b”,\n\"c\": 1}", "f: line 1 has a curly quote (”)"},
      {"{\"a\"：1}", "full-width colon"},
      {"{\"a\": 1，\"b\": 2}", "full-width comma"},
      {"{\n\u00A0\u00A0\"a\": 1}", "line 2 has a no-break space (U+00A0); write a plain space"},
      {"{\"a\": \"“甲”，乙\",}", "is there a comma after the last item?"}};
  for (const auto& each : refused)
    EXPECT_THAT([&] { parse_user_json(each.first, "f"); }, ThrowsMessage<Error>(HasSubstr(each.second)));
}

TEST(SavedText, SqlRefusesWhatWouldPassForANameOrAComment) {
  EXPECT_THAT(split_sql("SELECT 1;\nDELETE FROM t WHERE\u00A0old", "postgresql"),
              HasSubstr("line 2: after WHERE there is a no-break space"));
  EXPECT_EQ(split_sql("SELECT 1 AS 金额：元, 2 AS a\u3000b"), "<SELECT 1 AS 金额：元, 2 AS a\u3000b>");
  const Syntax syntax{find_dialect("sqlite"), [] { return false; }};
  EXPECT_THAT(lookalike_hint({"SELECT '“' ，b"}, syntax), HasSubstr("a full-width comma (，); write ,"));
  EXPECT_EQ(lookalike_hint({"SELECT '“' /* ， */"}, syntax), "");
  EXPECT_THAT(split_sql("SELECT 1;\n-- first\rDELETE FROM t;\n"), HasSubstr("line 2: a CR stands alone in a comment"));
  EXPECT_EQ(split_sql("SELECT '，' AS 金额（元）, \"a　b\" -- “c”\n"), "<SELECT '，' AS 金额（元）, \"a　b\">");
  EXPECT_EQ(split_sql("SELECT a，b FROM t", "oracle"), "<SELECT a，b FROM t>");
}

TEST(SavedText, GoAndSlashLinesEndStatementsButNotNamesOrDivisions) {
  const std::map<std::string, std::string> scripts{
      {"DELETE FROM a\nGO\nINSERT INTO a VALUES (1);\n go \nSELECT 1\nGO\n",
       "<DELETE FROM a><INSERT INTO a VALUES (1)><SELECT 1>"},
      {"DELETE FROM a\n/\n-- next\nDROP TABLE b;\n/\n", "<DELETE FROM a><DROP TABLE b>"},
      {"SELECT a\n/\nb, c\n/\nREPLACE(d, 'x', '')", "<SELECT a\n/\nb, c\n/\nREPLACE(d, 'x', '')>"},
      {"SELECT\ngo\nFROM\ngo\n", "<SELECT\ngo\nFROM\ngo>"},
      {"INSERT INTO\ngo\nSELECT '\nGO\n'", "<INSERT INTO\ngo\nSELECT '\nGO\n'>"}};
  for (const auto& [text, statements] : scripts) EXPECT_EQ(split_sql(text), statements);
  EXPECT_EQ(split_sql("BEGIN x; END;\n/\nBEGIN y; END;\n/\n", "oracle"), "<BEGIN x; END;><BEGIN y; END;>");
}

TEST(Leftovers, ArePassedOverUnlessThePatternAsksForThem) {
  for (const char* name : {"~$a.xlsx", "a.csv~", "#a.csv#", "a.csv.part", "a.csv.filepart", "Thumbs.db"})
    EXPECT_TRUE(is_leftover_name(name, "*")) << name;
  for (const char* name :
       {"a.csv", "tpch.part", "a.csv.part1", "db.20240601.bak", "A.20240601.PARTIAL", "a.20240601.part", "A.DAT.PART"})
    EXPECT_FALSE(is_leftover_name(name, "*")) << name;
  EXPECT_FALSE(is_leftover_name("a.csv.part", "*.part"));
  const test::TempFolder folder;
  EXPECT_FALSE(is_leftover(folder.write("a.csv.bak", ""), "*"));
  folder.write("a.csv", "");
  EXPECT_TRUE(is_leftover(folder.path() / "a.csv.bak", "*"));
  EXPECT_FALSE(is_leftover(folder.path() / "a.csv.bak", "*.bak"));
}

}  // namespace
}  // namespace etl::data
