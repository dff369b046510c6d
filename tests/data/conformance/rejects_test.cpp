#include "conformance.hpp"

namespace etl::test {
namespace {

std::string numbered_rows(int count) {
  std::string file;
  for (int i = 1; i <= count; ++i) file += fmt::format("{}|some text to fill several blocks\n", i);
  return file;
}

TEST_P(Conformance, ARowThatTheDatabaseRefusesIsRejected) {
  sql("CREATE TABLE t (id INTEGER PRIMARY KEY, x INTEGER CHECK (x < 10))");
  for (const char* mode :
       {R"("append")", R"("replace")", R"("upsert", "key": "id")", R"("append", "distinct": true)"}) {
    sql("DELETE FROM t");
    EXPECT_THAT(load(fmt::format(R"("mode": {})", mode), "1|1\n2|50\n3|2\n"), HasSubstr("f1.dat line 2: ")) << mode;
    EXPECT_EQ(all(), Lines{});
    EXPECT_EQ(load(fmt::format(R"("max_rejects": 1, "mode": {})", mode), "1|1\n2|50\n3|2\n"),
              "3 read, 2 inserted, 1 rejected");
    EXPECT_EQ(all(), (Lines{"1|1", "3|2"}));
    ASSERT_EQ(rejects().size(), 1U);
    EXPECT_EQ(rejects()[0]["record"], "2|50");
    EXPECT_EQ(rejects()[0]["code"], "database");
  }
}

TEST_P(Conformance, ARefusedChangeLeavesItsKeysHistoryAlone) {
  sql("CREATE TABLE t (id INTEGER, x INTEGER CHECK (x < 10), start_date DATE, end_date DATE)");
  const std::string options = R"("mode": "history", "key": "id", "max_rejects": 1)";
  load_on("2024-06-01", options, "1|1\n2|2\n");
  EXPECT_EQ(load_on("2024-06-02", options, "1|50\n2|3\n"), "2 read, 1 updated, 1 rejected");
  EXPECT_EQ(all(), (Lines{"1|1|2024-06-01|9999-12-31", "2|2|2024-06-01|2024-06-02", "2|3|2024-06-02|9999-12-31"}));
}

TEST_P(Conformance, ARepeatedKeyIsFoundThoughIndexesAreRebuilt) {
  sql("CREATE TABLE t (id INTEGER PRIMARY KEY, v VARCHAR(40)); CREATE UNIQUE INDEX by_v ON t (v)");
  const std::string options = R"("mode": "replace", "rebuild_indexes": true, "max_rejects": 2)";
  EXPECT_EQ(load(options, "1|a\n2|b\n"), "2 read, 2 inserted");
  EXPECT_EQ(load(options, "1|a\n1|b\n2|a\n3|c\n"), "4 read, 2 inserted, 2 deleted, 2 rejected");
  EXPECT_EQ(all(), (Lines{"1|a", "3|c"}));
  EXPECT_THROW(sql("INSERT INTO t VALUES (1, 'z')"), data::RefusedError);
  EXPECT_THROW(sql("INSERT INTO t VALUES (9, 'a')"), data::RefusedError);
}

TEST_P(Conformance, EachRejectKeepsItsBytesLineAndReason) {
  sql("CREATE TABLE t (id INTEGER NOT NULL, v VARCHAR(3))");
  EXPECT_EQ(
      load(R"("max_rejects": 3, "encoding": "gbk")", "1|a\n2|b\nx|\xAB\x7C\n4|d|e\n5|e\n6|f\n\n7|g\n|h\n9|i\n10|j\n"),
      "10 read, 7 inserted, 3 rejected");
  EXPECT_EQ(Json(rejects()), Json::parse(R"([
    {"file": "f1.dat", "line": 3, "column": "id", "code": "format", "reason": "\"x\" is not a whole number",
     "record": "x|\\xAB|", "text": "x|珅"},
    {"file": "f1.dat", "line": 4, "column": "", "code": "fields", "reason": "has 3 fields, not 2", "record": "4|d|e"},
    {"file": "f1.dat", "line": 9, "column": "id", "code": "null", "reason": "is empty, but a value is required",
     "record": "|h"}])"));
}

TEST_P(Conformance, PassingTheLimitInTheLastBatchLeavesTheTableAsItWas) {
  sql("CREATE TABLE t (id INTEGER, v VARCHAR(40)); INSERT INTO t VALUES (0, 'old')");
  const std::string good = numbered_rows(12'000);
  for (const char* mode : {"replace", "append"}) {
    const std::string options = fmt::format(R"("max_rejects": 2, "mode": "{}")", mode);
    EXPECT_THAT(load_on("2024-06-01", options, "a|\nb|\n" + good + "c|\n"),
                HasSubstr("failed: nothing was loaded: 3 rows rejected"));
    EXPECT_EQ(all(), Lines{"0|old"});
  }
  EXPECT_EQ(load_on("2024-06-01", "", good), "12000 read, 12000 inserted");
  EXPECT_EQ(rows("SELECT COUNT(*), COUNT(DISTINCT id) FROM t"), Lines{"12001|12001"});
}

TEST_P(Conformance, ALimitMayBeAShare) {
  sql("CREATE TABLE t (id INTEGER, v VARCHAR(40))");
  EXPECT_THAT(load(R"("max_rejects": "2%")", "a|\nb|\n" + numbered_rows(97)), HasSubstr("max_rejects is 2% of 99"));
  EXPECT_EQ(all(), Lines{});
  EXPECT_EQ(load(R"("max_rejects": "2%")", "a|\nb|\n" + numbered_rows(98)), "100 read, 98 inserted, 2 rejected");
}

TEST_P(Conformance, TheErrorTableShowsTheLatestAttemptWhetherItFailedOrNot) {
  sql("CREATE TABLE t (id INTEGER, v VARCHAR(40))");
  const std::string options = R"("mode": "replace", "max_rejects": 1, "error_table": "errors")";
  const std::string query =
      "SELECT job, tx_date, line_number, column_name, error_code, original_record FROM errors "
      "WHERE table_name LIKE '%t' AND description LIKE '%whole number%' ORDER BY line_number";
  EXPECT_THAT(load_on("2024-06-01", options, "x|'\n2|b\ny|c\n"), HasSubstr("failed"));
  EXPECT_EQ(rows(query), (Lines{"SYS.DAILY|2024-06-01|1|id|format|x|'", "SYS.DAILY|2024-06-01|3|id|format|y|c"}));
  EXPECT_EQ(all(), Lines{});
  EXPECT_EQ(load_on("2024-06-01", options, "1|a\nz|b\n"), "2 read, 1 inserted, 1 rejected");
  EXPECT_EQ(rows(query), Lines{"SYS.DAILY|2024-06-01|2|id|format|z|b"});
}

}  // namespace
}  // namespace etl::test
