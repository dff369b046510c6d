// etlctl --agent, and TLS.

#include <gmock/gmock.h>

#include <csignal>
#include <future>

#include "edge/rig/edge_site.hpp"
#include "edge/rig/receivers.hpp"

namespace etl::test {
namespace {

using testing::HasSubstr;

TEST(Remote, AppliesRunsWaitsAndPrintsAsLocalEtlctlDoes) {
  EdgeSite site;
  const std::string token = site.token("admin");
  site.up();
  site.scratch().write("make.sql", "CREATE TABLE made (n INTEGER)");
  const fs::path jobs = site.job_file(R"({"name": "SQL", "steps": [{"plugin": "sql", "file": "make.sql"}]},)" +
                                      shell_job("BAD", R"(printf 'gbk \326\320\n'; seq 300000; exit 3)"));
  ASSERT_EQ(site.remote(token, {"apply", jobs}).err, "");
  for (const char* job : {"T.SQL", "T.BAD"}) ASSERT_EQ(site.remote(token, {"run", job, "--date", kDate}).exit_code, 0);
  EXPECT_EQ(site.remote(token, {"wait", "T.SQL", "--date", kDate}).exit_code, 0);
  EXPECT_EQ(site.sql("SELECT count(*) FROM made"), "0");
  EXPECT_EQ(site.remote(token, {"wait", "T.BAD", "--date", kDate}).exit_code, 1);
  const std::string binary("#\xD6\xD0\0\xFF\r\n", 7);
  ASSERT_EQ(site.remote(token, {"script", "put", "T.BAD", site.scratch().write("a.pl", binary)}).err, "");
  EXPECT_EQ(site.remote(token, {"script", "get", "T.BAD", "a.pl"}).out, binary);

  for (const std::vector<std::string>& command :
       std::vector<std::vector<std::string>>{{"status"},
                                             {"history", "--json"},
                                             {"logs", "T.BAD", "--date", kDate, "-f"},
                                             {"why", "T.BAD", "--date", kDate},
                                             {"wait", "T.BAD", "--date", "20240604", "--timeout", "0"},
                                             {"status", "T.NONE"},
                                             {"status", "--status", "odd"},
                                             {"token", "list"}}) {
    const Finished here = site.try_ctl(command);
    const Finished there = site.remote(token, command);
    EXPECT_TRUE(there.out == here.out) << command[0];
    EXPECT_EQ(there.err, here.err);
    EXPECT_EQ(there.exit_code, here.exit_code);
  }
  EXPECT_THAT(site.ctl({"logs", "T.BAD", "--date", kDate}),
              testing::AllOf(HasSubstr("gbk \xD6\xD0\n"), HasSubstr("\n300000\n")));
}

TEST(Remote, ApplyGetsThePluginsChecksAndReadsNothingOutsideTheSystemsFolder) {
  EdgeSite site;
  const std::string token = site.token("admin");
  site.up();
  const auto apply = [&](const std::string& step) {
    const Json document = Json::parse(R"({"system": "T", "jobs": [{"name": "A", "steps": [)" + step + "]}]}");
    return site.post(token, "apply",
                     {{"files", {{{"path", site.home().settings_file().native()}, {"document", document}}}}});
  };
  EXPECT_THAT(apply(R"({"plugin": "load", "tabel": "x"})").error(), HasSubstr("did you mean \"table\""));
  site.write("APP/T/A/own.sql", "SELECT 1");
  for (const std::string& file :
       std::vector<std::string>{"etl.json", "../../../etc/etl.json", site.home().settings_file()})
    EXPECT_NE(apply(Json{{"plugin", "sql"}, {"file", file}}.dump()).status, 200) << file;
  EXPECT_EQ(site.json({"jobs", "list"}), Json::array());
  EXPECT_EQ(apply(R"({"plugin": "sql", "file": "own.sql"})").status, 200);
}

TEST(Remote, SaysWhatIsMissing) {
  EdgeSite site;
  const std::string token = site.token("viewer");
  site.up();
  EXPECT_EQ(site.remote("", {"ping"}).exit_code, 0);
  EXPECT_THAT(site.remote("", {"status"}).err, HasSubstr("put it in ETL_TOKEN"));
  EXPECT_THAT(site.remote(token, {"hold", "T"}).err, HasSubstr("needs the role operator"));
  EXPECT_EQ(site.remote(token, {"clean"}).exit_code, 2);
  site.environment["ETL_TOKEN_FILE"] = site.scratch().write("token", token + "\n");
  EXPECT_EQ(site.remote("", {"status", "--json"}).out, "[]\n");
  const HeldPort closed;
  EXPECT_THAT(site.try_ctl({"--agent", fmt::format("127.0.0.1:{}", closed.number), "status"}).err,
              HasSubstr("Connection refused"));
  if (const auto own = outward_address()) {
    EXPECT_THAT(site.try_ctl({"--agent", fmt::format("tcp://{}:{}", *own, closed.number), "status"}).err,
                HasSubstr("not sent in clear"));
  }
}

TEST(Remote, WaitOutlastsARestartOfTheAgent) {
  EdgeSite site(fmt::format(R"({{"agent": {{"listen": "127.0.0.1:{}"}}}})", free_port()));
  const Gate gate(site);
  site.apply(R"({"name": "A", "steps": [)" + gate.step() + "]}");
  const std::string token = site.token("viewer");
  site.up();
  site.ctl({"run", "T.A", "--date", kDate});
  auto waiting = std::async(std::launch::async,
                            [&] { return site.remote(token, {"wait", "T.A", "--date", kDate, "--timeout", "60"}); });
  // Each look at the metrics counts itself; two more requests show that etlctl has had an answer.
  int looks = 0;
  ASSERT_TRUE(eventually([&] {
    const std::string page = site.http("GET /metrics", bearer(token)).body;
    const std::string_view name = "\netlauto_agent_requests_total ";
    return std::stoi(page.substr(page.find(name) + name.size())) >= ++looks + 2;
  }));
  ::kill(site.pid_of("etlagent"), SIGKILL);
  gate.open();
  EXPECT_EQ(waiting.get().err, "");
}

class Tls : public testing::Test {
 protected:
  void start(const std::string& names) {
    make_certificate(site.home().root() / "etc/agent", names);
    token = site.token("admin");
    site.up();
  }
  std::string certificate() const { return site.home().root() / "etc/agent.crt"; }

