#include <random>

#include "conformance.hpp"

namespace etl::test {
namespace {

constexpr const char* kOneTable =
    "CREATE TABLE t (id INTEGER, v VARCHAR(9), start_date DATE, end_date DATE, PRIMARY KEY (id, start_date))";
constexpr const char* kTwoTables =
    "CREATE TABLE t (id INTEGER PRIMARY KEY, v VARCHAR(9), start_date DATE);"
    "CREATE TABLE past (id INTEGER, v VARCHAR(9), start_date DATE, end_date DATE)";

TEST_P(Conformance, FullInputEndsWhatChangedOrWentMissing) {
  sql(kOneTable);
  const std::string options = R"("mode": "history", "key": "id", "input": "full")";
  EXPECT_EQ(load_on("2024-06-01", options, "1|a\n2|b\n3|\n4|d\n"), "4 read, 4 inserted");
  EXPECT_EQ(load_on("2024-06-02", options, "1|A\n3|\n4|\n5|e\n"),
            "4 read, 1 inserted, 2 updated, 1 deleted, 1 unchanged");
  const Lines expected{"1|a|2024-06-01|2024-06-02", "1|A|2024-06-02|9999-12-31", "2|b|2024-06-01|2024-06-02",
                       "3|~|2024-06-01|9999-12-31", "4|d|2024-06-01|2024-06-02", "4|~|2024-06-02|9999-12-31",
                       "5|e|2024-06-02|9999-12-31"};
  EXPECT_EQ(rows("SELECT * FROM t ORDER BY id, start_date"), expected);
  key.delivery = "SRC#2";
  EXPECT_THAT(load(options, "6|f\n"), HasSubstr("full input must come in one delivery"));
}

TEST_P(Conformance, AnOlderDateIsRefusedEvenIfLaterOnesChangedNothing) {
  sql(kOneTable);
  const std::string options = R"("mode": "history", "key": "id", "input": "full")";
  load_on("2024-06-01", options, "1|a\n");
  load_on("2024-06-02", options, "1|a\n");
  EXPECT_THAT(load_on("2024-06-01", options, "1|b\n"), HasSubstr("has reached 2024-06-02"));
  sql("DELETE FROM etl_marks; INSERT INTO t VALUES (2, 'x', '2024-05-01', '2024-06-05')");
  EXPECT_THAT(load_on("2024-06-03", options, "1|b\n"), HasSubstr("has reached 2024-06-05"));
  sql("DELETE FROM t");
  EXPECT_EQ(load_on("2024-05-01", options, "1|b\n"), "1 read, 1 inserted");
}

TEST_P(Conformance, AJobCannotUndoADateThatAnotherAlsoChanged) {
  sql(kOneTable);
  const std::string options = R"("mode": "history", "key": "id")";
  load_on("2024-06-01", options, "1|a\n");
  key.job = "SYS.OTHER";
  EXPECT_EQ(load_on("2024-06-01", options, "2|b\n"), "1 read, 1 inserted");
  EXPECT_THAT(load_on("2024-06-01", options, "2|c\n"), HasSubstr("others have changed the history"));
  EXPECT_EQ(rows("SELECT id, v FROM t ORDER BY id"), (Lines{"1|a", "2|b"}));
}

using State = std::map<int, std::string>;

// Changes some keys of `state` at random, and returns the file that says so.
std::string random_delivery(std::mt19937& random, State& state, bool full) {
  std::string file;
  for (int change = 0; change < 5; ++change) {
    const int id = static_cast<int>(random() % 6);
    const std::string value = Lines{"a", "A", "b", ""}[random() % 4];
    const bool deletes = random() % 4 == 0;
    deletes ? void(state.erase(id)) : void(state[id] = value);
    file += fmt::format("{}|{}|{}\n", id, value, deletes ? "D" : "U");
  }
  if (!full) return file;
  file.clear();
  for (const auto& [id, value] : state) file += fmt::format("{}|{}\n", id, value);
  return file;
}

Lines lines_of(const State& state) {
  Lines lines;
  for (const auto& [id, value] : state) lines.push_back(fmt::format("{}|{}", id, value.empty() ? "~" : value));
  return lines;
}

// Each date is first loaded with wrong data, and then corrected. Incremental input comes in two parts.
TEST_P(Conformance, HistoryGivesBackTheStateOfEveryDate) {
  std::mt19937 random(1);
  for (const int shape : {0, 1, 2, 3}) {
    const bool two_tables = shape >= 2;
    const bool full = shape % 2 == 1;
    sql(std::string("DROP TABLE IF EXISTS t; DROP TABLE IF EXISTS past;") + (two_tables ? kTwoTables : kOneTable));
    key.job = fmt::format("SYS.SHAPE{}", shape);
    const std::string options =
        fmt::format(R"("mode": "history", "key": "id", {}, {})", full ? R"("input": "full")" : R"("flag": "op")",
                    two_tables ? R"("history_table": "past")" : R"("open_end": null)");
    std::map<std::string, State> states;
    State state;
    for (int day = 1; day <= 4; ++day) {
      const std::string date = fmt::format("2024-06-0{}", day);
      for (int attempt = 0; attempt < 2; ++attempt) {
        states[date] = state;
        key.delivery = "SRC#1";
        ASSERT_THAT(load_on(date, options, random_delivery(random, states[date], full)), Not(HasSubstr("failed")));
        key.delivery = "SRC#2";
        if (!full) {
          ASSERT_THAT(load(options, random_delivery(random, states[date], full)), Not(HasSubstr("failed")));
        }
      }
      state = states[date];
    }
    const std::string versions =
        two_tables ? "(SELECT * FROM past UNION ALL SELECT id, v, start_date, NULL FROM t) u" : "t";
    for (const auto& [date, expected] : states) {
      EXPECT_EQ(
          rows(fmt::format(
              "SELECT id, v FROM {0} WHERE start_date <= '{1}' AND (end_date > '{1}' OR end_date IS NULL) ORDER BY id",
              versions, date)),
          lines_of(expected))
          << "shape " << shape << " on " << date;
    }
    EXPECT_EQ(rows("SELECT id FROM " + versions + " WHERE end_date <= start_date"), Lines{});
  }
}

TEST_P(Conformance, RerunningTheLatestDateGivesTheSameTablesAsRunningItOnce) {
  sql(kTwoTables);
  const std::string options = R"("mode": "history", "key": "id", "flag": "op", "history_table": "past")";
  load_on("2024-06-01", options, "1|a|I\n2|b|I\n3|c|I\n");
  load_on("2024-06-02", options, "1||D\n3|wrong|U\n5|wrong|I\n");
  for (int run = 0; run < 2; ++run) {
    EXPECT_EQ(load_on("2024-06-02", options, "1|x|U\n2||D\n4|d|I\n"), "3 read, 1 inserted, 1 updated, 1 deleted");
    EXPECT_EQ(all(), (Lines{"1|x|2024-06-02", "3|c|2024-06-01", "4|d|2024-06-02"}));
    EXPECT_EQ(rows("SELECT * FROM past ORDER BY id"),
              (Lines{"1|a|2024-06-01|2024-06-02", "2|b|2024-06-01|2024-06-02"}));
  }
}

}  // namespace
}  // namespace etl::test
