#include <fcntl.h>
#include <sys/stat.h>

#include <csignal>

#include "conformance.hpp"
#include "support/eventually.hpp"

namespace etl::test {
namespace {

constexpr const char* kInsertOne = R"json({"plugin": "sql", "sql": "INSERT INTO t VALUES (1, 'a')"})json";
constexpr const char* kTable = "CREATE TABLE t (id INTEGER, v VARCHAR(40))";

// A load that reads a pipe, so that the test decides how far it has got.
class HeldLoad {
 public:
  explicit HeldLoad(StepRequest request) {
    request.files[0].path += ".pipe";
    ::mkfifo(request.files[0].path.c_str(), 0600);
    process.emplace("run", request);
    pipe_ = open_file(request.files[0].path, O_WRONLY);
  }
  // Returns once the load has taken more than its buffers hold, so that rows have reached the database.
  void feed(const std::string& rows) { write_all(pipe_.get(), rows, "the pipe"); }
  Ran finish() {
    pipe_ = {};
    return process->finish();
  }

  std::optional<StepProcess> process;

 private:
  Fd pipe_;
};

std::string many_rows() {
  std::string file;
  for (int i = 0; i < 12'000; ++i) file += fmt::format("{}|a{:120}\n", i, "");
  return file;
}

TEST_P(Conformance, AStepKilledJustAfterItsCommitIsNotRepeated) {
  sql(kTable);
  const StepRequest step = request(R"({"plugin": "load", "table": "t"})", {"1|a\n2|b\n"});
  // Its answer goes to a full pipe, so it cannot report, and it is killed once the rows show.
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe2(ends.data(), O_CLOEXEC), 0);
  const Fd reading(ends[0]);
  const Fd writing(ends[1]);
  write_all(writing.get(), std::string(::fcntl(writing.get(), F_GETPIPE_SZ), 'x'), "the pipe");
  const Fd input = memory_file(dump_json(step));
  const Fd log = memory_file();
  const pid_t pid = spawn({.argv = {etlstep_program(), "run"},
                           .descriptors = {{0, input.get()}, {1, log.get()}, {kStepAnswerFd, writing.get()}}});
  EXPECT_TRUE(eventually([&] { return all().size() == 2; }));
  ::kill(pid, SIGKILL);
  EXPECT_TRUE(WIFSIGNALED(wait_for(pid)));

  const Ran again = run(step);
  EXPECT_EQ(again.summary(), "2 read, 2 inserted");
  EXPECT_THAT(again.log, HasSubstr("not repeated"));
  StepRequest corrected = step;
  corrected.files[0].hash = "other";
  EXPECT_THAT(run(corrected).summary(), HasSubstr("failed: this step has already run"));
  EXPECT_EQ(all(), (Lines{"1|a", "2|b"}));
}

TEST_P(Conformance, AStepKilledInMidLoadLeavesNothing) {
  sql(std::string(kTable) + "; INSERT INTO t VALUES (-1, 'old')");
  const StepRequest step = request(R"({"plugin": "load", "table": "t", "mode": "replace"})", {many_rows()});
  HeldLoad held(step);
  held.feed(many_rows());
  ::kill(held.process->pid(), SIGKILL);
  held.finish();
  EXPECT_EQ(all(), Lines{"-1|old"});
  EXPECT_EQ(run(step).summary(), "12000 read, 12000 inserted, 1 deleted");
}

TEST_P(Conformance, AServerKilledInMidLoadLeavesNothingAndTheRetryLoadsOnce) {
  if (on("sqlite")) GTEST_SKIP() << "there is no server";
  sql(std::string(kTable) + "; INSERT INTO t VALUES (-1, 'old')");
  const StepRequest step = request(R"({"plugin": "load", "table": "t", "mode": "replace"})", {many_rows()});
  HeldLoad held(step);
  held.feed(many_rows());
  session.reset();
  server().crash();
  const Ran cut_off = held.finish();
  EXPECT_EQ(cut_off.status, 0);
  EXPECT_EQ(cut_off.outcome, StepOutcome::Failed) << cut_off.message;
  EXPECT_THAT(run(step).summary(), ::testing::ContainsRegex(R"(failed: cannot connect.*\(connection warehouse\))"));
  server().start();
  EXPECT_EQ(all(), Lines{"-1|old"});
  EXPECT_EQ(run(step).summary(), "12000 read, 12000 inserted, 1 deleted");
  EXPECT_EQ(rows("SELECT COUNT(*) FROM t"), Lines{"12000"});
}

TEST_P(Conformance, AttemptsAtOnceTakeEffectOnce) {
  sql(kTable);
  const StepRequest step = request(kInsertOne);
  std::vector<std::unique_ptr<StepProcess>> attempts(4);
  for (auto& attempt : attempts) attempt = std::make_unique<StepProcess>("run", step);
  for (auto& attempt : attempts) EXPECT_EQ(attempt->finish().summary(), "1 inserted");
  EXPECT_EQ(all(), Lines{"1|a"});
}

TEST_P(Conformance, AScriptMayChooseAnotherSchema) {
  if (on("sqlite") || standard()) GTEST_SKIP() << "there is no statement for it";
  const std::string other = GetParam().name + "_other";
  sql(fmt::format("CREATE SCHEMA {0}; CREATE TABLE {0}.t (id INTEGER)", other));
  const std::string choice = pick("", "SET search_path TO ", "USE ") + other;
  EXPECT_EQ(run(R"({"plugin": "sql", "sql": ")" + choice + R"json(; INSERT INTO t VALUES (1)"})json").summary(),
            "1 inserted");
  EXPECT_EQ(rows("SELECT state FROM etl_ledger"), Lines{"done"});
}

TEST_P(Conformance, AFailedStatementUndoesThoseBeforeIt) {
  sql(kTable);
  EXPECT_THAT(
      run(R"json({"plugin": "sql", "sql": "BEGIN; INSERT INTO t VALUES (1, 'a');\nDELETE FROM missing; COMMIT"})json")
          .summary(),
      HasSubstr("failed: \"sql\" line 2: DELETE FROM missing: "));
  EXPECT_THAT(run(R"json({"plugin": "sql", "sql": "INSERT INTO t VALUES (1, 'a'); commit; DELETE FROM missing"})json")
                  .summary(),
              HasSubstr("would break up the step's transaction"));
  EXPECT_EQ(all(), Lines{});
}

TEST_P(Conformance, AStepThatCommittedOnTheWayIsRetriedOnlyIfIdempotent) {
  sql(kTable);
  StepRequest step = request(
      R"json({"plugin": "sql", "transaction": false, "sql": "INSERT INTO t VALUES (1, 'a'); DELETE FROM later"})json");
  EXPECT_EQ(run(step).outcome, StepOutcome::Interrupted);
  sql("CREATE TABLE later (id INTEGER)");
  EXPECT_THAT(run(step).summary(), HasSubstr("interrupted: an earlier attempt"));
  EXPECT_EQ(all(), Lines{"1|a"});
  step.idempotent = true;
  EXPECT_EQ(run(step).summary(), "1 inserted");
  EXPECT_EQ(run(step).summary(), "1 inserted");
  EXPECT_EQ(all(), (Lines{"1|a", "1|a"}));
}

TEST_P(Conformance, DdlThatCommitsMakesAFailureAnInterruption) {
  sql(kTable);
  const Ran ran = run(
      R"json({"plugin": "sql", "sql": "INSERT INTO t VALUES (1, 'a'); CREATE TABLE u (id INTEGER); DELETE FROM missing"})json");
  EXPECT_EQ(ran.outcome, on("mariadb") ? StepOutcome::Interrupted : StepOutcome::Failed);
  EXPECT_EQ(all(), on("mariadb") ? Lines{"1|a"} : Lines{});
}

TEST_P(Conformance, RowsThatTheirAfterSqlCommittedAreNotAppendedAgain) {
  sql(kTable);
  StepRequest step = request(
      R"json({"plugin": "load", "table": "t", "after": "CREATE TABLE IF NOT EXISTS u (id INTEGER); DELETE FROM later"})json",
      {"1|a\n"});
  step.idempotent = true;
  EXPECT_NE(run(step).outcome, StepOutcome::Done);
  sql("CREATE TABLE later (id INTEGER); INSERT INTO later VALUES (1)");
  EXPECT_EQ(run(step).outcome, StepOutcome::Done);
  EXPECT_EQ(all(), Lines{"1|a"});
  EXPECT_EQ(rows("SELECT * FROM later"), Lines{});
}

TEST_P(Conformance, TerminationCancelsTheStatementOnTheServer) {
  sql(kTable);
  StepProcess step("run", request(fmt::format(R"({{"plugin": "sql", "sql": "INSERT INTO t VALUES (1, 'a'); {}"}})",
                                              slow_statement())));
  ASSERT_TRUE(
      eventually([&] { return on("sqlite") ? step.log().find("1 row") != std::string::npos : slow_statement_runs(); }));
  ::kill(step.pid(), SIGTERM);
  EXPECT_THAT(step.finish().summary(), ::testing::AllOf(HasSubstr("failed"), HasSubstr("cancelled")));
  EXPECT_TRUE(on("sqlite") || !slow_statement_runs());
  EXPECT_EQ(all(), Lines{});
}

TEST_P(Conformance, ALockTimeoutFailsCleanlyAndTheRetrySucceeds) {
  if (standard()) GTEST_SKIP() << "standard SQL has no lock timeout";
  sql(kTable);
  run(kInsertOne);
  Json settings = Json::parse(read_file(home.settings_file()))["connections"][kDefaultConnection];
  settings["lock_timeout"] = "100ms";
  add_connection(kDefaultConnection, settings);
  const StepRequest step = request(R"({"plugin": "sql", "sql": "UPDATE t SET id = id + 10"})");
  db().begin();
  sql("UPDATE t SET v = 'held'");
  EXPECT_THAT(run(step).summary(), ::testing::ContainsRegex("^failed: .*[Ll]ock"));
  db().commit();
  EXPECT_EQ(run(step).summary(), "1 updated");
  EXPECT_EQ(all(), Lines{"11|held"});
}

TEST_P(Conformance, APluginsWorkIsOneTransactionWithItsLedgerRow) {
  sql(std::string(kTable) +
      "; CREATE TABLE u (id INTEGER, v VARCHAR(40)); INSERT INTO t VALUES (1, 'it''s'), (2, NULL)");
  StepRequest step = request(R"({"plugin": "doubler", "then": "throw"})");
  EXPECT_EQ(run(step).summary(), "failed: asked to throw");
  step.step.options["then"] = "crash";
  EXPECT_THAT(run(step).summary(), HasSubstr("was killed by signal"));
  step.step.options["then"] = "swallow";
  EXPECT_THAT(run(step).summary(), ::testing::ContainsRegex("^failed: .*missing"));
  EXPECT_EQ(rows("SELECT * FROM u"), Lines{});
  step.step.options["then"] = "return";
  for (int attempt = 0; attempt < 2; ++attempt) EXPECT_EQ(run(step).summary(), "4 inserted");
  EXPECT_EQ(rows("SELECT * FROM u ORDER BY id"), (Lines{"-2|~", "-1|it's", "1|it's", "2|~"}));
}

TEST_P(Conformance, ForgettingRemovesOnlyTheNamedRuns) {
  sql(kTable);
  run(kInsertOne);
  run(kInsertOne);
  Json order = Json::parse(
      R"({"home_id": "home-1", "runs": [{"job": "SYS.JOB1", "date": "2024-06-01"}, {"job": "SYS.JOB2", "date": "2024-06-02"}],
          "generation_limit": 1, "left_out": {}})");
  order["home"] = home.root().native();
  add_connection("unused", new_database());
  EXPECT_EQ(StepProcess("forget", order).answer(), "{\"problems\":{},\"removed\":0}\n");
  order["generation_limit"] = 2;
  EXPECT_EQ(StepProcess("forget", order).answer(), "{\"problems\":{},\"removed\":1}\n");
  EXPECT_EQ(rows("SELECT job FROM etl_ledger"), Lines{"SYS.JOB2"});
}

TEST_P(Conformance, APasswordComesFromItsSourceAndIsNeverShown) {
  if (on("sqlite")) GTEST_SKIP() << "there are no accounts";
  Json settings = new_database();
  const auto try_with = [&](const char* option, const std::string& value,
                            const std::map<std::string, std::string>& environment) {
    for (const char* source : {"password_file", "password_env", "password_credential"}) settings.erase(source);
    settings[option] = value;
    add_connection(kDefaultConnection, settings);
    const Ran ran = StepProcess("run", request(R"({"plugin": "sql", "sql": "SELECT 1"})"), environment).finish();
    EXPECT_THAT(ran.log + ran.message, Not(HasSubstr("s3cret")));
    return ran.summary();
  };
  const fs::path file = folder.write("secrets/dw", std::string(Server::kPassword) + "\r\n");
  fs::permissions(file, fs::perms(0640));
  EXPECT_THAT(try_with("password_file", "secrets/dw", {}), HasSubstr("chmod 600"));
  EXPECT_EQ(try_with("password_credential", "dw", {{"CREDENTIALS_DIRECTORY", file.parent_path()}}), "");
  fs::permissions(file, fs::perms(0600));
  EXPECT_EQ(try_with("password_file", "secrets/dw", {}), "");
  EXPECT_EQ(try_with("password_env", "DW", {{"DW", Server::kPassword}}), "");
  EXPECT_THAT(try_with("password_env", "DW", {{"DW", "s3cret but wrong"}}), HasSubstr("failed: cannot connect"));
}

}  // namespace
}  // namespace etl::test
