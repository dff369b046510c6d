#include "conformance.hpp"

namespace etl::test {
namespace {

// Runs statements on the connection "source".
void at_source(const Home& home, const Lines& statements) {
  const auto source = data::connect(read_connection_settings(
      Json::parse(read_file(home.settings_file()))["connections"]["source"], "source", home.root()));
  for (const std::string& statement : statements) source->execute(statement);
}

TEST_P(Conformance, EveryModeTakesAQueryAsItTakesAFile) {
  sql("CREATE TABLE stage (id INTEGER, v VARCHAR(9)); INSERT INTO stage VALUES (1, 'a'), (2, '');"
      "CREATE TABLE t (id INTEGER, v VARCHAR(9), start_date DATE, end_date DATE)");
  const std::vector<std::pair<std::string, Lines>> cases{
      {R"("mode": "append")", {"0|z|2024-05-01|9999-12-31", "1|a|~|~", "1|z|2024-05-01|9999-12-31", "2||~|~"}},
      {R"("mode": "replace")", {"1|a|~|~", "2||~|~"}},
      {R"("mode": "snapshot", "date_column": "start_date")",
       {"0|z|2024-05-01|9999-12-31", "1|a|2024-06-01|~", "1|z|2024-05-01|9999-12-31", "2||2024-06-01|~"}},
      {R"("mode": "upsert", "key": "id")", {"0|z|2024-05-01|9999-12-31", "1|a|2024-05-01|9999-12-31", "2||~|~"}},
      {R"("mode": "history", "key": "id", "input": "full")",
       {"0|z|2024-05-01|2024-06-01", "1|a|2024-06-01|9999-12-31", "1|z|2024-05-01|2024-06-01",
        "2||2024-06-01|9999-12-31"}}};
  for (const auto& [options, expected] : cases) {
    for (const char* from :
         {R"("from_table": "stage")", R"("query": "SELECT v, id FROM stage WHERE id < 9; -- both")"}) {
      sql("DELETE FROM t; INSERT INTO t VALUES (0, 'z', '2024-05-01', '9999-12-31'), (1, 'z', '2024-05-01', "
          "'9999-12-31')");
      EXPECT_THAT(run(fmt::format(R"({{"plugin": "copy", "table": "t", {}, {}}})", from, options)).summary(),
                  HasSubstr("2 read"));
      EXPECT_EQ(all(), expected) << options;
    }
  }
}

TEST_P(Conformance, ATableCanBeReplacedByAQueryOfItself) {
  sql("CREATE TABLE t (id INTEGER, v VARCHAR(9)); INSERT INTO t VALUES (1, 'a'), (2, 'b')");
  EXPECT_EQ(
      run(R"({"plugin": "copy", "table": "t", "mode": "replace", "query": "SELECT id + 1 AS id, v FROM t"})").summary(),
      "2 read, 2 inserted, 2 deleted");
  EXPECT_EQ(all(), (Lines{"2|a", "3|b"}));
}

TEST_P(Conformance, ACopyChecksValuesAndFindsRefusedRowsAcrossManyPages) {
  add_connection("source", new_database());
  std::string values = "(1, 1.239)";
  for (int i = 2; i <= 3000; ++i) values += fmt::format(", ({}, 0.5)", i);
  at_source(home, {"CREATE TABLE s (id INTEGER, fee DECIMAL(9,3))", "INSERT INTO s VALUES " + values});
  sql("CREATE TABLE t (id INTEGER CHECK (id <> 2500), fee DECIMAL(9,2))");
  EXPECT_EQ(
      run(R"({"plugin": "copy", "from_connection": "source", "query": "SELECT * FROM s ORDER BY id", "table": "t", "max_rejects": 2})")
          .summary(),
      "3000 read, 2998 inserted, 2 rejected");
  EXPECT_EQ(rows("SELECT COUNT(DISTINCT id) FROM t WHERE fee = 0.5"), Lines{"2998"});
  ASSERT_EQ(rejects().size(), 2U);
  EXPECT_EQ(rejects()[0]["record"], "1|1.239");
  EXPECT_EQ(rejects()[1]["line"], 2500);
}

TEST_P(Conformance, ARangeOfDatesIsCopiedAndReplaced) {
  add_connection("source", new_database());
  const std::string table = " (id INTEGER, at " + pick("TIMESTAMP", "TIMESTAMP", "DATETIME") + ")";
  at_source(home, {"CREATE TABLE s" + table,
                   "INSERT INTO s VALUES (1, '2024-05-30 23:59:59'), (2, '2024-05-31 00:00:00'), (3, '2024-06-01 "
                   "23:59:59'), (4, '2024-06-02 00:00:00')"});
  sql("CREATE TABLE t" + table + "; INSERT INTO t VALUES (8, '2024-05-30 12:00:00'), (9, '2024-05-31 12:00:00')");
  EXPECT_EQ(run(R"({"plugin": "copy", "from_connection": "source", "from_table": "s", "table": "t", "mode": "snapshot",
                    "date_column": "at", "range": {"column": "at", "from": "${TXDATE-1d}"}})")
                .summary(),
            "2 read, 2 inserted, 1 deleted");
  EXPECT_EQ(rows("SELECT id FROM t ORDER BY id"), (Lines{"2", "3", "8"}));
}

TEST_P(Conformance, AWatermarkCommitsWithItsRows) {
  add_connection("source", new_database());
  at_source(home, {"CREATE TABLE s (id INTEGER, v VARCHAR(9))", "INSERT INTO s VALUES (8, 'a'), (9, 'b')"});
  sql("CREATE TABLE t (id INTEGER, v VARCHAR(1))");
  key.job = "SYS.COPY";
  const auto copy = [&] {
    ++key.generation;
    return run(R"({"plugin": "copy", "from_connection": "source", "from_table": "s", "table": "t", "watermark": "id"})")
        .summary();
  };
  EXPECT_EQ(copy(), "2 read, 2 inserted");
  EXPECT_EQ(copy(), "0 read");
  at_source(home, {"INSERT INTO s VALUES (10, 'c'), (11, 'long')"});
  EXPECT_THAT(copy(), HasSubstr("failed"));
  at_source(home, {"UPDATE s SET v = 'd' WHERE id = 11"});
  EXPECT_EQ(copy(), "2 read, 2 inserted");
  EXPECT_EQ(all(), (Lines{"8|a", "9|b", "10|c", "11|d"}));
  at_source(home, {"INSERT INTO s VALUES (NULL, 'e')"});
  EXPECT_THAT(copy(), HasSubstr("some rows have NULL in id"));
}

TEST_P(Conformance, RowsCrossToAnotherKindOfDatabaseAndBack) {
  add_connection("source", Json{{"odbc", "Driver=SQLite3;Database=" + (folder.path() / "other.db").native()}});
  const std::string columns = " (id BIGINT, fee DECIMAL(12,2), v VARCHAR(9), day DATE, yes BOOLEAN)";
  at_source(home, {"CREATE TABLE s" + columns});
  sql("CREATE TABLE t" + columns + "; CREATE TABLE back" + columns +
      "; INSERT INTO t VALUES (9007199254740993, 0.07, '珅 ', '2024-02-29', TRUE), (2, NULL, '', NULL, NULL)");
  StepRequest out = request(R"({"plugin": "copy", "from_connection": "warehouse", "from_table": "t", "table": "s"})");
  out.connection = "source";
  EXPECT_EQ(run(out).summary(), "2 read, 2 inserted");
  EXPECT_EQ(run(R"({"plugin": "copy", "from_connection": "source", "from_table": "s", "table": "back"})").summary(),
            "2 read, 2 inserted");
  EXPECT_EQ(rows("SELECT * FROM back ORDER BY id"), (Lines{"2|~||~|~", "9007199254740993|0.07|珅 |2024-02-29|1"}));
}

}  // namespace
}  // namespace etl::test
