#include <csignal>
#include <random>

#include "base/text.hpp"
#include "job_rig.hpp"
#include "kettle_jobs/job.hpp"
#include "support/eventually.hpp"
#include "support/generated_table.hpp"

namespace etl::test {
namespace {

using Jobs = JobRig;

// Kettle's rules as they are usually told, by recursion.
struct HopModel {
  enum Kind : std::uint8_t { Succeeds, IsFalse, Fails, Logs, Aborts };
  struct Outcome {
    bool ok = true;
    bool errors = false;
  };

  Outcome visit(std::size_t at, Outcome given) {
    trace += fmt::format("e{} ", at);
    const Kind kind = kinds[at];
    Outcome own{kind == Succeeds || kind == Logs, kind == Logs ? given.errors : kind == Fails || kind == Aborts};
    stopped = stopped || kind == Aborts;
    std::optional<Outcome> last;
    for (const auto& [sign, to] : hops[at]) {
      if (stopped || (sign != '>' && (sign == '+') != own.ok)) continue;
      if (kinds[to] != Logs) own.errors = false;
      last = visit(to, own);
    }
    return last.value_or(own);
  }

  std::vector<Kind> kinds;
  std::map<std::size_t, std::vector<std::pair<char, std::size_t>>> hops;
  std::string trace;
  bool stopped = false;
};

TEST_F(Jobs, RandomJobsFollowTheHopRules) {
  const std::array<std::pair<const char*, const char*>, 5> types{{{"SUCCESS", "a=b"},
                                                                  {"FILE_EXISTS", "filename=none"},
                                                                  {"SET_VARIABLES", "filename=none"},
                                                                  {"WRITE_TO_LOG", "logmessage=m"},
                                                                  {"ABORT", "a=b"}}};
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    HopModel model;
    Lines entries;
    std::string hops = "start>e0";
    for (std::size_t at = 0; at < 7; ++at) {
      const std::size_t kind = random() % 17 / 4;
      model.kinds.push_back(static_cast<HopModel::Kind>(kind));
      entries.push_back(entry(fmt::format("e{}", at), types.at(kind).first, {types.at(kind).second}));
      for (std::size_t to = 6; to > at; --to) {
        if (random() % 2 == 0) continue;
        const char sign = ">+-"[random() % 3];
        model.hops[at].emplace_back(sign, to);
        hops += fmt::format(" e{}{}e{}", at, sign, to);
      }
    }
    const bool errors = model.visit(0, {}).errors;
    const Finished finished = kitchen(job(entries, hops));
    std::string trace;
    for (const std::string_view line : split(finished.out, '\n')) {
      if (line.find("Starting entry [e") != std::string_view::npos)
        trace += fmt::format("{} ", line.substr(line.size() - 3, 2));
    }
    EXPECT_EQ(trace, model.trace) << hops;
    EXPECT_EQ(finished.exit_code, errors ? 1 : 0) << hops;
  }
}

TEST_F(Jobs, AnAbortNamesWhatLedToIt) {
  const Lines entries{entry("sql", "SQL", {"connection=warehouse", "sql=oops"}), says("tell", "told"),
                      entry("stop", "ABORT")};
  EXPECT_THAT(outcome(job(entries, "start>sql sql-tell tell>stop")),
              HasSubstr(R"(aborted; earlier, entry "sql": line 1)"));
}

TEST_F(Jobs, ALoopMayRunLong) {
  const std::string count =
      "script=var n = +parent_job.getVariable('N', 0) + 1; parent_job.setVariable('N', n); n < 300";
  EXPECT_EQ(outcome(job({entry("count", "EVAL", {count}), entry("again", "SPECIAL", {"dummy=Y"}), says("end", "${N}")},
                        "start>count count+again again>count count-end")),
            "300");
}

TEST_F(Jobs, ParallelBranchesRunAtOnceAndTheirErrorsAddUp) {
  const auto meets = [](const std::string& mine, const std::string& other, int code) {
    return entry(mine, "SHELL",
                 {"insertScript=Y",
                  fmt::format("script=touch {}; until [ -e {} ]; do sleep 0.01; done; exit {}", mine, other, code)});
  };
  const auto both = [&](int code) {
    return job({entry("fork", "SPECIAL", {"dummy=Y", "parallel=Y"}), meets("a", "b", code), meets("b", "a", 0),
                says("end", "end")},
               "start>fork fork>a fork>b a+end b+end");
  };
  EXPECT_EQ(outcome(both(0)), "end end");
  EXPECT_THAT(outcome(both(3)), ::testing::AllOf(::testing::StartsWith("exit 1"), HasSubstr("exited with code 3")));
}

TEST_F(Jobs, RowsBecomeParametersAndArgumentsUntilOneFails) {
  folder.write("sub/rows.ktr", rows_to_result({"who", "code"}, {{"ann b", "0"}, {"bob", "${BOB}"}, {"cy", "0"}}));
  folder.write(
      "sub/each.kjb",
      job({entry("say", "SHELL", {"insertScript=Y", "script=echo \"${WHO}:${DAY}:${OWN}\" >> out; exit ${CODE}"})}, "",
          {parameters({{"WHO", ""}, {"CODE", ""}, {"DAY", "never"}, {"OWN", "own"}})}));
  const std::string rows = entry("rows", "TRANS", {"filename=${Internal.Entry.Current.Directory}\\Sub\\rows.ktr"});
  const std::string each =
      entry("each", "JOB",
            {"specification_method=rep_name", "directory=/sub", "jobname=each", "exec_per_row=Y",
             "<parameters><parameter>" + tags({"name=WHO", "stream_name=WHO"}) + "</parameter><parameter>" +
                 tags({"name=CODE", "stream_name=code"}) + "</parameter></parameters>"});
  const std::string xml = job({rows, each}, "", {parameters({{"DAY", ""}, {"BOB", "0"}})});
  EXPECT_EQ(outcome(xml, {"-param:DAY=1", "/param:DAY=2"}), "ann b:1:own bob:1:own cy:1:own");
  EXPECT_EQ(kitchen(xml, {"-param:BOB=4"}).exit_code, 1);
  EXPECT_THAT(read_file(folder.path() / "out"), ::testing::EndsWith("ann b:never:own\nbob:never:own\n"));
  EXPECT_EQ(outcome(job({rows, says("all", "$#:$1", {"arg_from_previous=Y"}),
                         says("one", "$1", {"arg_from_previous=Y", "exec_per_row=Y"})})),
            "6:ann b ann b bob cy");
}

TEST_F(Jobs, VariablesComeFromPropertiesAndKeepToTheirScopes) {
  folder.write(".kettle/kettle.properties", "BASE=kettle\n");
  folder.write("more.properties", "FILE=${BASE}-file\n");
  const auto variable = [](const char* name, const char* scope) {
    return Lines{fmt::format("variable_name={}", name), "variable_value=set", fmt::format("variable_type={}", scope)};
  };
  const std::string set = entry("set", "SET_VARIABLES",
                                {"replacevars=Y", "filename=more.properties", "file_variable_type=ROOT_JOB",
                                 fields({variable("OWN", "CURRENT_JOB"), variable("UP", "PARENT_JOB")})});
  folder.write("inner.kjb", job({set, says("in", "${Internal.Job.Name}:${OWN}")}));
  EXPECT_EQ(outcome(job({entry("call", "JOB", {"filename=inner.kjb"}), says("out", "${OWN}:${UP}:${FILE}")})),
            "inner:set :set:kettle-file");
  EXPECT_THAT(outcome(job({set})), HasSubstr("UP is for the parent job, but there is none"));
  EXPECT_THAT(outcome(job({entry("call", "JOB", {"filename=main.kjb"})})), HasSubstr("calls itself"));
}

TEST_F(Jobs, AValueStaysTextWhereverItStandsInAScript) {
  const std::string script =
      "script=# it's a comment\r\nprintf '%s\\n' \"${V}\" '${V}' \"$(printf %s '%%V%%')\" > got\r\n"
      "cat >> got <<END\r\nit's ${V}\r\nEND\r\ncat >> got <<'END'\r\n${V}\r\nEND\r\n: ${V}\r\nprintf '%s\\n' \"$1\" >> "
      "got\r\n";
  const std::string xml =
      job({entry("sh", "SHELL", {"insertScript=Y", script, "argument0=${V}"})}, "", {parameters({{"V", ""}})});
  const Lines pieces{"a", " ", "'", "\"", "\\", ";touch made;", "$(touch made)", "`touch made`", "\n", "*", "#", "|"};
  std::mt19937 random(5);
  for (int round = 0; round < 15; ++round) {
    std::string value = "<";
    for (int count = 0; count < 5; ++count) value += pieces[random() % pieces.size()];
    value += ">";
    ASSERT_EQ(kitchen(xml, {"-param:V=" + value}).exit_code, 0) << value;
    EXPECT_EQ(read_file(folder.path() / "got"), fmt::format("{0}\n{0}\n{0}\nit's {0}\n{0}\n{0}\n", value));
    ASSERT_FALSE(fs::exists(folder.path() / "made")) << value;
  }
  EXPECT_THAT(outcome(xml, {"-param:V=x\nEND\ntouch made"}), HasSubstr("would end the here-document"));
}

TEST_F(Jobs, AStepThatIsCutOffIsInterruptedAndNotRepeated) {
  sql("CREATE TABLE t (n INTEGER)");
  const std::string insert = entry("sql", "SQL", {"connection=Warehouse", "sql=INSERT INTO t VALUES (1)"});
  const auto step_of = [&](const std::string& xml) {
    return request(Json{{"plugin", "flow"}, {"file", folder.write("main.kjb", xml)}}.dump());
  };
  const StepRequest slow = step_of(job({insert, entry("wait", "DELAY", {"maximumTimeout=1", "scaletime=2"})}));
  {
    const StepProcess first("run", slow);
    ASSERT_TRUE(eventually([&] { return first.log().find("Starting entry [wait]") != std::string::npos; }))
        << first.log();
  }
  EXPECT_EQ(run(slow).outcome, StepOutcome::Interrupted);
  EXPECT_EQ(rows("SELECT COUNT(*) FROM t"), Lines{"1"});

  const StepRequest quick = step_of(job({insert}));
  for (int attempt = 0; attempt < 2; ++attempt) EXPECT_EQ(run(quick).outcome, StepOutcome::Done);
  EXPECT_EQ(rows("SELECT COUNT(*) FROM t"), Lines{"2"});
  const Ran lost =
      run(step_of(job({entry("bad", "SQL", {"connection=warehouse", "sql=oops"}), insert}, "start>bad start>sql")));
  EXPECT_THAT(lost.warnings, ::testing::ElementsAre(HasSubstr("went on with another branch after an error")));
}

TEST_F(Jobs, CheckNamesEveryObstacleAndRunsNothing) {
  const std::string xml =
      job({says("a", "ran"), entry("b", "TELNET"), entry("c", "TRANS", {"filename=x.ktr", "slave_server_name=s"}),
           entry("d", "FILE_EXISTS", {"filename=hdfs://x/y"}), entry("e", "EVAL", {"script=new java.io.File('x')"}),
           entry("unreached", "PING")},
          "start>a a>b b>c c>d d>e e>gone");
  const Finished checked = tool(
      "etlctl", {"flow", "check", folder.write("bad.kjb", xml), folder.write("good.kjb", job({says("a", "ran")}))});
  for (const char* part : {R"(entry "b": the type TELNET)", "Carte", "hdfs:", "java.io.File", R"("gone")", "\nok "})
    EXPECT_THAT(checked.out, HasSubstr(part));
  EXPECT_THAT(checked.out, Not(HasSubstr("PING")));
  EXPECT_EQ(kitchen(xml).exit_code, 7);
  EXPECT_FALSE(fs::exists(folder.path() / "out"));
}

TEST_F(Jobs, PanAndKitchenTakeKettlesFlagsAndGiveItsCodes) {
  folder.write("repo/daily/rows.ktr", rows_to_result({"a"}, {{"1"}}, {parameters({{"P", "d"}})}));
  folder.write("repo/daily/ok.kjb", job({says("a", "ran")}));
  folder.write("abort.ktr",
               transformation({step("one", "RowGenerator", {"limit=1"}), step("stop", "Abort", {"row_threshold=0"})}));
  folder.write("nowhere.ktr", transformation({step("one", "RowGenerator", {"limit=1"})},
                                             {"<log><trans-log-table>" + tags({"connection=absent", "table=t"}) +
                                              "</trans-log-table></log>"}));
  const std::vector<std::tuple<const char*, Lines, int, const char*>> cases{
      {"pan", {}, 9, "-trans=NAME"},
      {"pan", {"-file"}, 9, "needs a value"},
      {"kitchen.sh", {"-version"}, 6, "etlauto"},
      {"pan", {"-file=repo/daily/rows.ktr"}, 0, "keep - Finished processing (I=0, O=0, R=1"},
      {"pan.sh", {"/file:repo/daily/rows.ktr", "-listparam"}, 7, "Parameter: P=, default=d"},
      {"pan", {"--file", "repo/daily/rows.ktr"}, 7, "give -file"},
      {"pan", {"-file", "none.ktr"}, 7, "none.ktr"},
      {"pan", {"-file", "abort.ktr"}, 1, "Finished with errors"},
      {"pan", {"-file", "nowhere.ktr"}, 3, "absent"},
      {"kitchen", {"-file", "abort.ktr"}, 7, "is not a Kettle job"},
      {"pan", {"-rep=repo", "-dir=/daily", "-listtrans"}, 0, "rows\n"},
      {"kitchen",
       {"-rep", "repo", "-user", "u", "-pass", "p", "-dir", "/daily", "-job", "ok", "-level=Minimal", "-logfile=k.log"},
       0,
       "Finished!"}};
  for (const auto& [name, arguments, code, text] : cases) {
    const Finished finished = tool(name, arguments);
    EXPECT_EQ(finished.exit_code, code) << join(arguments, " ");
    EXPECT_THAT(finished.out + finished.err, HasSubstr(text));
  }
  EXPECT_THAT(read_file(folder.path() / "k.log"),
              ::testing::AllOf(HasSubstr("Job execution finished"), Not(HasSubstr("Starting entry"))));
}

TEST(KettleJobsManual, HasTheTableOfEntries) { expect_table_in_docs("kettle-jobs.md", kettle::entry_support_table()); }

}  // namespace
}  // namespace etl::test
