// Merges of enough changes in no order that they are sorted first.

#include "conformance.hpp"

namespace etl::test {
namespace {

constexpr int kRows = 12'000;

// Each of 0 to kRows - 1, once.
int scattered(int line) { return line * 7919 % kRows; }

std::string lines(const std::function<std::string(int line)>& text) {
  std::string all;
  for (int line = 0; line < kRows; ++line) all += text(line) + "\n";
  return all;
}

TEST_P(Conformance, ScatteredUpsertsKeepTheirFlagsAndTheLastOfEachKey) {
  sql("CREATE TABLE t (id INTEGER PRIMARY KEY, v INTEGER)");
  load(R"("mode": "append")", lines([](int line) { return fmt::format("{}|0", 2 * line); }));
  const std::string changes =
      lines([](int line) { return fmt::format("{}|1|{}", scattered(line), scattered(line) % 4 == 0 ? 'D' : 'U'); });
  EXPECT_EQ(load(R"("mode": "upsert", "key": "id", "flag": "op")", "2|5|U\n" + changes + "1|7|U\n"),
            "12002 read, 6000 inserted, 3000 updated, 3000 deleted, 2 duplicate");
  EXPECT_EQ(rows("SELECT v, COUNT(*) FROM t GROUP BY v ORDER BY v"), (Lines{"0|6000", "1|8999", "7|1"}));
}

TEST_P(Conformance, ScatteredFullHistoryEndsWhatChangedOrLeft) {
  sql("CREATE TABLE t (id VARCHAR(9), v INTEGER, start_date DATE, end_date DATE, PRIMARY KEY (id, start_date))");
  const std::string options = R"("mode": "history", "key": "id", "input": "full")";
  load_on("2024-06-01", options, lines([](int line) { return fmt::format("k{}|0", scattered(line)); }));
  load_on("2024-06-02", options,
          lines([](int line) { return fmt::format("k{}|{}", scattered(line) + 100, scattered(line) % 2); }));
  EXPECT_EQ(rows("SELECT start_date, end_date, COUNT(*) FROM t GROUP BY start_date, end_date ORDER BY 1, 2"),
            (Lines{"2024-06-01|2024-06-02|6050", "2024-06-01|9999-12-31|5950", "2024-06-02|9999-12-31|6050"}));
}

TEST_P(Conformance, OnlyALargeMergeRaisesPostgresWorkMemory) {
  if (!on("postgresql") || standard()) GTEST_SKIP() << "this is PostgreSQL's setting";
  sql("CREATE TABLE t (id INTEGER PRIMARY KEY); CREATE TABLE seen (n SERIAL, setting TEXT)");
  const std::string options =
      R"j("mode": "upsert", "key": "id", "after": "INSERT INTO seen (setting) SELECT current_setting('work_mem')")j";
  const std::string many = lines([](int line) { return std::to_string(line); });
  load(options, "1\n");
  load(options, many);
  load(options + R"(, "before": "SET work_mem = '1GB'")", many);
  EXPECT_EQ(rows("SELECT setting FROM seen ORDER BY n"), (Lines{"4MB", "64MB", "1GB"}));
}

TEST_P(Conformance, ScatteredRowsMayReferToEarlierLines) {
  sql("CREATE TABLE t (id BIGINT PRIMARY KEY, parent BIGINT, FOREIGN KEY (parent) REFERENCES t (id))");
  const std::string tree = lines([](int line) { return fmt::format("{}|{}", scattered(line), scattered(line / 2)); });
  EXPECT_EQ(load(R"("mode": "upsert", "key": "id")", tree), "12000 read, 12000 inserted");
  if (!on("sqlite")) return;
  // In another order it would search the whole table for each new row's children.
  EXPECT_EQ(rows("SELECT id FROM t ORDER BY rowid LIMIT 3"), (Lines{"0", "7919", "3838"}));
}

}  // namespace
}  // namespace etl::test
