#include "warehouse/sql_text.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "base/text.hpp"
#include "warehouse/connection.hpp"
#include "warehouse/data_source.hpp"
#include "warehouse/sql_tokens.hpp"

namespace etl::data {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Lines = std::vector<std::string>;

Syntax syntax(std::string_view name) {
  return {find_dialect(name), [name] { return name == "mariadb"; }};
}

Lines statements(std::string_view database, const std::string& text) {
  Lines found;
  try {
    for (Script script(text, syntax(database)); const auto statement = script.next();) {
      found.push_back(fmt::format("{}{}", statement->controls_transaction() ? "!" : "", statement->text));
    }
  } catch (const Error& error) {
    found.emplace_back(error.what());
  }
  return found;
}

std::string rendered(std::string_view database, const std::string& sql, const std::string& value) {
  try {
    return render_sql(sql, syntax(database), Parameters(ParameterMap{{"V", value}}));
  } catch (const Error& error) {
    return std::string("error: ") + error.what();
  }
}

TEST(SqlText, OnlyABareSemicolonEndsAStatement) {
  EXPECT_THAT(statements("sqlite", "\xEF\xBB\xBF-- it's;\r\nA ';''' \"x;\" [y;];;/* ; */ B -- c"),
              ElementsAre("A ';''' \"x;\" [y;]", "B"));
  EXPECT_THAT(statements("postgresql", R"(A $f$ ; $$ $f$ E'\';' '\'; /* /* ; */ ; */ B a$b$ $1)"),
              ElementsAre(R"(A $f$ ; $$ $f$ E'\';' '\')", "B a$b$ $1"));
  EXPECT_THAT(statements("mariadb", "A '\\';' `;` # ;\n; B 1--1; /*! C */"),
              ElementsAre("A '\\';' `;`", "B 1--1", "/*! C */"));
  EXPECT_THAT(statements("sqlite", "A;\nB 'open;"), ElementsAre("A", HasSubstr("line 2: a quote is never closed")));
}

TEST(SqlText, ABlockIsOneStatement) {
  for (const auto& [database, block] : std::vector<std::pair<const char*, std::string>>{
           {"sqlite",
            "CREATE TEMP TRIGGER x AFTER INSERT ON t BEGIN SELECT CASE WHEN new.end THEN 2 END; DELETE FROM u; END"},
           {"mariadb",
            "CREATE PROCEDURE p() BEGIN IF a THEN x; END IF; CASE a WHEN 1 THEN y; END CASE; WHILE b DO z; END WHILE; "
            "END"},
           {"mariadb", "BEGIN NOT ATOMIC x; y; END"},
           {"postgresql", "CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT 1; END"},
           {"postgresql", "CREATE TRIGGER x AFTER INSERT ON t EXECUTE FUNCTION f()"},
           {"sqlite", "CREATE TABLE event (begin INT)"}}) {
    EXPECT_THAT(statements(database, block + "; COMMIT"), ElementsAre(block, "!COMMIT"));
  }
  EXPECT_THAT(statements("oracle", "DECLARE n NUMBER; BEGIN x; END; y"),
              ElementsAre("DECLARE n NUMBER; BEGIN x; END;", "y"));
}

TEST(SqlText, EveryWayToEndATransactionIsSeen) {
  EXPECT_THAT(
      statements("mariadb",
                 "begin; START TRANSACTION; /**/ end; rollback; ROLLBACK TO s; SET @@autocommit = 1; SET x = 1"),
      ElementsAre("!begin", "!START TRANSACTION", "!end", "!rollback", "ROLLBACK TO s", "!SET @@autocommit = 1",
                  "SET x = 1"));
}

TEST(SqlText, AValueTakesTheFormOfItsPlace) {
  EXPECT_EQ(rendered("sqlite", "${V} '${V}' 'a${V}' t_${V} \"${V}\" '$${V}' -- ${X}", "12"),
            "12 '12' 'a12' t_12 \"12\" '${V}' -- ${X}");
  EXPECT_EQ(rendered("sqlite", "1-${V}", "-1"), "1-(-1)");
  EXPECT_EQ(rendered("sqlite", "x=${V}", "0755"), "x= '0755' ");
  EXPECT_EQ(rendered("sqlserver", "x=${V}", "珅"), "x= N'珅' ");
  EXPECT_EQ(rendered("postgresql", "E'${V}' || '${V}'", "\\'"), R"(E'\\''' || '\''')");
  EXPECT_EQ(rendered("postgresql", "DO $$ x ${V} $$", "it's"), "DO $$ x  'it''s'  $$");
  EXPECT_EQ(rendered("mariadb", "`${V}`", "a b"), "`a b`");
}

TEST(SqlText, AValueThatCannotStayInItsPlaceIsRefused) {
  EXPECT_THAT(rendered("sqlite", "${V}.t", "a b"), HasSubstr("only letters"));
  EXPECT_THAT(rendered("sqlite", "\"${V}\"", "a\" b"), HasSubstr("cannot hold quotes"));
  EXPECT_THAT(rendered("postgresql", "DO $$ '${V}' $$", "$$"), HasSubstr("dollar quote"));
  EXPECT_THAT(rendered("postgresql", "E'a'\n'${V}'", "\\'"), HasSubstr("cannot hold quotes"));
  EXPECT_THAT(rendered("mariadb", "'\\${V}'", "'"), HasSubstr("a backslash stands before"));
  EXPECT_THAT(rendered("sqlite", "${V}", "\xAB"), HasSubstr("not text in UTF-8"));
  EXPECT_THAT(rendered("sqlite", "${W}", ""), HasSubstr("no parameter is called W"));
}

TEST(SqlText, NoValueChangesTheShapeOfAStatement) {
  const auto shape = [](const std::string& sql, const Syntax& rules) {
    std::string sorts;
    for (std::size_t at = 0; at < sql.size();) {
      const Token token = token_at(sql, at, rules);
      sorts += static_cast<char>('0' + static_cast<int>(token.sort));
      at += token.text.size();
    }
    return sorts;
  };
  std::mt19937 random(1);
  const Lines pieces{"'", "\\", "\"", "`", ";", "--", "/*", "*/", "$$", "${V}", "\n", "]", "#", "x"};
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    const char* database = std::array{"sqlite", "postgresql", "mariadb"}[round % 3];
    const std::string sql = Lines{"a ${V} b",     "a '<${V}>' b", "a E'${V}' b",
                                  "a \"${V}\" b", "a t_${V} b",   "a '${V}${V}' ${V}"}[random() % 6];
    std::string value;
    for (auto count = 1 + random() % 4; count > 0; --count) value += pieces[random() % pieces.size()];
    const std::string result = rendered(database, sql, value);
    if (result.starts_with("error: ")) continue;
    ++accepted;
    ASSERT_EQ(shape(result, syntax(database)), shape(rendered(database, sql, "x"), syntax(database))) << result;
  }
  EXPECT_GT(accepted, 2000);
}

TEST(DataSources, BracesProtectAValueAndMessagesLoseThePassword) {
  DataSource source({.odbc = " Driver = {PostgreSQL ANSI} ;;pwd={a;b}}c};Port=1", .user = "x;y"});
  EXPECT_EQ(source.driver(), Driver::Postgres);
  EXPECT_EQ(source.find({"PWD"}), "a;b}c");
  EXPECT_EQ(source.connection_string(), "Driver={PostgreSQL ANSI};pwd={a;b}}c};Port=1;UID={x;y};");
  EXPECT_EQ(source.scrub("bad a;b}c."), "bad ***.");
  EXPECT_THROW(DataSource({.odbc = "dw"}), Error);
}

}  // namespace
}  // namespace etl::data
