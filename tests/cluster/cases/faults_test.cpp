// Nodes, the controller and the master fail, and every row arrives once.

#include <csignal>

#include "base/text.hpp"
#include "cluster/cases/cluster_test.hpp"

namespace etl::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;

constexpr const char* kLoadJob =
    R"({"name": "LOAD", "source": "S", "steps": [{"plugin": "load", "table": "t", "mode": "append"}]})";

class ClusterFaults : public ClusterTest {
 protected:
  // A load stops at its 500th row for as long as the test holds lock 1.
  ClusterFaults() {
    site.sql(R"(CREATE TABLE t (id INTEGER);
        CREATE FUNCTION pause() RETURNS trigger LANGUAGE plpgsql AS
          $$BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NEW; END$$;
        CREATE TRIGGER pause BEFORE INSERT ON t FOR EACH ROW WHEN (NEW.id = 500) EXECUTE FUNCTION pause())");
  }

  void deliver() const {
    std::string rows;
    for (int id = 1; id <= 1000; ++id) rows += fmt::format("{}\n", id);
    site.deliver("S", kDate, "t.dat", rows);
  }
  // Returns the node on which it is half done.
  std::string begin_load() const {
    db->execute("SELECT pg_advisory_lock(1)");
    deliver();
    std::optional<std::string> address;
    const bool waits = in_time([&] {
      address = db->value(
          "SELECT host(client_addr) FROM pg_stat_activity WHERE wait_event = 'advisory' AND datname = "
          "current_database()");
      return address.has_value();
    });
    if (!waits) fail("the load did not begin: {}", site.why("LOAD", kDate));
    return fmt::format("n{}", address.value_or("?").back());
  }
  void let_load_go_on() const { db->execute("SELECT pg_advisory_unlock(1)"); }
  void await_end(const std::string& job) const {
    EXPECT_TRUE(in_time([&] {
      const Json status = site.run(job, kDate)["status"];
      return status == "done" || status == "failed";
    })) << site.why(job, kDate);
  }
  void expect_each_row_once() const {
    await_end("LOAD");
    EXPECT_EQ(site.run("LOAD", kDate)["status"], "done") << message("LOAD");
    EXPECT_EQ(db->value("SELECT count(*) || '/' || count(DISTINCT id) FROM t"), "1000/1000");
  }
};

TEST_F(ClusterFaults, ANodeDiesAndItsLoadIsResumedButItsScriptIsNot) {
  const std::string rest = fmt::format(R"("retries": 5, "steps": [{}]}})", gate.step());
  start(fmt::format(
      R"({0}, {{"name": "N1", "cluster": {{"node": "n1"}}, {1}, {{"name": "N2", "cluster": {{"node": "n2"}}, {1})",
      kLoadJob, rest));
  const std::string node = begin_load();
  const std::string script = to_upper(node);
  run(script);
  ASSERT_TRUE(gate.entered());
  cluster.kill_node(node);
  let_load_go_on();

  expect_each_row_once();
  EXPECT_THAT(outcomes("LOAD"), ElementsAre("interrupted", "done"));
  EXPECT_NE(attempts("LOAD")[1]["node"], node);
  await_end(script);
  EXPECT_THAT(message(script), AllOf(HasSubstr("node " + node + " failed"), HasSubstr("its effect is unknown")));
  EXPECT_THAT(outcomes(script), ElementsAre("interrupted"));
  EXPECT_EQ(gate.entrants().size(), 1);
}

TEST_F(ClusterFaults, ANodeIsCutOffInMidLoadAndComesBackAfterARerun) {
  start(kLoadJob);
  const std::string node = begin_load();
  cluster.connect(node, false);
  // The nodes share a real disk with us. Over NFS they would hang on it, and learn nothing of being given up.
  cluster.signal_node(node, SIGSTOP);
  let_load_go_on();

  expect_each_row_once();
  EXPECT_THAT(site.ctl({"logs", "T.LOAD", "--date", kDate}), HasSubstr("which an earlier attempt left open"));
  db->execute("DELETE FROM t");
  site.ctl({"rerun", "T.LOAD", "--date", kDate});
  expect_each_row_once();

  cluster.connect(node, true);
  cluster.signal_node(node, SIGCONT);
  EXPECT_TRUE(in_time([&] { return split_words(output_of({"ip", "netns", "pids", node})).size() == 1; }));  // slurmd
  expect_each_row_once();
  EXPECT_THAT(outcomes("LOAD"), ElementsAre("interrupted", "done", "done"));
}

