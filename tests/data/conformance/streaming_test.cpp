// Queries whose rows are taken as they come.

#include <csignal>

#include "base/text.hpp"
#include "conformance.hpp"
#include "support/eventually.hpp"

namespace etl::test {
namespace {

Lines lines_of(data::Cursor& cursor) {
  Lines lines;
  for (data::TextRows rows; cursor.next(rows);) {
    for (std::size_t i = 0; i < rows.fields.size(); ++i) {
      const std::string_view field = rows.fields[i];
      lines.push_back(cursor.columns()[i % rows.width].name + "=" + std::string(data::is_null(field) ? "~" : field));
    }
  }
  return lines;
}

TEST_P(Conformance, MariadbStreamsEveryValueAsItsDriverGivesIt) {
  if (!on("mariadb")) GTEST_SKIP() << "only its streams take another way than its queries";
  sql("SET sql_mode = ''");
  sql("CREATE TABLE t (id INTEGER, tiny TINYINT UNSIGNED, big BIGINT UNSIGNED, filled INTEGER(6) ZEROFILL, "
      "exact DECIMAL(65,30), single FLOAT, fixed FLOAT(7,2), twice DOUBLE, day DATE, clock TIME, fine TIME(3), "
      "moment DATETIME(6), stamp TIMESTAMP NULL, yr YEAR, flag BIT, bits BIT(12), code CHAR(5), name VARCHAR(900), "
      "story LONGTEXT, raw BINARY(3), bytes LONGBLOB, choice ENUM('a', 'b'), choices SET('a', 'b'), doc JSON, "
      "place POINT, address INET6, tag UUID) CHARSET utf8mb4");
  sql("INSERT INTO t (id) VALUES (1)");
  sql("INSERT INTO t VALUES (2, 255, 18446744073709551615, 42, -12345678901234567890.000000000000000000000000000001, "
      "16777215, 1.25, -1.7976931348623157e308, '0001-01-01', '-838:59:59', '25:00:00.120', "
      "'9999-12-31 23:59:59.000001', '2024-06-01 08:00', 2024, 1, 2748, 'a ', REPEAT('é', 256), REPEAT('话', 70000), "
      "x'00', REPEAT(x'00ff', 9000), 'b', 'a,b', '[1]', POINT(1, 2), '::1', '123e4567-e89b-12d3-a456-426655440000')");
  sql("INSERT INTO t VALUES (3, 0, 0, 0, 0, 1e-30, 0, 0.1e0 + 0.2e0, '0000-00-00', 0, 0, '0000-00-00', '0000-00-00', "
      "0, 0, 0, '', REPEAT('x', 513), '', '', '', '', '', '{}', NULL, NULL, NULL)");
  const std::string query = "SELECT *, NULL AS nothing, twice / 3 AS third, id > 1 AS test FROM t ORDER BY id -- end";
  const Lines whole = lines_of(*db().open(query));
  EXPECT_THAT(whole, ::testing::IsSupersetOf({"single=16777215", "twice=0.30000000000000004", "day=0000-00-00"}));
  EXPECT_THAT(lines_of(*db().stream(query)), ::testing::ElementsAreArray(whole));
}

TEST_P(Conformance, AStreamThatIsGivenUpLeavesMariadbsTransactionWhole) {
  if (GetParam().name != "mariadb_fast") GTEST_SKIP() << "this is MariaDB's fast path";
  sql("CREATE TABLE t (id INTEGER, v INTEGER)");
  db().begin();
  // The first would never end, and the server has sent all of the last before it is stopped.
  for (const char* table : {"seq_1_to_9000000000000", "seq_1_to_100000", "seq_1_to_3"}) {
    sql("INSERT INTO t VALUES (1, 1)");
    db().stream(fmt::format("SELECT * FROM {}", table));
  }
  EXPECT_EQ(lines_of(*db().stream("SELECT COUNT(*) AS n, SLEEP(0.001) AS stopped FROM t")),
            (Lines{"n=3", "stopped=0"}));
  db().commit();
  EXPECT_EQ(all().size(), 3);
}

TEST_P(Conformance, TerminationCancelsAStreamOnTheServer) {
  if (on("sqlite")) GTEST_SKIP() << "it has no server";
  StepProcess step(
      "run",
      request(
          Json{{"plugin", "export"}, {"query", slow_statement()}, {"folder", "out"}, {"data_file", "x.dat"}}.dump()));
  ASSERT_TRUE(eventually([&] { return slow_statement_runs(); })) << step.finish().summary();
  ::kill(step.pid(), SIGTERM);
  EXPECT_THAT(step.finish().summary(), ::testing::AllOf(HasSubstr("failed"), HasSubstr("cancelled")));
  EXPECT_FALSE(slow_statement_runs());
  EXPECT_FALSE(fs::exists(home.root() / "out/x.dat"));
}

TEST_P(Conformance, MariadbStreamsInASessionThatMayOnlyRead) {
  if (!on("mariadb")) GTEST_SKIP() << "only its generic path needs a temporary table";
  sql("SET SESSION TRANSACTION READ ONLY");
  std::string notices;
  db().on_notice = [&](std::string_view notice) { notices += notice; };
  const std::string query = "SELECT seq AS twice, seq AS twice FROM seq_1_to_50000";
  EXPECT_EQ(db().stream(query)->finish(), 50'000);
  EXPECT_EQ(notices.find("held in memory") != std::string::npos, GetParam().name == "mariadb_generic") << notices;
}

TEST_P(Conformance, EtlctlSqlRunsWritesThatBeginLikeQueries) {
  sql("CREATE TABLE t (id INTEGER, v INTEGER)");
  const std::string script =
      pick("WITH w AS (SELECT 1, 2) INSERT INTO t SELECT * FROM w; SELECT * FROM t",
           "SELECT 1 AS id, 2 AS v INTO u; WITH w AS (SELECT * FROM u) INSERT INTO t SELECT * FROM w; SELECT * FROM t",
           "SELECT 1 INTO @id; INSERT INTO t VALUES (@id, 2); SELECT * FROM t");
  const Finished ran = run_program({.argv = {install_prefix() / "bin/etlctl", "--home", home.root(), "sql", script}});
  EXPECT_EQ(ran.out + ran.err, "1|2\n");
}

TEST_P(Conformance, AnErrorAfterTheFirstRowsFailsTheStream) {
  const std::string query = pick(
      "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 90000) "
      "SELECT ABS(-9223372036854775807 - i / 90000) FROM n",
      "SELECT 9223372036854775807 + i / 90000 FROM generate_series(1, 90000) i",
      "SELECT 18446744073709551615 + seq DIV 90000 FROM seq_1_to_90000");
  EXPECT_THAT([&] { db().stream(query)->finish(); },
              ::testing::ThrowsMessage<Error>(HasSubstr(on("sqlite") ? "overflow" : "out of range")));
  EXPECT_EQ(rows("SELECT 1"), Lines{"1"});
}

}  // namespace
}  // namespace etl::test
