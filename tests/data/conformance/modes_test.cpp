#include "conformance.hpp"

namespace etl::test {
namespace {

TEST_P(Conformance, ReplaceKeepsTheIndexesThatItRebuilds) {
  sql("CREATE TABLE t (id INTEGER PRIMARY KEY, v VARCHAR(9)); CREATE INDEX by_v ON t (v); INSERT INTO t VALUES (9, "
      "'old')");
  const std::string indexes =
      pick("SELECT sql FROM sqlite_master WHERE type = 'index' AND tbl_name = 't'",
           "SELECT indexdef FROM pg_indexes WHERE schemaname = current_schema AND tablename = 't' ORDER BY 1",
           "SELECT index_name FROM information_schema.statistics WHERE table_schema = DATABASE() AND table_name = 't'");
  const Lines before = rows(indexes);
  EXPECT_THAT(load(R"("mode": "replace", "rebuild_indexes": true)", "1|a\nx|b\n"), HasSubstr("failed"));
  EXPECT_EQ(all(), Lines{"9|old"});
  const Ran ran =
      run(R"({"plugin": "load", "table": "t", "mode": "replace", "rebuild_indexes": true})", {"1|a\n2|b\n"});
  EXPECT_EQ(ran.summary(), "2 read, 2 inserted, 1 deleted");
  EXPECT_EQ(ran.log.find("indexes rebuilt") != std::string::npos, !on("mariadb") && !standard());
  EXPECT_EQ(all(), (Lines{"1|a", "2|b"}));
  EXPECT_EQ(rows(indexes), before);
}

TEST_P(Conformance, SnapshotReplacesItsDateOnceInEachGeneration) {
  sql("CREATE TABLE t (id INTEGER, day DATE)");
  const std::string options = R"("mode": "snapshot", "date_column": "day")";
  load_on("2024-06-01", options, "1\n");
  load_on("2024-06-02", options, "2\n3\n");
  EXPECT_EQ(load_on("2024-06-02", options, "4\n"), "1 read, 1 inserted, 2 deleted");
  key.delivery = "SRC#2";
  EXPECT_EQ(load(options, "5\n"), "1 read, 1 inserted");
  EXPECT_EQ(all(), (Lines{"1|2024-06-01", "4|2024-06-02", "5|2024-06-02"}));
  EXPECT_THAT(load_on("2024-06-03", options + R"(, "columns": ["id", "day"])", "6|2024-06-03\n7|2024-06-01\n"),
              HasSubstr("line 2, column day: \"2024-06-01\" is not of the business date"));
}

TEST_P(Conformance, ARerunOfAnAppendRemovesJustItsOwnRows) {
  sql("CREATE TABLE t (id INTEGER, day DATE)");
  const std::string options = R"("date_column": "day")";
  load_on("2024-06-01", options, "1\n");
  for (int generation = 0; generation < 3; ++generation) {
    key.delivery = "SRC#1";
    EXPECT_EQ(load_on("2024-06-02", options, "2\n3\n"),
              generation == 0 ? "2 read, 2 inserted" : "2 read, 2 inserted, 3 deleted");
    key.delivery = "SRC#2";
    EXPECT_EQ(load(options, "4\n"), "1 read, 1 inserted");
  }
  sql("INSERT INTO t VALUES (5, '2024-06-02')");
  EXPECT_THAT(load_on("2024-06-02", options, "2\n"), HasSubstr("has 4 rows for 2024-06-02, but this job loaded 3"));
  EXPECT_EQ(rows("SELECT id FROM t ORDER BY id"), (Lines{"1", "2", "3", "4", "5"}));
}

TEST_P(Conformance, ARerunOfAnAppendWithNoDateColumnNeverDoubles) {
  sql("CREATE TABLE t (id INTEGER, v VARCHAR(9))");
  EXPECT_EQ(load_on("2024-06-01", "", "1|a\n"), "1 read, 1 inserted");
  EXPECT_EQ(load_on("2024-06-01", "", "1|a\n"), "0 read");
  EXPECT_EQ(load_on("2024-06-01", "", "1|a\n"), "0 read");
  EXPECT_THAT(load_on("2024-06-01", "", "1|b\n"), HasSubstr("from different files"));
  EXPECT_EQ(all(), Lines{"1|a"});
  sql("DELETE FROM t");
  EXPECT_EQ(load_on("2024-06-01", "", "1|b\n"), "1 read, 1 inserted");
  EXPECT_THAT(load_on("2024-06-01", "", "1|a\n"), HasSubstr("from different files"));
}

TEST_P(Conformance, UpsertInsertsUpdatesAndDeletesByKey) {
  sql("CREATE TABLE t (a INTEGER, b VARCHAR(4), v VARCHAR(9) NOT NULL, kept INTEGER DEFAULT 7, PRIMARY KEY (a, b));"
      "INSERT INTO t VALUES (1, 'x', 'old', 1), (1, 'y', 'old', 2), (2, 'x', 'old', 3)");
  const std::string options = R"("mode": "upsert", "key": ["a", "b"], "flag": "op", "columns": ["op", "a", "b", "v"])";
  const std::string file = "U|1|x|first\nD|1|y|\nI|3|x|new\nU|1|x|last\nD|9|x|\n";
  EXPECT_EQ(load_on("2024-06-01", options, file), "5 read, 1 inserted, 1 updated, 1 deleted, 1 unchanged, 1 duplicate");
  const Lines expected{"1|x|last|1", "2|x|old|3", "3|x|new|7"};
  EXPECT_EQ(all(), expected);
  EXPECT_EQ(load_on("2024-06-01", options, file), "5 read, 2 updated, 2 unchanged, 1 duplicate");
  EXPECT_EQ(all(), expected);
  EXPECT_THAT(load_on("2024-06-02", options, "X|1|x|a\n"), HasSubstr("\"X\" is not I, U or D"));
  EXPECT_THAT(load_on("2024-06-02", options, "U||x|a\n"), HasSubstr("column a: is empty"));
  EXPECT_THAT(load_on("2024-06-02", options, "U|2|x|b\nU|1|x|\n"), HasSubstr("f1.dat line 2: "));
  EXPECT_EQ(all(), expected);
}

TEST_P(Conformance, UpsertOfWholeRowsCountsAlikeAndMatchesOnlyByItsKey) {
  for (const std::string other : {"", " UNIQUE"}) {
    sql("DROP TABLE IF EXISTS s; CREATE TABLE s (a INTEGER, b VARCHAR(4), v INTEGER" + other +
        ", PRIMARY KEY (b, a));"
        "INSERT INTO s VALUES (1, 'x', 1), (2, 'x', 2), (3, 'x', 3)");
    const std::string step = R"({"plugin": "load", "table": "s", "mode": "upsert", "key": ["a", "b"], "flag": "op"})";
    EXPECT_EQ(run(step, {"1|x|1|U\n2|x|20|U\n3|x||D\n4|x|4|I\n"}).summary(),
              "4 read, 1 inserted, 2 updated, 1 deleted");
    EXPECT_EQ(rows("SELECT * FROM s ORDER BY a"), (Lines{"1|x|1", "2|x|20", "4|x|4"}));
    EXPECT_EQ(run(step, {"5|x|4|I\n"}).outcome, other.empty() ? StepOutcome::Done : StepOutcome::Failed);
  }
}

TEST_P(Conformance, DuplicatesFollowTheStatedRule) {
  sql("CREATE TABLE t (id INTEGER, v VARCHAR(9))");
  const std::string file = "1|a\n2|\n1|A\n2|\n1|a\n1|b\n";
  load(R"("mode": "replace", "key": "id")", file);
  EXPECT_EQ(all(), (Lines{"1|b", "2|~"}));
  load(R"("mode": "replace", "key": "id", "duplicates": "first")", file);
  EXPECT_EQ(all(), (Lines{"1|a", "2|~"}));
  EXPECT_THAT(load(R"("mode": "upsert", "key": "id", "duplicates": "fail")", file),
              HasSubstr("the key \"1\" more than once"));
  EXPECT_EQ(load(R"("mode": "replace", "distinct": true)", file), "6 read, 4 inserted, 2 deleted, 2 duplicate");
  EXPECT_THAT(all(), ::testing::UnorderedElementsAre("1|a", "1|A", "1|b", "2|~"));
}

TEST_P(Conformance, APermanentWorkTableServesWhereNoTemporaryOneMay) {
  sql("CREATE TABLE t (id INTEGER, v VARCHAR(9)); INSERT INTO t VALUES (1, 'old');"
      "CREATE TABLE w (id INTEGER, v VARCHAR(9), etl_row DECIMAL(18,0), etl_record TEXT)");
  EXPECT_EQ(load(R"("mode": "upsert", "key": "id", "work_table": "w")", "1|a\n2|b\n"), "2 read, 1 inserted, 1 updated");
  EXPECT_EQ(all(), (Lines{"1|a", "2|b"}));
  EXPECT_EQ(rows("SELECT * FROM w"), Lines{});
}

TEST_P(Conformance, ColumnsAreMappedFilledAndTranslated) {
  sql("CREATE TABLE t (id INTEGER, sex CHAR(1), fee DECIMAL(9,2), born DATE, origin VARCHAR(9), day DATE, file "
      "VARCHAR(20));"
      "CREATE TABLE audit (n INTEGER)");
  EXPECT_EQ(
      load(R"("format": "csv", "delimiter": ";", "header": true, "skip_rows": 1, "decimal_mark": ",", "thousands": ".",
                    "date_format": "DD.MM.YYYY", "rename": {"Nr": "id", "Note": null}, "values": {"origin": "x${TXDATE:MM}"},
                    "defaults": {"fee": "0.5"}, "translate": {"sex": {"男": "M", "女": "F", "*": null}},
                    "date_column": "day", "file_column": "file",
                    "before": "INSERT INTO audit SELECT COUNT(*) FROM t", "after": "INSERT INTO audit SELECT COUNT(*) FROM t")",
           "Report\nBorn;Nr;Note;Fee;Sex\n1.2.1990;1;x;1.234,56;男\n;2;y;;?\n"),
      "2 read, 2 inserted");
  EXPECT_EQ(rows("SELECT id, sex, born, origin, day, file FROM t WHERE fee = CASE id WHEN 1 THEN 1234.56 ELSE 0.5 END "
                 "ORDER BY id"),
            (Lines{"1|M|1990-02-01|x06|2024-06-01|f1.dat", "2|~|~|x06|2024-06-01|f1.dat"}));
  EXPECT_EQ(rows("SELECT n FROM audit ORDER BY n"), (Lines{"0", "2"}));
}

TEST_P(Conformance, AHeaderThatLacksAColumnFailsTheLoad) {
  if (standard()) GTEST_SKIP() << "a query does not describe defaults";
  sql("CREATE TABLE t (id INTEGER, lost INTEGER, filled INTEGER DEFAULT 7)");
  EXPECT_THAT(run(R"({"plugin": "load", "table": "t", "header": true})", {"id\n1\n"}).summary(),
              HasSubstr("the header has no field for lost, which"));
  EXPECT_EQ(run(R"({"plugin": "load", "table": "t", "header": true, "values": {"lost": null}})", {"id\n2\n"}).warnings,
            Lines{});
  EXPECT_EQ(all(), (Lines{"2|~|7"}));
  EXPECT_THAT(run(R"({"plugin": "copy", "table": "t", "query": "SELECT 3 AS id"})").warnings,
              ::testing::ElementsAre(HasSubstr("no field for lost, so")));
  sql("CREATE TABLE h (id INTEGER, lost INTEGER, start_date DATE, end_date DATE)");
  EXPECT_THAT(
      run(R"({"plugin": "load", "table": "h", "header": true, "mode": "history", "key": "id"})", {"id\n1\n"}).summary(),
      HasSubstr("the header has no field for lost, which"));
}

TEST_P(Conformance, AFailureAfterTheRowsUndoesThem) {
  sql("CREATE TABLE t (id INTEGER, v VARCHAR(9)); INSERT INTO t VALUES (1, 'old')");
  for (const char* mode : {R"("replace")", R"("upsert", "key": "id")"}) {
    EXPECT_THAT(load(fmt::format(R"("after": "DELETE FROM missing", "mode": {})", mode), "1|a\n2|b\n"),
                HasSubstr("failed: \"after\" line 1"));
    EXPECT_EQ(all(), Lines{"1|old"});
  }
}

}  // namespace
}  // namespace etl::test
