#include <random>

#include "flow_steps.hpp"

namespace etl::test {
namespace {

constexpr const char* kFeeRows =
    R"j({"rows": [[1, "1.75"], [2, "2.25"]], "fields": ["id integer", "fee decimal(9,2)"]},)j";

TEST_P(Conformance, AFlowWritesTheTableThatItReadsAndRoutesWhatIsRefused) {
  sql("CREATE TABLE t (id INTEGER PRIMARY KEY, name VARCHAR(3), fee DECIMAL(9,2), day DATE);"
      "CREATE TABLE bad (id INTEGER, code VARCHAR(20));"
      "INSERT INTO t VALUES (1, 'a', 1.50, '2024-06-01'), (2, NULL, NULL, NULL), (3, 'ccc', 0, NULL), (4, 'd', 0.25, "
      "NULL)");
  EXPECT_THAT(run(flow_step(R"j({"read_table": "t"}, {"calculate": ["id = id * 2 + 2", "name = name || 'x'"]},
    {"write_table": "t", "name": "w"},
    {"select": ["id", "code = error_code"], "from": "w.errors"}, {"write_table": "bad"})j")),
              Succeeds());
  EXPECT_EQ(rows("SELECT * FROM t WHERE id > 4 ORDER BY id"), (Lines{"6|~|~|~", "10|dx|0.25|~"}));
  EXPECT_EQ(rows("SELECT * FROM bad ORDER BY id"), (Lines{"4|database", "8|length"}));
}

TEST_P(Conformance, AFlowThatWouldChangeAValueChangesNothing) {
  sql("CREATE TABLE t (id INTEGER, fee DECIMAL(9,1)); CREATE TABLE u (id INTEGER, fee DECIMAL(9,2))");
  const Ran ran = run(flow_step(std::string(kFeeRows) + R"({"write_table": "u"}, {"write_table": "t"})"));
  EXPECT_THAT(ran.summary(), ::testing::AllOf(::testing::StartsWith("failed"), HasSubstr("1.75")));
  EXPECT_EQ(rows("SELECT * FROM t UNION ALL SELECT * FROM u"), Lines{});
}

TEST_P(Conformance, NeitherARetryNorARerunOfAFlowDoublesARow) {
  for (const char* table : {"t", "dated", "staged"})
    sql(fmt::format("CREATE TABLE {} (id INTEGER, fee DECIMAL(9,2), day DATE)", table));
  key.job = "SYS.FEES";
  const std::string writers = R"({"write_table": "t"}, {"write_table": "dated", "date_column": "day"},
    {"write_table": "staged"}, {"write_table": "staged", "mode": "replace"})";
  for (const int generation : {1, 1, 2, 3}) {
    key.generation = generation;
    EXPECT_THAT(run(flow_step(kFeeRows + writers)), Succeeds());
    EXPECT_EQ(rows("SELECT COUNT(*) FROM t UNION ALL SELECT COUNT(*) FROM dated UNION ALL SELECT COUNT(*) FROM staged"),
              (Lines{"2", "2", "4"}));
  }
  key.generation = 4;
  EXPECT_THAT(run(flow_step(kFeeRows + std::string(R"({"limit": 1},)") + writers)).summary(),
              HasSubstr("could double them"));
  // The same rows must not be passed over when the flow has just removed them.
  EXPECT_THAT(run(flow_step(kFeeRows + std::string(R"({"sql": "DELETE FROM t WHERE id = 1"},)") + writers)).summary(),
              HasSubstr("could double them"));
}

TEST_P(Conformance, AFlowWritesToAnotherConnectionWithoutDoubling) {
  add_connection("other", new_database());
  ASSERT_THAT(run(flow_step(R"j({"sql": "CREATE TABLE t (id INTEGER, fee DECIMAL(9,2))", "connection": "other"})j")),
              Succeeds());
  sql("CREATE TABLE t (id INTEGER, fee DECIMAL(9,2))");
  key.job = "SYS.FEES";
  for (key.generation = 1; key.generation <= 2; ++key.generation) {
    EXPECT_THAT(run(flow_step(std::string(kFeeRows) + R"({"write_table": "t", "connection": "other"})")), Succeeds());
  }
  key.job.clear();
  EXPECT_THAT(
      run(flow_step(
          R"({"read_table": "t", "connection": "other"}, {"write_table": "t", "mode": "upsert", "key": "id"})")),
      Succeeds());
  EXPECT_EQ(run(flow_step(R"({"read_table": "t", "connection": "other"})")).counts["read"], 2);
  EXPECT_EQ(all(), (Lines{"1|1.75", "2|2.25"}));
}

TEST_P(Conformance, AFlowThatFailsAmongItsCommitsIsInterrupted) {
  if (on("mariadb")) GTEST_SKIP() << "it has no deferred constraint, by which to fail a commit";
  add_connection("other", new_database());
  ASSERT_THAT(run(flow_step(R"j({"connection": "other", "sql": ["CREATE TABLE p (id INTEGER PRIMARY KEY)",
    "CREATE TABLE t (id INTEGER REFERENCES p DEFERRABLE INITIALLY DEFERRED, fee DECIMAL(9,2))"]})j")),
              Succeeds());
  key.job = "SYS.FEES";
  const std::string step = flow_step(std::string(kFeeRows) + R"({"write_table": "t", "connection": "other"})");
  EXPECT_EQ(run(step).outcome, StepOutcome::Interrupted);
  const Ran retry = run(step);
  EXPECT_EQ(retry.outcome, StepOutcome::Interrupted);
  EXPECT_THAT(retry.log, Not(HasSubstr("2 rows")));
}

TEST_P(Conformance, APreviewChangesNoTable) {
  sql("CREATE TABLE t (id INTEGER, fee DECIMAL(9,2)); INSERT INTO t VALUES (2, 0.25)");
  const fs::path file =
      folder.write("flow.json", std::string(R"({"steps": [)") + kFeeRows + R"({"sql": "DELETE FROM t"},
    {"write_table": "t", "mode": "replace"}, {"change_table": "t", "key": "id", "set": "fee", "found": "known"},
    {"combination": "t", "key": "fee", "id": "id", "into": "k"}, {"filter": "known"}]})");
  const Finished shown =
      run_program({.argv = {install_prefix() / "bin/etlctl", "--home", home.root(), "flow", "preview", file}});
  EXPECT_THAT(shown.out, ::testing::AllOf(HasSubstr("2.25"), Not(HasSubstr("1.75")))) << shown.err;
  EXPECT_EQ(all(), Lines{"2|0.25"});
}

