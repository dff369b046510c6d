// Reruns that the ledger alone cannot judge.

#include <fmt/chrono.h>

#include "flow_steps.hpp"

namespace etl::test {
namespace {

TEST_P(Conformance, ARerunOfInsertsIsRefusedOnlyWhileTheTableHasThem) {
  sql("CREATE TABLE t (id INTEGER, name VARCHAR(9), fee DECIMAL(9,2), day DATE, seen TIMESTAMP NULL, note VARCHAR(9))");
  key.job = "SYS.FEES";
  const auto insert = [&](const std::string& rows) {
    Ran ran = run(flow_step(R"({"rows": )" + rows + R"j(,
      "fields": ["id integer", "name", "fee decimal(9,2)", "day date", "seen timestamp", "note"]},
      {"change_table": "t", "key": "id", "action": "'insert'", "set": ["name", "fee", "day", "seen", "note"]})j"));
    ++key.generation;
    return ran;
  };
  const std::string old_row = R"([1, "it's", "1.50", "2024-06-01", "2024-06-01 10:00:00", null])";
  const std::string new_row = R"([2, "b", "2", "2024-06-01", null, "x"])";
  EXPECT_THAT(insert("[" + old_row + "]"), Succeeds());
  EXPECT_THAT(insert("[" + new_row + "," + old_row + "]").summary(),
              HasSubstr("still has rows that it would add again"));
  EXPECT_THAT(insert("[" + new_row + "]"), Succeeds());
  sql("DELETE FROM t WHERE id = 1");
  EXPECT_THAT(insert("[" + old_row + "]"), Succeeds());
  EXPECT_EQ(rows("SELECT id FROM t ORDER BY id"), (Lines{"1", "2"}));
}

TEST_P(Conformance, ARerunOfInsertsGoesOnIfAKeyOrADeleteKeepsThemSingle) {
  sql("CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER); CREATE TABLE u (id INTEGER)");
  key.job = "SYS.FEES";
  for (; key.generation <= 2; ++key.generation) {
    EXPECT_THAT(run(flow_step(R"({"rows": [[1, "D"], [1, "I"]], "fields": ["id integer", "flag"]},
      {"change_table": "u", "key": "id", "action": "flag", "missing": "skip"}, {"limit": 1},
      {"change_table": "t", "key": "id", "action": "'insert'", "max_errors": 1})")),
                Succeeds());
    EXPECT_EQ(rows("SELECT id FROM t UNION ALL SELECT id FROM u"), (Lines{"1", "1"}));
  }
}

TEST_P(Conformance, TheSameFilesAreNotPassedOverOnceTheJobMayHaveDeletedTheirRows) {
  sql("CREATE TABLE t (id INTEGER, day INTEGER); INSERT INTO t VALUES (0, 31)");
  key.job = "SYS.FEES";
  const auto run_job = [&] {
    key.step = 1;
    EXPECT_THAT(run(R"({"plugin": "sql", "sql": "DELETE FROM t WHERE day = 1 AND id = 2"})"), Succeeds());
    key.step = 2;
    std::string summary = load("", "1|1\n2|1\n");
    ++key.generation;
    return summary;
  };
  EXPECT_EQ(run_job(), "2 read, 2 inserted");
  EXPECT_THAT(run_job(), HasSubstr("has since deleted rows from it"));
  EXPECT_THAT(run_job(), HasSubstr("has since deleted rows from it"));
}

TEST_P(Conformance, TheSameFilesArePassedOverIfTheJobDeletesFromAnotherTable) {
  sql("CREATE TABLE t (id INTEGER); CREATE TABLE t_work (id INTEGER)");
  key.job = "SYS.FEES";
  for (; key.generation <= 2; ++key.generation) {
    key.step = 1;
    EXPECT_THAT(run(R"j({"plugin": "sql", "sql": ["INSERT INTO t_work VALUES (7), (8)",
      "DELETE FROM t_work WHERE id NOT IN (SELECT id FROM t)"]})j"),
                Succeeds());
    key.step = 2;
    EXPECT_THAT(run(R"({"plugin": "load", "table": "t"})", {"1\n"}), Succeeds());
  }
  EXPECT_EQ(rows("SELECT id FROM t"), Lines{"1"});
}

TEST_P(Conformance, InsertsThatComeOneByOneAreKnownByTheTimeOfTheEarlierRun) {
  sql("CREATE TABLE t (id INTEGER, loaded TIMESTAMP NULL)");
  key.job = "SYS.FEES";
  const auto insert = [&](const std::string& allowed = "no") {
    // Each run has a time of its own. The first chunk has a single insert.
    const std::string now = fmt::format("{:%F %T}", fmt::localtime(std::time(nullptr) + 5 * key.generation));
    StepRequest asked =
        request(flow_step(R"j({"rows": [[0]], "fields": ["x integer"], "repeat": 6000}, {"sequence": "n"},
      {"change_table": "t", "key": "id = n", "action": "case when n in (1, 3000, 6000) then 'insert' end",
       "set": "loaded = cast(')j" +
                          now + R"j(' as timestamp)"})j"));
    asked.parameters["ALLOW_REPEATED_ROWS"] = allowed;
    ++key.generation;
    return run(asked);
  };
  EXPECT_THAT(insert(), Succeeds());
  EXPECT_THAT(insert().summary(), HasSubstr("ALLOW_REPEATED_ROWS=yes"));
  EXPECT_EQ(all().size(), 3);
  // Now they are another day's copy.
  sql("UPDATE t SET loaded = '2024-05-31 02:00:00'");
  EXPECT_THAT(insert(), Succeeds());
  EXPECT_THAT(insert("yes"), Succeeds());
  EXPECT_EQ(all().size(), 9);
}

}  // namespace
}  // namespace etl::test
