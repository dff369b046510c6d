// Steps of one flow that share a table, and rows that come out of turn.

#include "flow_steps.hpp"

namespace etl::test {
namespace {

TEST_P(Conformance, TwoStepsNumberOneTableWithoutAClash) {
  sql("CREATE TABLE t (id INTEGER, k INTEGER)");
  EXPECT_THAT(run(flow_step(R"j({"rows": [[]], "repeat": 2100}, {"sequence": "n"},
    {"combination": "t", "key": "k = n", "id": "id", "into": "a"},
    {"combination": "t", "key": "k = -n", "id": "id", "into": "b"})j")),
              Succeeds());
  EXPECT_EQ(rows("SELECT COUNT(*), COUNT(DISTINCT id) FROM t"), Lines{"4200|4200"});
}

TEST_P(Conformance, ALateRowSplitsItsOwnVersionOfADimension) {
  sql("CREATE TABLE t (id INTEGER, k INTEGER, v VARCHAR(5), start_date DATE, end_date DATE)");
  EXPECT_THAT(run(flow_step(R"j({"rows": [[1, "A", "2024-06-01"], [1, "B", "2024-06-10"], [1, "C", "2024-06-05"]],
    "fields": ["k integer", "v", "day date"]}, {"dimension": "t", "key": "k", "id": "id", "type2": "v", "at": "day"})j")),
              Succeeds());
  EXPECT_EQ(rows("SELECT v, start_date, end_date FROM t ORDER BY start_date"),
            (Lines{"A|1900-01-01|2024-06-05", "C|2024-06-05|2024-06-10", "B|2024-06-10|9999-12-31"}));
}

TEST_P(Conformance, AReplaceOrASnapshotKeepsTheRowsOfItsSibling) {
  sql("CREATE TABLE t (id INTEGER); CREATE TABLE dated (id INTEGER, day DATE); INSERT INTO t VALUES (9)");
  StepRequest by_hand = request(flow_step(R"j({"rows": [[1]], "fields": ["id integer"]},
    {"write_table": "t"}, {"write_table": "t", "mode": "replace", "distinct": true},
    {"write_table": "dated", "mode": "snapshot", "date_column": "day"},
    {"write_table": "dated", "mode": "snapshot", "date_column": "day"})j"));
  by_hand.key.job.clear();
  for (int round = 0; round < 2; ++round) {
    EXPECT_THAT(run(by_hand), Succeeds());
    EXPECT_EQ(rows("SELECT id FROM t UNION ALL SELECT id FROM dated"), (Lines{"1", "1", "1", "1"}));
  }
}

TEST_P(Conformance, RowsThatAnotherConnectionRefusedAtItsCommitAreNotTakenForLoaded) {
  if (on("mariadb")) GTEST_SKIP() << "it has no deferred constraint, by which to fail a commit";
  add_connection("other", new_database());
  ASSERT_THAT(run(flow_step(R"j({"connection": "other", "sql": ["CREATE TABLE p (id INTEGER PRIMARY KEY)",
    "CREATE TABLE t (id INTEGER REFERENCES p DEFERRABLE INITIALLY DEFERRED)", "INSERT INTO t VALUES (NULL)"]})j")),
              Succeeds());
  key.job = "SYS.FEES";
  const std::string flow =
      flow_step(R"({"rows": [[1]], "fields": ["id integer"]}, {"write_table": "t", "connection": "other"})");
  StepRequest asked = request(flow);
  ASSERT_THAT(run(asked).summary(), ::testing::StartsWith("interrupted"));
  asked.idempotent = true;
  EXPECT_THAT(run(asked).summary(), HasSubstr("cut off while it committed"));
  ++key.generation;
  EXPECT_THAT(run(flow).summary(), HasSubstr("could double them"));
}

TEST_P(Conformance, AnUpdateCountsTheRowsThatItFinds) {
  sql("CREATE TABLE t (id INTEGER); INSERT INTO t VALUES (1)");
  EXPECT_EQ(db().execute("UPDATE t SET id = 1"), 1);
}

}  // namespace
}  // namespace etl::test