TEST_P(Conformance, ALookupMatchesAsTheDatabaseDoes) {
  sql("CREATE TABLE rate (code VARCHAR(5), zone INTEGER, since DATE, price INTEGER);"
      "INSERT INTO rate VALUES ('a', 1, '2024-01-01', 1), ('a', 1, '2024-03-01', 2), ('it''s', 2, '2024-01-01', 3);"
      "CREATE TABLE t (id INTEGER, a INTEGER, b VARCHAR(5), c INTEGER)");
  EXPECT_THAT(
      run(flow_step(R"j({"rows": [[1, "a", 1, "2024-02-01"], [2, "it's", 2, "2024-04-01"], [3, "A", 7, "2024-04-01"],
                                          [4, null, null, null], [5, "a", 1, "2024-03-01"]],
     "fields": ["id integer", "code", "zone integer", "day date"]},
    {"lookup_table": "rate", "key": ["code", "since <= day"], "order_by": "since DESC", "take": "a = price", "defaults": {"a": 0}},
    {"lookup_table": "rate", "key": "zone", "order_by": "price", "take": "b = code"},
    {"lookup_table": "rate", "key": ["zone", "since = day"], "take": "c = price"},
    {"select": ["id", "a", "b", "c"]}, {"write_table": "t"})j")),
      Succeeds());
  EXPECT_EQ(all(), (Lines{"1|1|a|~", "2|3|it's|~", pick("3|0|~|~", "3|0|~|~", "3|2|~|~"), "4|0|~|~", "5|2|a|2"}));
  const std::string zones =
      R"({"rows": [[1], [9]], "fields": "zone integer"}, {"lookup_table": "rate", "key": "zone", )";
  EXPECT_THAT(run(flow_step(zones + R"("take": "price"})")).summary(), HasSubstr("has 2 rows for \"1\""));
  EXPECT_THAT(run(flow_step(zones + R"("order_by": "price", "missing": "reject"})")).summary(),
              HasSubstr("has no row for \"9\""));
}

