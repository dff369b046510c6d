// Jobs on a cluster that is in good health.

#include <csignal>
#include <set>

#include "base/text.hpp"
#include "cluster/cases/cluster_test.hpp"
#include "ipc/master_client.hpp"
#include "source_dir.hpp"

namespace etl::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;

class ClusterJobs : public ClusterTest {};

TEST_F(ClusterJobs, RunADayOfTheExampleOnBothNodes) {
  const fs::path example = site.scratch().path() / "example";
  fs::copy(ETL_SOURCE_DIR "/config/examples/telecom", example, fs::copy_options::recursive);
  const std::map<std::string, Json> places{
      {"bil.json", {{"node", "n1"}}}, {"crm.json", {{"node", "n2"}}}, {"dw.json", true}};
  for (const auto& [name, place] : places) {
    Json document = parse_user_json(read_file(example / name), name);
    document["cluster"] = place;
    write_file(example / name, document.dump());
  }
  fs::copy(install_prefix() / "examples/rate_calls.so", site.home().plugins());
  site.sql("\n" + read_file(example / "ddl.sql"));
  site.ctl({"apply", example});
  site.up();
  for (const char* source : {"cdr", "customer", "tariff"})
    site.ctl({"send", source, example / fmt::format("data/{}_20240601.dat", source), "--date", kDate});
  site.ctl({"wait", "DW.DAILY_SUMMARY", "--date", kDate, "--timeout", "120"});

  EXPECT_EQ(db->value("SELECT count(*) || '/' || count(DISTINCT cdr_id) FROM rated_call"), "60/60");
  EXPECT_EQ(db->value("SELECT sum(calls) FROM daily_summary"), "60");
  EXPECT_EQ(db->value("SELECT count(*) FROM customer"), "20");
  std::set<Json> nodes;
  for (const Json& attempt : site.json({"history"})) nodes.insert(attempt["node"]);
  EXPECT_THAT(nodes, ElementsAre("n1", "n2"));
  EXPECT_TRUE(site.arrives(Area::Complete, "cdr_20240601.dat"));
  EXPECT_TRUE(eventually([&] { return fs::is_empty(site.home().cluster() / "attempts"); }));
}

TEST_F(ClusterJobs, AreBatchJobsWithTheirPlacementThatAreNeverRequeuedAndCarryNoSecret) {
  site.environment.insert(
      {{"DW_PASSWORD", "hunter-2"}, {"AUTO_DATADB", "pdata-7"}, {"WANTED", "yes"}, {"SQUEUE_PARTITION", "closed"}});
  start(fmt::format(
      R"({{"name": "A", "server": "ETL2", "pool": "big", "cluster": {{"time_limit": "90s", "partition": "etl"}},
      "params": {{"KEY": "open-sesame"}},
      "steps": [{{"command": ["sh", "-c", "echo \"$AUTO_DATADB $WANTED [$DW_PASSWORD] ${{KEY}}\"; ls var etc"]}}, {}]}})",
      gate.step()));
  run("A");
  ASSERT_TRUE(gate.entered());
  const std::string id = cluster.queue().at(0);
  await_reason("A", "is running on n2 as Slurm job " + id);
  const std::string record = output_of({"scontrol", "--oneliner", "show", "job", id});
  for (const char* part :
       {"BatchFlag=1", "Requeue=0", "ReqNodeList=n2", "CPUs/Task=2", "MinMemoryNode=300M", "TimeLimit=00:02:00"})
    EXPECT_THAT(record, HasSubstr(part));
  // The controller keeps each job's script and environment in its state folder.
  const auto saved = [&](const char* word) {
    return run_program({.argv = {"grep", "-rqa", word, cluster.folder() / "state"}}).exit_code == 0;
  };
  EXPECT_TRUE(saved("etlslave"));
  for (const char* secret : {"hunter-2", "pdata-7", "open-sesame"}) EXPECT_FALSE(saved(secret)) << secret;
  EXPECT_THAT(site.ctl({"logs", "T.A", "--date", kDate}),
              AllOf(HasSubstr("on n2 as Slurm job " + id), HasSubstr("pdata-7 yes [] open-sesame"),
                    Not(HasSubstr("store.db"))));
  gate.open();
  EXPECT_EQ(site.wait("A", kDate), 0);
  EXPECT_THAT(outcomes("A"), ElementsAre("done"));
  EXPECT_EQ(attempts("A")[0]["cluster_job"], id);
}

TEST_F(ClusterJobs, RunScriptsWithTheirDelivery) {
  const fs::path script = site.home().app() / "T/OLD/bin/old0100.sh";
  fs::create_directories(script.parent_path());
  write_file(script, "cat \"$AUTO_HOME/DATA/process/$1\"\n");
  fs::permissions(script, fs::perms::owner_all);
  start(R"({"name": "OLD", "source": "S"})");
  site.deliver("S", kDate, "a.dat", "the rows\n");
  ASSERT_EQ(site.wait("OLD", kDate), 0);
  EXPECT_THAT(site.ctl({"logs", "T.OLD", "--date", kDate}), HasSubstr("the rows\n"));
}

TEST_F(ClusterJobs, ShowTheirProgressAndTakeNoLocalSlot) {
  const Gate local(site, "local");
  start(fmt::format(R"({{"name": "LOCAL", "cluster": false, "steps": [{}]}},
      {{"name": "NEXT", "cluster": false, "priority": 99, "steps": [{{"command": ["true"]}}]}},
      {{"name": "A", "steps": [{{"command": ["true"]}}, {}]}})",
                    local.step(), gate.step(R"("name": "long",)")));
  run("LOCAL");
  ASSERT_TRUE(local.entered());
  run("NEXT");
  run("A");
  ASSERT_TRUE(gate.entered());
  EXPECT_THAT(site.why("NEXT", kDate), HasSubstr("(1 of 1 in use), taken by T.LOCAL\n"));
  Json shown;
  EXPECT_TRUE(in_time([&] {
    shown = ask_master(site.home(), "console run", {{"job", "T.A"}, {"date", kDate}}, false);
    return shown["step_now"]["name"] == "long";
  })) << shown;
  EXPECT_EQ(shown["steps_so_far"].size(), 1);
  local.open();
  EXPECT_EQ(site.wait("NEXT", kDate), 0);
}

