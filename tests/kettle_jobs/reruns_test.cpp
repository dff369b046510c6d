// A job's appends, when its date is run again.

#include "job_rig.hpp"

namespace etl::test {
namespace {

class JobReruns : public JobRig {
 protected:
  JobReruns() {
    key.job = "SYS.NIGHT";
    sql("CREATE TABLE p (id INTEGER); INSERT INTO p VALUES (1), (2), (3);"
        "CREATE TABLE t (id INTEGER, at TIMESTAMP, n INTEGER); INSERT INTO t (id) VALUES (0)");
  }

  void append_from(const std::string& query, Lines between = {}) {
    between.insert(between.begin(), step("in", "TableInput", {"connection=warehouse", "sql=" + query}));
    between.push_back(step("out", "TableOutput", {"connection=warehouse", "table=t"}));
    folder.write("append.ktr", transformation(between));
  }

  Ran attempt(Lines entries = {}, bool idempotent = false) {
    entries.push_back(entry("append", "TRANS", {"filename=" + (folder.path() / "append.ktr").native()}));
    const fs::path file = folder.write("night.kjb", job(entries));
    StepRequest asked = request(Json{{"plugin", "flow"}, {"file", file.native()}}.dump());
    asked.idempotent = idempotent;
    return run(asked);
  }

  std::string rerun(Lines entries = {}) {
    ++key.generation;
    const Ran ran = attempt(std::move(entries));
    return ran.outcome == StepOutcome::Done ? "done" : ran.message;
  }

  std::string count() { return rows("SELECT COUNT(*) FROM t WHERE id > 0").at(0); }
};

constexpr const char* kWouldDouble = "still has rows that it would add again";

TEST_F(JobReruns, ABlindAppendIsRefusedUntilItsRowsAreGone) {
  append_from("SELECT id FROM p");
  ASSERT_EQ(rerun(), "done");
  EXPECT_THAT(rerun(), HasSubstr(kWouldDouble));
  EXPECT_EQ(count(), "3");
  EXPECT_EQ(rerun({entry("clear", "SQL", {"connection=warehouse", "sql=DELETE FROM t WHERE id IN (1, 2, 3)"})}),
            "done");
  sql("DELETE FROM t WHERE id > 0");
  EXPECT_EQ(rerun(), "done");
  EXPECT_EQ(count(), "3");
}

TEST_F(JobReruns, AJobThatAddsOnlyWhatIsNewGoesOn) {
  append_from("SELECT id FROM p WHERE id NOT IN (SELECT id FROM t)");
  ASSERT_EQ(rerun(), "done");
  sql("INSERT INTO p VALUES (4)");
  EXPECT_EQ(rerun(), "done");
  EXPECT_EQ(count(), "4");
}

TEST_F(JobReruns, ALoadTimeOrACounterDoesNotMakeARowNew) {
  append_from(
      "SELECT id FROM p",
      {step("now", "SystemInfo", {fields({{"name=at", "type=system date (fixed)"}})}),
       step("number", "Sequence", {"valuename=n", "use_counter=Y", "start_at=1", "increment_by=1", "max_value=99"})});
  ASSERT_EQ(rerun(), "done");
  sql("UPDATE t SET n = n + 50");
  EXPECT_THAT(rerun(), HasSubstr(kWouldDouble));
  EXPECT_EQ(count(), "3");
}

TEST_F(JobReruns, TheRetryOfAnIdempotentJobDoublesNothing) {
  append_from("SELECT id FROM p");
  ASSERT_EQ(attempt({}, true).outcome, StepOutcome::Done);
  // As if it had been cut off just before its end.
  sql("UPDATE etl_ledger SET state = 'started'");
  EXPECT_THAT(attempt({}, true).message, HasSubstr(kWouldDouble));
  EXPECT_EQ(count(), "3");
}

}  // namespace
}  // namespace etl::test