TEST_P(Conformance, AQueryRunsForEachRow) {
  sql("CREATE TABLE part (owner INTEGER, name VARCHAR(9)); CREATE TABLE t (id INTEGER, name VARCHAR(9), last "
      "VARCHAR(9));"
      "INSERT INTO part VALUES (1, 'a'), (1, 'b'), (2, '?')");
  EXPECT_THAT(run(flow_step(R"j({"rows": [[1], [2], [3], [2]], "fields": "id integer"},
    {"join_query": "SELECT name FROM part WHERE owner = ? AND name <> 'x?' -- why?", "arguments": "id"},
    {"join_query": "SELECT name AS last FROM part WHERE owner = ? ORDER BY name DESC;", "arguments": "id", "most_rows": 1},
    {"write_table": "t"},
    {"query": "SELECT COUNT(*) AS n FROM part WHERE '${TXDATE}' = '2024-06-01'", "name": "count"},
    {"query": "SELECT ? + 1 AS id", "arguments": "n * 10", "from": "count"}, {"write_table": "t"})j")),
              Succeeds());
  EXPECT_EQ(all(), (Lines{"1|a|b", "1|b|b", "2|?|?", "2|?|?", "3|~|~", "31|~|~"}));
}

// Few keys make short runs of distinct ones, and many make long runs, which go through the work table.
TEST_P(Conformance, ChangesInSetsGiveWhatRowByRowWould) {
  for (const unsigned keys : {12U, 900U}) {
    std::mt19937 random(keys);
    const char* key_type = keys < 100 ? "INTEGER" : "VARCHAR(9)";
    sql(fmt::format("DROP TABLE IF EXISTS t; CREATE TABLE t (id {} PRIMARY KEY, v INTEGER CHECK (v <> 13))", key_type));
    std::map<std::string, unsigned> model;
    Json input = Json::array();
    for (unsigned id = 0; id < keys; ++id) {
      model[std::to_string(id)] = 0;
      input.push_back({std::to_string(id), 0, "upsert"});
    }
    std::int64_t rejected = 0;
    for (int i = 0; i < 150; ++i) {
      const std::string id = std::to_string(random() % (keys + keys / 4));
      const unsigned value = random() % 40;
      const std::string action = std::array{"insert", "update", "upsert", "upsert", "upsert", "delete"}[random() % 6];
      input.push_back({id, value, action});
      const bool impossible = action == "insert" ? model.contains(id) : action != "upsert" && !model.contains(id);
      if (impossible || (value == 13 && action != "delete")) {
        ++rejected;
      } else if (action == "delete") {
        model.erase(id);
      } else {
        model[id] = value;
      }
    }
    Ran ran = run(flow_step(fmt::format(R"({{"rows": {}, "fields": ["id", "v integer", "what"]}},
      {{"change_table": "t", "key": "id", "set": "v", "action": "what", "max_errors": 1000}})",
                                        input.dump())));
    ASSERT_THAT(ran, Succeeds());
    Lines expected;
    for (const auto& [id, value] : model) expected.push_back(fmt::format("{}|{}", id, value));
    EXPECT_THAT(all(), ::testing::UnorderedElementsAreArray(expected));
    EXPECT_EQ(ran.counts["rejected"], rejected);
    EXPECT_EQ(
        ran.counts["inserted"] + ran.counts["updated"] + ran.counts["deleted"] + ran.counts["unchanged"] + rejected,
        input.size());
  }
}