TEST_F(ClusterFaults, TheControllerDiesJustAfterASubmissionAndGivesItsNumberToAnother) {
  start(kLoadJob);
  output_of({"scontrol", "update", "PartitionName=etl", "State=DOWN"});
  deliver();
  await_reason("LOAD", "waits in Slurm's queue");
  const std::string id = cluster.queue().at(0);
  cluster.kill_controller();
  // Whether the job had been saved is a matter of seconds, so it is made certain that it had not.
  for (const char* name : {"job_state", "job_state.old"}) fs::remove(cluster.folder() / "state" / name);
  const pid_t master = site.pid_of("etlmaster");
  ::kill(master, SIGSTOP);
  write_file(cluster.folder() / "slurm.conf", read_file(cluster.folder() / "slurm.conf") + "FirstJobId=" + id + "\n");
  cluster.start_controller(true);
  ASSERT_EQ(output_of({"sbatch", "--parsable", "--partition=closed", "--job-name=other", "--wrap=true"}), id);
  ::kill(master, SIGCONT);

  expect_each_row_once();
  EXPECT_THAT(attempts("LOAD")[0]["message"].get<std::string>(), HasSubstr("Slurm has no record"));
  EXPECT_THAT(cluster.queue("%i %j %T"), Contains(id + " other PENDING"));
}

TEST_F(ClusterFaults, ASilentControllerMeansUnknownAndStopsNothingElse) {
  const Gate second(site, "second");
  start(fmt::format(R"({}, {{"name": "A", "cluster": {{"node": "n1"}}, "steps": [{}]}},
      {{"name": "B", "cluster": {{"node": "n1"}}, "steps": [{}]}},
      {{"name": "LOCAL", "cluster": false, "steps": [{{"command": ["true"]}}]}})",
                    kLoadJob, gate.step(), second.step()));
  run("A");
  run("B");
  ASSERT_TRUE(gate.entered() && second.entered());
  cluster.kill_controller();
  deliver();
  EXPECT_THAT(await_reason("A", "controller does not answer"), HasSubstr("is running on n"));
  await_reason("LOAD", "waits, as Slurm's controller does not answer");
  EXPECT_THAT(site.events("warning"), ElementsAre(HasSubstr("does not answer")));

  run("LOCAL");
  EXPECT_EQ(site.wait("LOCAL", kDate), 0);
  gate.open();
  EXPECT_EQ(site.wait("A", kDate), 0);
  site.ctl({"kill", "T.B"});
  EXPECT_EQ(site.wait("B", kDate), 1);
  EXPECT_FALSE(is_alive(second.entrants().at(0)));

  // If it had not saved A and B, it gives their numbers out again, and n1 refuses the load.
  cluster.start_controller();
  expect_each_row_once();
  EXPECT_THAT(outcomes("A"), ElementsAre("done"));
}

TEST_F(ClusterFaults, TheMasterDiesAndTheNextAdoptsItsAttempts) {
  start(fmt::format(R"({}, {{"name": "A", "steps": [{}]}})", kLoadJob, gate.step()));
  begin_load();
  run("A");
  ASSERT_TRUE(gate.entered());
  const pid_t master = site.pid_of("etlmaster");
  ::kill(master, SIGKILL);
  ASSERT_TRUE(eventually([&] { return site.pid_of("etlmaster") != master; }));
  await_reason("LOAD", "is running on n");
  let_load_go_on();
  expect_each_row_once();
  EXPECT_THAT(outcomes("LOAD"), ElementsAre("done"));

  // This one ends with no master, and Slurm has forgotten it by the time there is one.
  site.down();
  gate.open();
  ASSERT_TRUE(in_time([&] { return cluster.queue().empty(); }));
  cluster.kill_controller();
  cluster.start_controller(true);
  site.up();
  EXPECT_EQ(site.wait("A", kDate), 0);
  EXPECT_THAT(outcomes("A"), ElementsAre("done"));
}

TEST_F(ClusterFaults, AMasterRestoredFromABackupGivesUpWhatItDoesNotKnow) {
  start(kLoadJob);
  const fs::path backup = site.scratch().path() / "backup";
  site.ctl({"backup", backup});
  begin_load();
  site.down();
  site.ctl({"restore", backup});
  site.up();
  EXPECT_TRUE(in_time([&] { return cluster.queue().empty(); }));
  let_load_go_on();
  EXPECT_EQ(db->value("SELECT count(*) FROM t"), "0");
  EXPECT_TRUE(fs::is_empty(site.home().cluster() / "attempts"));

  site.ctl({"release", "T"});
  deliver();
  expect_each_row_once();
}

}  // namespace
}  // namespace etl::test