TEST_F(ClusterJobs, InTheQueueGiveSlurmsReasonAndAreNeverTakenForDoneWhenCancelled) {
  const std::string rest =
      R"("cluster": {"partition": "closed"}, "timeout": "1ms", "retries": 3, "steps": [{"command": ["touch", "ran"]}]})";
  start(R"({"name": "A", )" + rest + R"(, {"name": "B", )" + rest);
  run("A");
  const std::string reason = await_reason("A", "PartitionDown");
  EXPECT_THAT(reason, HasSubstr("waits in Slurm's queue as job " + cluster.queue().at(0)));
  output_of({"scancel", cluster.queue().at(0)});
  EXPECT_EQ(site.wait("A", kDate), 1);
  EXPECT_THAT(message("A"), HasSubstr("was cancelled"));

  run("B");
  await_reason("B", "PartitionDown");
  site.ctl({"kill", "T.B"});
  EXPECT_EQ(site.wait("B", kDate), 1);
  EXPECT_THAT(outcomes("B"), ElementsAre("killed"));
  EXPECT_TRUE(in_time([&] { return cluster.queue().empty(); }));
  EXPECT_FALSE(fs::exists(site.home().root() / "ran"));
}

TEST_F(ClusterJobs, LeaveNoProcessWhenKilledNotEvenOneThatLeftItsSession) {
  const std::string rest = R"("steps": [{"command": ["sh", "-c",
      "trap '' TERM; (setsid sh -c 'echo $$ > pid; mv pid escaped.${JOB}; exec sleep 600' &); trap - TERM; echo $PPID > slave; exec sleep 600"]}]})";
  start(R"({"name": "A", )" + rest + R"(, {"name": "B", )" + rest);
  for (const std::string job : {"A", "B"}) {
    fs::remove(site.home().root() / "slave");
    run(job);
    ASSERT_TRUE(eventually([&] { return !file("escaped." + job).empty() && !file("slave").empty(); }));
    const pid_t escaped = std::stoi(file("escaped." + job));
    job == "A" ? void(site.ctl({"kill", "T.A"})) : void(::kill(std::stoi(file("slave")), SIGKILL));
    EXPECT_EQ(site.wait(job, kDate), 1);
    EXPECT_FALSE(is_alive(escaped)) << job;
  }
  EXPECT_THAT(outcomes("A"), ElementsAre("killed"));
  EXPECT_THAT(message("B"), HasSubstr("its effect is unknown"));
}

TEST_F(ClusterJobs, TimeOutAndAreRetriedFromTheStepThatFailed) {
  start(R"({"name": "A", "timeout": "3s", "retries": 1, "retry_delay": "1ms", "steps": [
      {"command": ["sh", "-c", "echo x >> count"]}, {"command": ["sh", "-c", "[ -e tried ] || { touch tried; sleep 600; }"]}]})");
  run("A");
  EXPECT_EQ(site.wait("A", kDate), 0);
  EXPECT_THAT(attempts("A")[0]["message"].get<std::string>(), HasSubstr("timed out after 3s"));
  EXPECT_EQ(file("count"), "x");
}

TEST_F(ClusterJobs, SubmittedTwiceRunOnce) {
  start(fmt::format(R"({{"name": "A", "steps": [{}]}})", gate.step()));
  run("A");
  ASSERT_TRUE(gate.entered());
  const fs::path script = site.scratch().path() / "again.sh";
  const fs::path output = site.scratch().path() / "again.out";
  output_of({"scontrol", "write", "batch_script", cluster.queue().at(0), script});
  output_of({"sbatch", "--job-name", cluster.queue("%j").at(0), "--output", output, script});
  ASSERT_TRUE(in_time([&] { return cluster.queue().size() == 1; }));
  EXPECT_THAT(read_file(output), HasSubstr("claimed already"));
  gate.open();
  EXPECT_EQ(site.wait("A", kDate), 0);
  EXPECT_EQ(gate.entrants().size(), 1);
  EXPECT_THAT(outcomes("A"), ElementsAre("done"));
}

TEST_F(ClusterJobs, ThatCannotStartFailWithTheReason) {
  start(R"({"name": "A", "cluster": {"partition": "nowhere"}, "steps": [{"command": ["true"]}]},
           {"name": "B", "source": "S", "steps": [{"command": ["true"]}]}, {"name": "C", "steps": [{"command": ["true"]}]})");
  run("A");
  EXPECT_EQ(site.wait("A", kDate), 1);
  EXPECT_THAT(message("A"), AllOf(HasSubstr("cannot be submitted"), HasSubstr("nowhere")));

  cluster.hide(site.home().area(Area::Process));
  site.deliver("S", kDate, "a.dat", "1\n");
  EXPECT_EQ(site.wait("B", kDate), 1);
  EXPECT_THAT(message("B"), AllOf(HasSubstr("does not see"), HasSubstr("must be shared")));

  cluster.hide(site.home().root());
  run("C");
  EXPECT_EQ(site.wait("C", kDate), 1);
  EXPECT_THAT(message("C"), AllOf(HasSubstr("etlslave did not start"), HasSubstr("shares DATA")));
  EXPECT_THAT(outcomes("C"), ElementsAre("failed"));
}

}  // namespace
}  // namespace etl::test
