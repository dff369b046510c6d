#include "conformance.hpp"

namespace etl::test {
namespace {

TEST_P(Conformance, EachCheckPassesOnGoodDataAndNamesWhatIsBad) {
  sql("CREATE TABLE parent (code VARCHAR(4)); INSERT INTO parent VALUES ('a'), ('a');"
      "CREATE TABLE t (id INTEGER, kind VARCHAR(4), fee DECIMAL(9,2), day DATE);"
      "INSERT INTO t VALUES (1, 'a', 0.1, '2024-05-29'), (2, 'a', 0.2, '2024-05-31'), (3, NULL, 0.3, '2024-06-01'), "
      "(3, 'b', NULL, '2024-06-01')");
  const auto check = [&](const std::string& entry) {
    return run(R"({"plugin": "check", "table": "t", "checks": [{)" + entry + "}]}").message;
  };
  const std::string earlier = R"(, "where": "day < ${TXDATE}")";
  for (const std::string& good :
       Lines{R"("rows": {"min": 4, "max": 4})", R"("unique": ["id", "kind"])", R"("unique": "id")" + earlier,
             R"("not_null": ["id", "day"])",
             R"("references": {"columns": "kind", "table": "parent", "to": "code"}, "where": "fee > 0")",
             R"("equal": ["SELECT COUNT(*), SUM(fee) FROM t WHERE id < 3", "SELECT 2, fee FROM t WHERE fee = 0.3"])",
             R"("equal": ["SELECT 100", "SELECT 101"], "tolerance": 1)",
             R"("deviation": {"date_column": "day", "percent": 100})",
             R"json("deviation": {"date_column": "day", "measure": "SUM(fee)", "days": 1, "percent": 51})json"}) {
    EXPECT_EQ(check(good), "1 of 1 check passed") << good;
  }
  for (const auto& [bad, message] : std::vector<std::pair<std::string, std::string>>{
           {R"("rows": {"min": 3})" + earlier, "has 2 rows, fewer than 3"},
           {R"("rows": {"max": 3})", "has 4 rows, more than 3"},
           {R"("unique": "id")", "has 1 repeated values of id, such as \"3\""},
           {R"("not_null": ["kind", "fee"])", "has 2 rows with NULL in kind or fee"},
           {R"("references": {"columns": "kind", "table": "parent", "to": "code"})", "parent, such as \"b\""},
           {R"("equal": ["SELECT 9007199254740992", "SELECT 9007199254740993"])",
            "are 9007199254740992 and 9007199254740993"},
           {R"("equal": ["SELECT SUM(fee) FROM t WHERE id = 0", "SELECT 0"])", "are NULL and 0"},
           {R"("deviation": {"date_column": "day", "percent": 99})", "is 2 against an average of 1 over 2 days"}}) {
    EXPECT_THAT(check(bad), HasSubstr(message));
  }
}

TEST_P(Conformance, ACheckMayOnlyWarnAndEveryCheckRuns) {
  sql("CREATE TABLE t (id INTEGER, v VARCHAR(4))");
  const std::string warning = R"({"name": "soft", "rows": {"min": 1}, "on_failure": "warn"})";
  const Ran warned = run(R"({"plugin": "check", "table": "t", "checks": [)" + warning + "]}");
  EXPECT_EQ(warned.outcome, StepOutcome::Done);
  EXPECT_THAT(warned.warnings, ::testing::ElementsAre(HasSubstr("soft: ")));
  const Ran failed = run(
      R"({"plugin": "check", "table": "t", "checks": [{"rows": {"min": 1}}, {"rows": {"min": 2}}, )" + warning + "]}");
  EXPECT_THAT(failed.summary(), ::testing::ContainsRegex("^failed: check 1: .*; check 2: "));
  EXPECT_EQ(failed.warnings.size(), 1U);
}

}  // namespace
}  // namespace etl::test
