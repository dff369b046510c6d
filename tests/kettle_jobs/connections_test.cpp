#include "base/text.hpp"
#include "data/support/server.hpp"
#include "job_rig.hpp"

namespace etl::test {
namespace {

class JobDatabases : public JobRig, public ::testing::WithParamInterface<std::string> {
 protected:
  JobDatabases() {
    if (GetParam() != "sqlite") server.emplace(GetParam());
    const ConnectionSettings settings =
        server ? server->settings() : ConnectionSettings{.embedded_file = folder.path() / "own.db"};
    session = data::connect(settings);
    definition = "<connection>" +
                 tags({"name=dw", "type=" + to_upper(GetParam()), "access=Native", "server=127.0.0.1",
                       fmt::format("port={}", server ? server->port() : 0), server ? "database=etl" : "database=own.db",
                       "username=etl", "password=${PASSWORD}"}) +
                 "</connection>";
    folder.write(".kettle/kettle.properties", fmt::format("PASSWORD={}\n", Server::kPassword));
  }

  static std::string log_table(const std::string& tag, const std::string& table, const std::string& more = "") {
    return fmt::format("<{0}>{1}{2}</{0}>", tag, tags({"connection=dw", "table=" + table}), more);
  }

  void check_choice_of_connection() {
    const std::string xml =
        job({entry("sql", "SQL", {"connection=dw", "sql=CREATE TABLE t (n INTEGER)"})}, "", {definition});
    if (server) {
      EXPECT_THAT(outcome(xml), HasSubstr(R"(etc/etl.json has no connection "dw")"));
    }
    environment["AUTO_HOME"] = "";
    if (server) {
      environment["OPT"] = "-DPASSWORD=not-this-one";
      EXPECT_THAT(outcome(xml, {"-level=Rowlevel"}),
                  ::testing::AllOf(HasSubstr("cannot connect"), Not(HasSubstr("not-this-one"))));
      environment.erase("OPT");
    }
    EXPECT_EQ(outcome(xml), "");
    EXPECT_EQ(rows("SELECT COUNT(*) FROM t"), Lines{"0"});
  }

  void check_log_tables() {
    const std::string subject =
        "<field>" + tags({"id=LINES_WRITTEN", "enabled=Y", "name=N_WRITTEN", "subject=grid"}) + "</field>";
    folder.write("rows.ktr", rows_to_result({"a"}, {{"1"}, {"2"}},
                                            {"<log>" + log_table("trans-log-table", "r_trans", subject) +
                                             log_table("step-log-table", "r_step") + "</log>"})
                                 .insert(std::string_view("<transformation>").size(), definition));
    const std::string xml =
        job({entry("rows", "TRANS", {"filename=rows.ktr"}),
             entry("end", "SHELL", {"insertScript=Y", "script=exit ${CODE}"})},
            "",
            {"name=it's", definition, parameters({{"CODE", "0"}}), log_table("job-log-table", "r_job"),
             log_table("jobentry-log-table", "r_entry"), log_table("channel-log-table", "r_channel")});
    EXPECT_EQ(outcome(xml), "");
    EXPECT_EQ(kitchen(xml, {"-param:CODE=1"}).exit_code, 1);
    EXPECT_EQ(outcome(xml), "");
    EXPECT_EQ(rows("SELECT id_job, jobname, status, errors, lines_written FROM r_job ORDER BY 1"),
              (Lines{"0|it's|end|0|2", "1|it's|end|1|2", "2|it's|end|0|2"}));
    EXPECT_EQ(rows("SELECT startdate FROM r_job WHERE id_job = 2"), rows("SELECT enddate FROM r_job WHERE id_job = 0"));
    EXPECT_THAT(rows("SELECT log_field FROM r_job WHERE id_job = 1").at(0), HasSubstr("exited with code 1"));
    EXPECT_EQ(rows("SELECT stepname, result, nr_result_rows FROM r_entry WHERE id_batch = 1 ORDER BY 1"),
              (Lines{"end|N|2", "rows|Y|2", "start|Y|0"}));
    EXPECT_EQ(rows("SELECT MAX(id_batch), SUM(n_written) FROM r_trans WHERE status = 'end'"), Lines{"2|6"});
    EXPECT_EQ(rows("SELECT lines_read FROM r_step WHERE id_batch = 0 AND stepname = 'keep'"), Lines{"2"});
    EXPECT_EQ(rows("SELECT COUNT(*) FROM r_channel"), Lines{"3"});
  }

  std::optional<Server> server;
  std::string definition;
};

INSTANTIATE_TEST_SUITE_P(Each, JobDatabases, ::testing::Values("sqlite", "postgresql", "mariadb"),
                         [](const auto& each) { return each.param; });

// One test, as a server takes seconds to start.
TEST_P(JobDatabases, AFilesOwnConnectionServesOnlyWithoutAHomeAndTakesLogTables) {
  check_choice_of_connection();
  check_log_tables();
  session.reset();
}

}  // namespace
}  // namespace etl::test
