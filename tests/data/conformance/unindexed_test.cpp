#include "conformance.hpp"

namespace etl::test {
namespace {

// Together the keys are longer than an entry of MariaDB's indexes, and they differ only at their ends.
TEST_P(Conformance, MergesByLongKeysWithNoIndex) {
  const std::string columns = "a VARCHAR(400), b VARCHAR(400), c VARCHAR(400), v INTEGER";
  const std::string start(300, 'k');
  const auto line = [&](char last, int value) { return fmt::format("{0}|{0}|{0}{1}|{2}\n", start, last, value); };
  sql("CREATE TABLE t (" + columns + ")");
  const std::string upsert = R"("mode": "upsert", "key": ["a", "b", "c"])";
  EXPECT_EQ(load(upsert, line('1', 1) + line('2', 2)), "2 read, 2 inserted");
  EXPECT_EQ(load(upsert, line('2', 3) + line('3', 4)), "2 read, 1 inserted, 1 updated");
  EXPECT_EQ(rows("SELECT v FROM t ORDER BY c"), (Lines{"1", "3", "4"}));

  sql("DROP TABLE t; CREATE TABLE t (" + columns + ", start_date DATE, end_date DATE)");
  const std::string history = R"("mode": "history", "input": "full", "key": ["a", "b", "c"])";
  load_on("2024-06-01", history, line('1', 1) + line('2', 2));
  load_on("2024-06-02", history, line('2', 3));
  EXPECT_EQ(rows("SELECT v, end_date FROM t ORDER BY v"), (Lines{"1|2024-06-02", "2|2024-06-02", "3|9999-12-31"}));
}

}  // namespace
}  // namespace etl::test