  EdgeSite site{R"({"agent": {"tls": {"certificate": "etc/agent.crt", "key": "etc/agent.key", "listen": "127.0.0.1:0"}},
                    "console": {"tls": {"certificate": "etc/agent.crt", "key": "etc/agent.key"}}})"};
  std::string token;
};

TEST_F(Tls, BothPortsTakeSecretsFromAnyHost) {
  start("IP:127.0.0.1");
  site.add_user("ann", "viewer", "correct horse");
  EXPECT_THAT(site.remote(token, {"status"}, "agent_tls").err, HasSubstr("is not trusted"));
  site.environment["ETL_CA_FILE"] = certificate();
  EXPECT_EQ(site.remote(token, {"status", "--json"}, "agent_tls").out, "[]\n");
  EXPECT_EQ(site.talk("QUERY\r\n"), "+OK QUERY\r\n\r\n+OK\r\n");

  const std::string from = outward_address().value_or("127.0.0.1");
  const Finished spoken = run_program({.argv = {"openssl", "s_client", "-quiet", "-bind", from + ":0", "-connect",
                                                fmt::format("127.0.0.1:{}", site.port("agent_tls"))}},
                                      "AUTH " + token + "\r\nCALL status\r\n");
  EXPECT_THAT(spoken.out, testing::EndsWith("+OK\r\n+OK AUTH\r\n+OK CALL\r\n[]\r\n+OK\r\n"));
  EXPECT_EQ(spoken.exit_code, 0) << spoken.err;
  const Finished signed_in = run_program(
      {.argv = {"curl", "-si", "--noproxy", "*", "--interface", from, "--cacert", certificate(), "--json",
                R"({"name": "ann", "password": "correct horse"})", site.address("console") + "/api/session"}});
  EXPECT_THAT(signed_in.out, testing::AllOf(HasSubstr("; Secure\r\n"), HasSubstr("console from " + from)));

  Wire clear(site.port("console"));
  clear.send(http_request("GET /api/status", bearer(token)));
  EXPECT_THAT(clear.read_to_end(), testing::Not(HasSubstr("HTTP")));
}

TEST_F(Tls, ACertificateForAnotherNameGetsNoToken) {
  start("DNS:other.example");
  site.environment["ETL_CA_FILE"] = certificate();
  EXPECT_THAT(site.remote(token, {"status"}, "agent_tls").err, HasSubstr("IP address mismatch"));
}

TEST_F(Tls, TheAgentDoesNotStartWithTheWrongKey) {
  make_certificate(site.home().root() / "etc/agent", "IP:127.0.0.1");
  make_certificate(site.home().root() / "etc/other", "IP:127.0.0.1");
  fs::rename(site.home().root() / "etc/other.key", site.home().root() / "etc/agent.key");
  const Finished finished = run_program({.argv = {program("etlagent"), "--home", site.home().root()}});
  EXPECT_EQ(finished.exit_code, 1);
  EXPECT_THAT(finished.err, HasSubstr("etc/agent.key"));
}

TEST(Footprint, OnlyTheAgentAndTheCourierLoadTls) {
  const auto libraries = [](const char* name) { return run_program({.argv = {"ldd", program(name)}}).out; };
  for (const char* name : {"etlmaster", "etlslave", "etlrecv", "etlclean", "etlctl"})
    EXPECT_THAT(libraries(name),
                testing::AllOf(HasSubstr("libc.so"), testing::Not(testing::ContainsRegex("libssl|libcrypto|libcurl"))))
        << name;
  EXPECT_THAT(libraries("etlagent"), testing::AllOf(HasSubstr("libssl"), testing::Not(HasSubstr("libcurl"))));
}

}  // namespace
}  // namespace etl::test
