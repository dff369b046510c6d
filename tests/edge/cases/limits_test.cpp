// Slow, silent and senseless clients. How little they cost is measured in tests/bench/edge.

#include <gmock/gmock.h>

#include <csignal>
#include <random>

#include "edge/rig/edge_site.hpp"

namespace etl::test {
namespace {

using testing::HasSubstr;

constexpr const char* kQueryAnswer = "+OK QUERY\r\n\r\n+OK\r\n";

TEST(Limits, FiveHundredIdleAndSomeStalledClientsKeepNobodyOut) {
  EdgeSite site(R"({"agent": {"idle_timeout": "1h"}, "console": {"idle_timeout": "1h"}})");
  const std::string token = site.token("viewer");
  std::string log;
  log.resize(30'000'000, 'x');
  site.write("LOG/T/20240603/a.log", log);
  site.up();
  std::vector<Wire> idle;
  for (int i = 0; i < 250; ++i) {
    idle.emplace_back(site.port("agent")).send("QUE");
    idle.emplace_back(site.port("console")).send("GET /heal");
  }
  // More of them than the agent has threads ask for much, and read none of it.
  std::vector<Wire> stalled;
  for (int i = 0; i < 20; ++i) {
    stalled.push_back(site.greeted());
    stalled.back().send("AUTH " + token + "\r\nGETLOG T 20240603 a.log\r\n");
    stalled.back().read_through("+OK GETLOG\r\n");
  }
  EXPECT_EQ(site.talk_as(token, "CALL status\r\n"), "+OK CALL\r\n[]\r\n+OK\r\n");
  EXPECT_THAT(site.http("GET /metrics", bearer(token)).body, HasSubstr("connections{port=\"console\"} 251\n"));
  idle[0].send("RY\r\n");
  EXPECT_THAT(idle[0].read_to_end(), testing::EndsWith(kQueryAnswer));
}

TEST(Limits, AtTheLimitTheLongestSilentConnectionMakesRoom) {
  EdgeSite site(R"({"agent": {"max_connections": 5, "idle_timeout": "1h"}})");
  site.up();
  std::vector<Wire> idle;
  idle.reserve(5);
  for (int i = 0; i < 5; ++i) idle.push_back(site.greeted());
  EXPECT_EQ(site.talk("QUERY\r\n"), kQueryAnswer);
  EXPECT_EQ(idle[0].read_to_end(), "");
  idle[1].send("QUERY\r\n");
  EXPECT_EQ(idle[1].read_to_end(), kQueryAnswer);
}

TEST(Limits, SilenceAndTricklingEndAConnection) {
  EdgeSite site(R"({"agent": {"idle_timeout": "300ms"}, "console": {"idle_timeout": "300ms"}})");
  site.up();
  for (const char* port : {"agent", "console"}) {
    Wire silent(site.port(port));
    const Wire trickling(site.port(port));
    const Millis began = steady_clock();
    // Far too slow to reach the limit on a line's length first.
    int sent = 0;
    EXPECT_TRUE(eventually(
        [&] {
          if (sent * 20 >= steady_clock() - began) return false;
          ++sent;
          return !trickling.send("A");
        },
        20 * kSecond));
    EXPECT_THAT(silent.read_to_end(), testing::Not(HasSubstr("ERROR")));
  }
}

TEST(Limits, AStuckMasterHoldsUpOnlyThoseWhoNeedIt) {
  EdgeSite site;
  site.apply(shell_job("A", "true"));
  const std::string token = site.token("operator");
  site.up();
  const pid_t master = site.pid_of("etlmaster");
  ::kill(master, SIGSTOP);
  std::vector<Wire> waiting;
  for (int i = 0; i < 40; ++i)
    waiting.emplace_back(site.port("console")).send(http_request("POST /api/hold", bearer(token), R"({"job": "T.A"})"));
  EXPECT_EQ(site.post(token, "status").status, 200);
  EXPECT_EQ(site.talk_as(token, "QUERY T A\r\n"), "+OK QUERY\r\nabsent\r\n+OK\r\n");
  ::kill(master, SIGCONT);
  for (Wire& wire : waiting) EXPECT_EQ(read_answer(wire).status, 200);
}

TEST(Limits, GarbledRequestsHarmNothing) {
  EdgeSite site;
  site.apply(shell_job("A", "true"));
  const std::string token = site.token("viewer");
  site.up();
  const pid_t agent = site.pid_of("etlagent");
  const std::string auth = "AUTH " + token + "\r\n";
  const std::vector<std::string> samples{
      auth + "CALL status {\"job\": \"T.A\", \"limit\": 3}\r\n", auth + "GETLOG T 20240603 a.log\r\n",
      auth + "QUERY T A 20240603\r\n", http_request("GET /api/status?job=T%2EA&limit=3", bearer(token)),
      http_request("POST /api/status", {{"Transfer-Encoding", "chunked"}, *bearer(token).begin()},
                   "2\r\n{}\r\n0\r\n\r\n")};
  std::mt19937 random(1);
  for (int round = 0; round < 1000; ++round) {
    std::string bytes = samples[random() % samples.size()];
    Wire wire(site.port(bytes.starts_with("AUTH") ? "agent" : "console"));
    for (int edits = 0; edits < 2; ++edits) {
      const std::size_t at = random() % bytes.size();
      bytes.replace(at, random() % 3, random() % 3, static_cast<char>(random()));
    }
    wire.send(bytes);
    wire.stop_sending();
    // Some hang up without listening.
    if (round % 4 == 0) continue;
    EXPECT_THAT(wire.read_to_end(), testing::Not(HasSubstr("HTTP/1.1 500"))) << bytes;
  }
  EXPECT_TRUE(eventually([&] {
    return testing::Value(site.http("GET /metrics", bearer(token)).body,
                          testing::AllOf(HasSubstr("{port=\"agent\"} 0\n"), HasSubstr("{port=\"console\"} 1\n")));
  }));
  EXPECT_EQ(site.pid_of("etlagent"), agent);
}

}  // namespace
}  // namespace etl::test
