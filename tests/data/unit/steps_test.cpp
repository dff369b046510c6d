#include <csignal>

#include "base/text.hpp"
#include "data/support/step_rig.hpp"
#include "host/plugin_host.hpp"
#include "source_dir.hpp"
#include "support/eventually.hpp"

namespace etl::test {
namespace {

using ::testing::ElementsAre;

class Steps : public StepRig {
 protected:
  // What `etlstep check` says of each.
  Lines check(const Lines& steps) {
    Json order;
    order["home"] = home.root().native();
    for (const std::string& step : steps) order["steps"].push_back(request(step).step);
    const std::string answer = StepProcess("check", order).answer();
    Lines problems;
    for (const std::string_view line : split(trim(answer), '\n')) problems.push_back(Json::parse(line));
    return problems;
  }
  std::string exported(const std::string& options) {
    const Ran ran = run(R"({"plugin": "export", "table": "t", "folder": "out", "data_file": "x", )" + options + "}");
    return ran.outcome == StepOutcome::Done ? read_file(folder.path() / "out/x") : ran.message;
  }
};

TEST_F(Steps, ABrokenPluginIsNamedWithItsFault) {
  EXPECT_THAT(
      check({R"({"plugin": "wrong_version"})", R"({"plugin": "no_entry"})", R"({"plugin": "laod"})",
             R"({"plugin": "../plugins/outside"})", R"({"plugin": "doubler", "than": 1})", R"({"plugin": "doubler"})",
             R"({"plugin": "outside", "any": 1})"}),
      ElementsAre(HasSubstr("ABI version 99, but this release has version 1"), HasSubstr("exports no etl_plugin_entry"),
                  HasSubstr("did you mean \"load\""), HasSubstr("cannot name a plugin"),
                  HasSubstr("did you mean \"then\""), "\"then\" is required", ""));
  EXPECT_THAT(run(R"({"plugin": "wrong_version"})").summary(), HasSubstr("failed: "));
}

TEST_F(Steps, OptionsAreCheckedWithoutTouchingTheDatabase) {
  const auto load = [](const char* options) {
    return fmt::format(R"({{"plugin": "load", "table": "t", {}}})", options);
  };
  EXPECT_THAT(
      check({load(R"("mode": "replace")"), load(R"("mode": "upsert")"), load(R"("encoding": "gbk//IGNORE")"),
             load(R"("date_format": "YY-MM")"),
             load(R"("mode": "history", "key": "k", "input": "full", "max_rejects": 1)"),
             load(R"("defaults": {"fee": 0.1})"), R"({"plugin": "sql", "sql": "SELECT ${LATER}; COMMIT; SELECT 2"})",
             R"({"plugin": "sql", "sql": "-- nothing"})",
             R"({"plugin": "copy", "table": "t", "from_table": "s", "from_connection": "warehous"})",
             R"({"plugin": "check", "table": "t", "checks": [{"unique": "a", "not_null": "a"}]})"}),
      ElementsAre("", HasSubstr("\"key\" is required"), HasSubstr("\"encoding\" cannot be"),
                  HasSubstr("parts of YYYY-MM-DD"), HasSubstr("must be 0 with full input"),
                  HasSubstr("in double quotes"), HasSubstr("line 1: COMMIT would break"), HasSubstr("no statement"),
                  HasSubstr("did you mean \"warehouse\""), HasSubstr("exactly one of")));
  EXPECT_FALSE(fs::exists(home.warehouse_file()));
}

TEST_F(Steps, AStepOutsideTheWarehouseIsNeverRepeatedUnasked) {
  const fs::path trace = folder.path() / "trace";
  StepRequest step =
      request(fmt::format(R"({{"plugin": "outside", "path": "{}", "crash": true}})", trace.native()), {"data"});
  EXPECT_THAT(run(step).summary(), HasSubstr("killed by signal"));
  step.step.options.erase("crash");
  EXPECT_EQ(run(step).outcome, StepOutcome::Interrupted);
  step.idempotent = true;
  for (int attempt = 0; attempt < 2; ++attempt) EXPECT_EQ(run(step).summary(), "1 lines");
  EXPECT_EQ(read_file(trace), "20240531 a file unknown\n20240531 a file unknown\n");
  EXPECT_FALSE(fs::exists(home.warehouse_file()));
  Json order = Json::parse(R"({"home_id": "home-1", "runs": [{"job": "SYS.JOB1", "date": "2024-06-01"}],
                               "generation_limit": 100, "left_out": {}})");
  order["home"] = home.root().native();
  EXPECT_EQ(StepProcess("forget", order).answer(), "{\"problems\":{},\"removed\":1}\n");
}

TEST_F(Steps, APluginCannotCommitOrWriteWhatDoesNotFit) {
  sql("CREATE TABLE t (id INTEGER, v TEXT); CREATE TABLE u (id INTEGER, v VARCHAR(2)); INSERT INTO t VALUES (1, 'a')");
  EXPECT_THAT(run(R"({"plugin": "doubler", "then": "commit"})").summary(), HasSubstr("failed: COMMIT is not allowed"));
  sql("INSERT INTO t VALUES (2, 'long')");
  EXPECT_THAT(run(R"({"plugin": "doubler", "then": "return"})").summary(),
              HasSubstr("column v: \"long\" has 4 characters"));
  EXPECT_EQ(rows("SELECT * FROM u"), Lines{});
}

TEST_F(Steps, SqlFromAFileLogsEachStatement) {
  StepRequest step = request(R"({"plugin": "sql", "file": "fees.sql"})");
  step.step.attachments["fees.sql"] =
      "CREATE TABLE t (id INT);\r\n-- two\r\nINSERT INTO t\r\n  VALUES (1), (2);\r\nCREATE INDEX i ON t "
      "(id);\r\nSELECT * FROM t";
  const Ran ran = run(step);
  EXPECT_EQ(ran.summary(), "2 inserted");
  EXPECT_THAT(
      ran.log,
      ::testing::ContainsRegex(
          R"(fees.sql line 3: INSERT INTO t VALUES \(1\), \(2\): 2 rows in [0-9.]+m?s.*line 5: .*: 0 rows.*line 6: .*: 2 rows)"));
}

TEST_F(Steps, TheEmbeddedWarehouseIsDurableAndWaitsForALock) {
  sql("CREATE TABLE t (id INT)");
  EXPECT_EQ(rows("SELECT * FROM pragma_page_size, pragma_journal_mode, pragma_synchronous"), Lines{"16384|delete|3"});
  run(R"({"plugin": "sql", "sql": "SELECT 1"})");
  db().begin();
  StepProcess waiting("run", request(R"({"plugin": "load", "table": "t"})", {"1\n"}));
  StepProcess cancelled("run", request(R"({"plugin": "sql", "sql": "DELETE FROM t"})"));
  ASSERT_TRUE(
      eventually([&] { return waiting.log().starts_with("waiting") && cancelled.log().starts_with("waiting"); }));
  ::kill(cancelled.pid(), SIGTERM);
  EXPECT_EQ(cancelled.finish().summary(), "failed: cancelled");
  db().commit();
  EXPECT_EQ(waiting.finish().summary(), "1 read, 1 inserted");
}

TEST_F(Steps, AFullDatabaseIsReportedAsSuch) {
  sql("CREATE TABLE t (id INT, v TEXT)");
  const Ran ran = run(R"({"plugin": "load", "table": "t", "before": "PRAGMA max_page_count = 8"})",
                      {"1|" + std::string(500'000, 'x')});
  EXPECT_EQ(ran.outcome, StepOutcome::Failed);
  EXPECT_TRUE(ran.out_of_space) << ran.message;
  EXPECT_FALSE(run(R"({"plugin": "load", "table": "t"})", {"x|"}).out_of_space);
}

TEST_F(Steps, ARowThatSqliteWouldIgnoreIsRejected) {
  sql("CREATE TABLE t (id INT UNIQUE ON CONFLICT IGNORE)");
  EXPECT_EQ(load(R"("max_rejects": 1)", "1\n1\n2\n"), "3 read, 2 inserted, 1 rejected");
}

TEST_F(Steps, AnAppendWhoseLedgerWasCleanedIsRefusedUnlessNothingCouldDouble) {
  sql("CREATE TABLE t (id INT, day DATE)");
  for (const char* options : {R"("columns": "id")", R"("date_column": "day")"}) {
    const auto rerun = [&] {
      StepRequest step = request(fmt::format(R"({{"plugin": "load", "table": "t", {}}})", options), {"1\n"});
      step.ledger_cleaned = true;
      return run(step).summary();
    };
    sql("DELETE FROM t");
    EXPECT_EQ(rerun(), "1 read, 1 inserted");
    EXPECT_THAT(rerun(), HasSubstr("cleaned away"));
  }
}

TEST_F(Steps, ARerunResumesAppendsThatTheFirstRunDidNotReach) {
  sql("CREATE TABLE t (id INT)");
  key.job = "SYS.TWO";
  const auto step = [&](int number) {
    key.step = number;
    return run(fmt::format(R"({{"plugin": "load", "table": "t", "files": "F{}.*"}})", number), {"1\n", "2\n"})
        .summary();
  };
  step(1);
  ++key.generation;
  EXPECT_EQ(step(1), "0 read");
  EXPECT_EQ(step(2), "1 read, 1 inserted");
  EXPECT_THAT(step(3), HasSubstr("no file of the delivery matches F3.*"));
  EXPECT_EQ(rows("SELECT * FROM t"), (Lines{"1", "2"}));
}

TEST_F(Steps, AnExportRefusesWhatItsFormatCannotHoldAndLeavesNoFile) {
  sql("CREATE TABLE t (v TEXT, n DECIMAL(9,2)); INSERT INTO t VALUES ('a', 1), ('b|€𠮷', -2.5)");
  EXPECT_THAT(exported(R"("header": true)"), HasSubstr("row 2, column v: \"b|€𠮷\" holds the delimiter"));
  EXPECT_THAT(exported(R"("delimiter": ",", "encoding": "gbk")"), HasSubstr("cannot be written in gbk"));
  EXPECT_THAT(exported(R"("format": "fixed", "widths": [8, 5])"), HasSubstr("takes 9 bytes, but its width is 8"));
  EXPECT_TRUE(fs::is_empty(folder.path() / "out"));
  EXPECT_EQ(exported(R"("format": "fixed", "widths": [9, 6])"), "a          1.00\nb|€𠮷 -2.50\n");
}

TEST_F(Steps, CsvForPeopleKeepsTextFromRunningAsAFormula) {
  sql("CREATE TABLE t (v TEXT, n INT); INSERT INTO t VALUES ('=1+1', -2)");
  EXPECT_EQ(exported(R"("format": "csv")"), "\xEF\xBB\xBF'=1+1,-2\n");
  EXPECT_EQ(exported(R"("format": "csv", "deliver_as": "OUT")"), "=1+1,-2\n");
  EXPECT_EQ(read_file(folder.path() / "out/dir.OUT.20240601"), "x 8 1\n");
}

TEST_F(Steps, AnExportKeepsALoneNullAndWarnsOfBlurredText) {
  sql("CREATE TABLE t (v TEXT); INSERT INTO t VALUES (NULL), ('a ')");
  const Ran ran = run(R"({"plugin": "export", "query": "SELECT v FROM t", "folder": "out", "deliver_as": "OUT"})");
  EXPECT_THAT(ran.warnings, ElementsAre(HasSubstr("1 text empty or ending in spaces")));
  EXPECT_EQ(load(R"("mode": "replace")", read_file(folder.path() / "out/OUT_20240601.dat")),
            "2 read, 2 inserted, 2 deleted");
}

TEST_F(Steps, TheSchemaAndTheManualListEveryOption) {
  const Json schema = Json::parse(read_file(ETL_SOURCE_DIR "/config/schema/steps.schema.json"));
  std::string manual;
  for (const char* page : {"steps", "loading", "file-formats"})
    manual += read_file(fmt::format(ETL_SOURCE_DIR "/docs/{}.md", page));
  for (const char* name : {"load", "sql", "export", "copy", "check"}) {
    Lines known;
    for (const char* const* option = data::load_plugin(name, {}).option_keys; *option != nullptr; ++option) {
      known.emplace_back(*option);
      EXPECT_NE(manual.find("`" + known.back() + "`"), std::string::npos) << *option;
    }
    Lines listed;
    for (const auto& property : schema["definitions"][name]["properties"].items()) {
      // The keys that every step has are only let through here.
      if (property.value().is_object()) listed.push_back(property.key());
    }
    EXPECT_THAT(listed, ::testing::UnorderedElementsAreArray(known)) << name;
  }
}

}  // namespace
}  // namespace etl::test