TEST_P(Conformance, KeysThatTheDatabaseCallsEqualAreChangedInOrder) {
  sql("CREATE TABLE t (id VARCHAR(9), v INTEGER)");
  EXPECT_THAT(run(flow_step(R"({"rows": [["e", 1], ["E", 2], ["é", 3]], "fields": ["id", "v integer"]},
    {"change_table": "t", "key": "id", "set": "v"})")),
              Succeeds());
  EXPECT_EQ(rows("SELECT v FROM t ORDER BY v"), on("mariadb") ? Lines{"3"} : (Lines{"1", "2", "3"}));
}

TEST_P(Conformance, ADimensionKeepsVersionsAndACombinationGetsOneId) {
  sql("CREATE TABLE dim (sk INTEGER PRIMARY KEY, id INTEGER, name VARCHAR(9), city VARCHAR(9), start_date DATE, "
      "end_date DATE);"
      "CREATE TABLE place (pk INTEGER PRIMARY KEY, city VARCHAR(9)); CREATE TABLE t (n INTEGER, sk INTEGER, pk "
      "INTEGER)");
  EXPECT_THAT(run(flow_step(R"j({"rows": [[1, 7, "Li", "x", "2024-01-01"], [2, 8, "Wu", null, "2024-01-01"],
      [3, 7, "Li", "y", "2024-02-01"], [4, 7, "Lee", "y", "2024-03-01"], [5, 8, "Wu", null, "2024-03-01"]],
     "fields": ["n integer", "id integer", "name", "city", "day date"]},
    {"dimension": "dim", "key": "id", "id": "sk", "type1": "name", "type2": "city", "at": "day"},
    {"combination": "place", "key": "city", "id": "pk"}, {"select": ["n", "sk", "pk"]}, {"write_table": "t"})j")),
              Succeeds());
  EXPECT_EQ(
      rows("SELECT * FROM dim ORDER BY sk"),
      (Lines{"1|7|Lee|x|1900-01-01|2024-02-01", "2|8|Wu|~|1900-01-01|9999-12-31", "3|7|Lee|y|2024-02-01|9999-12-31"}));
  EXPECT_EQ(all(), (Lines{"1|1|1", "2|2|2", "3|3|3", "4|3|3", "5|2|2"}));
  EXPECT_THAT(run(flow_step(R"j({"rows": [[1, 7, "2024-01-31"], [2, 7, "2024-02-01"], [3, 9, "2024-02-01"]],
     "fields": ["n integer", "id integer", "day date"]},
    {"dimension": "dim", "key": "id", "id": "sk", "at": "day", "update": false, "take": "city"},
    {"combination": "place", "key": "city", "id": "pk"}, {"select": ["n", "sk", "pk"]}, {"write_table": "t", "mode": "replace"})j")),
              Succeeds());
  EXPECT_EQ(all(), (Lines{"1|1|1", "2|3|3", "3|~|2"}));
}

TEST_P(Conformance, AFlowRunsSqlFirstForEachRowAndLast) {
  sql("CREATE TABLE t (id INTEGER PRIMARY KEY, name VARCHAR(30)); INSERT INTO t VALUES (1, 'old')");
  Ran ran = run(flow_step(
      R"j({"rows": [[1, "a'); DROP TABLE t; --"], [1, "again"], [-2, null]], "fields": ["id integer", "name"]},
    {"sql": "DELETE FROM t"}, {"sql": "INSERT INTO t VALUES (0-?, ?)", "arguments": ["id", "name"], "max_errors": 1},
    {"sql": "UPDATE t SET name = '${TXDATE}' WHERE name IS NULL", "when": "last"})j"));
  EXPECT_EQ(ran.summary(), "2 inserted, 1 updated, 1 deleted, 1 rejected");
  EXPECT_EQ(all(), (Lines{"-1|a'); DROP TABLE t; --", "2|2024-06-01"}));
}

TEST_P(Conformance, AFlowCallsFunctionsAndProcedures) {
  sql("CREATE TABLE t (id INTEGER, b INTEGER, c INTEGER)");
  const bool has_procedures = !on("sqlite") && !standard();
  if (has_procedures) {
    db().execute(
        pick("", "CREATE PROCEDURE twice(a BIGINT, INOUT b BIGINT, OUT c BIGINT) LANGUAGE SQL AS 'SELECT b * 2, a + 1'",
             "CREATE PROCEDURE twice(a BIGINT, INOUT b BIGINT, OUT c BIGINT) SET b = b * 2, c = a + 1"));
  }
  const std::string procedure =
      R"({"call": "twice", "arguments": ["id", "inout b integer", "out c integer"]}, {"select": ["id", "b = b_1", "c"]},)";
  EXPECT_THAT(
      run(flow_step(
          R"({"rows": [[-4]], "fields": "id integer"}, {"call": "abs", "arguments": "id", "result": "b integer"},)" +
          (has_procedures ? procedure : "") + R"({"write_table": "t"})")),
      Succeeds());
  EXPECT_EQ(all(), Lines{has_procedures ? "-4|8|-3" : "-4|4|~"});
}

}  // namespace
}  // namespace etl::test
