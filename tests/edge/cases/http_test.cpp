#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "api/commands.hpp"
#include "base/text.hpp"
#include "edge/rig/edge_site.hpp"

namespace etl::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const Headers kJson{{"Content-Type", "application/json"}};

Headers with(Headers headers, const Headers& more) {
  for (const auto& [name, value] : more) headers[name] = value;
  return headers;
}

class Http : public testing::Test {
 protected:
  void SetUp() override {
    site.apply(shell_job("A", "echo hello") + "," + shell_job("BAD", "false"));
    token = site.token("admin");
    site.up();
  }
  Answer get(const std::string& target) const { return site.http("GET " + target, bearer(token)); }
  Answer sign_in(const std::string& name, const std::string& password) const {
    return site.http("POST /api/session", kJson, Json{{"name", name}, {"password", password}}.dump());
  }
  static Headers cookie_of(const Answer& answer) {
    const std::string cookie = answer.headers.at("set-cookie");
    return with(kJson, {{"Cookie", "other=1; " + cookie.substr(0, cookie.find(';'))}});
  }

  EdgeSite site{R"({"encoding": "gbk", "console": {"names": ["etl.example.com"], "max_upload": 1000000}})"};
  std::string token;
};

TEST_F(Http, GivesWhatEtlctlGivesByPostOrGet) {
  site.call(token, "run", {{"job", "T.A"}, {"date", "20240603"}, {"reason", "a test"}});
  ASSERT_EQ(site.wait("A", kDate), 0);
  EXPECT_EQ(site.call(token, "status"), site.json({"status"}));
  EXPECT_EQ(get("/api/history?job=T%2EA&limit=1&date=2024-06-03").json(), site.json({"history"}));
  EXPECT_EQ(get("/api/jobs/list").json(), site.json({"jobs", "list"}));
  EXPECT_EQ(get("/api/events?open").json(), Json::array());
  EXPECT_EQ(get("/api/events?open=false").json(), site.json({"events"}));
  EXPECT_EQ(site.json({"audit"}).back()["arguments"]["reason"], "a test");
}

TEST_F(Http, ErrorsHaveAStatusAndACause) {
  const auto expect = [](const Answer& answer, int status, const char* cause) {
    EXPECT_EQ(answer.status, status) << cause;
    EXPECT_THAT(answer.error(), HasSubstr(cause));
  };
  expect(site.http("GET /api/nothing"), 401, "a token is needed");
  expect(get("/api/nothing"), 404, "there is no command nothing");
  expect(get("/api/status?job=T.AA"), 404, "did you mean \"T.A\"");
  expect(site.post(token, "hold", {{"job", "T.AA"}}), 404, "there is no job T.AA");
  expect(get("/api/status?limit=few"), 400, "limit cannot be \"few\"");
  expect(get("/api/status?date=2024-02-31"), 400, "is not a date");
  expect(get("/api/hold?job=T.A"), 405, "POST");
  expect(site.http("POST /api/hold?dry_run=true", bearer(token), R"({"job": "T.A"})"), 400, "in the body");
  expect(site.http("POST /api/status", bearer(token), "[]"), 400, "must be a JSON object");
  expect(site.http("POST /api/status", bearer(token), std::string(900'000, '[')), 400, "nested deeper");
  expect(site.post(token, "kill", {{"job", "T.A"}}), 409, "T.A is not running");
  expect(site.http("POST /api/status", bearer(token), std::string(2'000'000, ' ')), 413, "limit of 1000000 bytes");
  expect(site.http("GET /healthz", {{"X-Long", std::string(20'000, 'x')}}), 431, "headers are longer");
  expect(site.http("this is no request"), 400, "this is not HTTP");
}

TEST_F(Http, ALargeBodyIsReadOnlyFromAKnownCaller) {
  const Headers large{{"Content-Length", "500000"}};
  EXPECT_EQ(site.http("POST /api/apply", large).status, 401);
  EXPECT_EQ(site.http("POST /api/session", with(kJson, large)).status, 401);
  EXPECT_EQ(site.http("POST /api/apply", with(bearer(site.token("viewer")), large)).status, 403);

  Wire wire(site.port("console"));
  wire.send(http_request("POST /api/status", with(bearer(token), with(large, {{"Expect", "100-continue"}}))));
  EXPECT_EQ(read_answer(wire).status, 100);
  wire.send(std::string(499'998, ' ') + "{}");
  EXPECT_EQ(read_answer(wire).body, "[]\n");
}

TEST_F(Http, OneConnectionCarriesManyRequestsHoweverTheyAreCut) {
  const std::string requests = http_request("GET /healthz") +
                               http_request("POST /api/status", with(bearer(token), {{"Transfer-Encoding", "chunked"}}),
                                            "1\r\n{\r\n1\r\n}\r\n0\r\n\r\n") +
                               http_request("POST /api/why", bearer(token), "{}") + http_request("GET /api/status");
  std::mt19937 random(1);
  Wire wire(site.port("console"));
  for (const std::size_t longest : {1, 7, 100, 100'000}) {
    for (std::string_view rest = requests; !rest.empty();) {
      const std::string_view piece = rest.substr(0, 1 + random() % longest);
      ASSERT_TRUE(wire.send(piece));
      rest.remove_prefix(piece.size());
    }
    for (const int status : {200, 200, 400, 401}) ASSERT_EQ(read_answer(wire).status, status);
  }
  wire.send(http_request("HEAD /healthz", {{"Connection", "close"}}));
  EXPECT_THAT(wire.read_to_end(), testing::EndsWith("\r\n\r\n"));
}

TEST_F(Http, ASessionLastsUntilSignOutANewPasswordOrRemoval) {
  site.add_user("ann", "operator", "correct horse");
  EXPECT_EQ(sign_in("ann", "wrong horse").body, sign_in("nobody", "correct horse").body);
  const Answer first = sign_in("ann", "correct horse");
  EXPECT_THAT(first.headers.at("set-cookie"), AllOf(HasSubstr("HttpOnly"), HasSubstr("SameSite=Strict")));
  EXPECT_EQ(site.http("GET /api/session", cookie_of(first)).json()["role"], "operator");
  EXPECT_EQ(site.json({"audit"}).back()["command"], "sign in");
  EXPECT_EQ(site.http("POST /api/hold", cookie_of(first), R"({"job": "T.A"})").status, 200);
  EXPECT_EQ(site.json({"audit"}).back()["via"], "console from 127.0.0.1");
  EXPECT_EQ(site.http("POST /api/token/list", cookie_of(first)).status, 403);

  const Headers second = cookie_of(sign_in("ann", "correct horse"));
  EXPECT_EQ(site.http("DELETE /api/session", cookie_of(first)).status, 200);
  EXPECT_EQ(site.http("GET /api/status", cookie_of(first)).status, 401);
  EXPECT_EQ(site.http("GET /api/status", second).status, 200);
  site.call(token, "user password", {{"name", "ann"}, {"password", "battery staple"}});
  EXPECT_THAT(site.ctl({"audit"}), Not(HasSubstr("battery")));
  EXPECT_EQ(site.http("GET /api/status", second).status, 401);
  const Headers third = cookie_of(sign_in("ann", "battery staple"));
  site.ctl({"user", "remove", "ann"});
  EXPECT_EQ(site.http("GET /api/status", third).status, 401);
}

TEST_F(Http, GuessingPasswordsLocksOutOnlyTheGuesser) {
  site.add_user("ann", "viewer", "correct horse");
  for (int i = 0; i < 5; ++i) EXPECT_EQ(sign_in("ann", "wrong horse").status, 401);
  EXPECT_EQ(sign_in("ann", "correct horse").status, 429);
  EXPECT_EQ(
      site.http("POST /api/session", kJson, R"({"name": "ann", "password": "correct horse"})", "127.0.0.2").status,
      200);
}

TEST_F(Http, TheLinkThatUpPrintsWorksOnce) {
  const std::string start = site.address("console") + "/#code=";
  ASSERT_TRUE(eventually([&] { return site.daemon_output().find(start) != std::string::npos; }));
  for (const std::string& text : {site.daemon_output(), site.ctl({"console"})}) {
    const std::string body = Json{{"code", text.substr(text.find(start) + start.size(), 64)}}.dump();
    const Answer answer = site.http("POST /api/session", kJson, body);
    EXPECT_EQ(site.http("GET /api/session", cookie_of(answer)).json()["role"], "admin");
    EXPECT_EQ(site.http("POST /api/session", kJson, body).status, 401);
  }
}

TEST_F(Http, AnotherOriginChangesNothing) {
  site.add_user("ann", "admin", "correct horse");
  const Headers session = cookie_of(sign_in("ann", "correct horse"));
  const Json audit = site.json({"audit"});
  const std::string hold = R"({"job": "T.A"})";
  for (const Headers& foreign : std::vector<Headers>{{{"Origin", "http://other.example"}},
                                                     {{"Origin", "http://127.0.0.1:8080"}},
                                                     {{"Origin", "null"}},
                                                     {{"Sec-Fetch-Site", "same-site"}},
                                                     {{"Content-Type", "text/plain"}},
                                                     {{"Host", "other.example"}, {"Origin", "http://other.example"}}}) {
    const Answer answer = site.http("POST /api/hold", with(session, foreign), hold);
    EXPECT_EQ(answer.status, 403) << Json(foreign);
    EXPECT_FALSE(answer.headers.contains("access-control-allow-origin"));
    EXPECT_EQ(
        site.http("POST /api/session", with(kJson, foreign), R"({"name": "ann", "password": "correct horse"})").status,
        403);
  }
  EXPECT_EQ(site.http("DELETE /api/session", with(session, {{"Origin", "null"}})).status, 403);
  EXPECT_EQ(site.json({"audit"}), audit);
  EXPECT_EQ(site.http("POST /api/hold", with(session, {{"Origin", "http://127.0.0.1"}}), hold).status, 200);
  for (const char* host : {"ETL.example.com:6347", "localhost", "[::1]:6347", "[::1]"})
    EXPECT_EQ(site.http("GET /api/status", with(bearer(token), {{"Host", host}})).status, 200) << host;
}

TEST_F(Http, PagesStayInTheirFolderAndForbidForeignScripts) {
  for (const char* path : {"/../../../CMakeCache.txt", "/%2e%2e/%2e%2e/%2e%2e/CMakeCache.txt", "/a%00.js", "/none.js"})
    EXPECT_EQ(site.http(fmt::format("GET {}", path)).status, 404) << path;
  EXPECT_EQ(site.http("GET /" + site.home().settings_file().native()).status, 404);
  EXPECT_THAT(site.http("GET /").headers.at("content-security-policy"),
              AllOf(HasSubstr("default-src 'none'"), HasSubstr("frame-ancestors 'none'"), Not(HasSubstr("unsafe"))));
}

TEST_F(Http, ALongPollEndsWhenTheStoreChanges) {
  EXPECT_EQ(site.http("GET /api/changes").status, 401);
  Wire wire(site.port("console"));
  Json version;
  // The daemons' own first writes may still come, so it takes two answers in a row that nothing disturbs.
  ASSERT_TRUE(eventually([&] {
    while (wire.has_input()) read_answer(wire);
    version = get("/api/changes").json()["version"];
    wire.send(http_request("GET /api/changes?since=" + version.dump(), bearer(token)));
    return get("/api/changes").json()["version"] == version && get("/api/changes").json()["version"] == version;
  }));
  EXPECT_FALSE(wire.has_input());
  site.ctl({"hold", "T.A"});
  EXPECT_GT(read_answer(wire).json()["version"], version);
}

TEST_F(Http, EventsAreAcknowledgedOnce) {
  site.ctl({"run", "T.BAD", "--date", kDate});
  ASSERT_EQ(site.wait("BAD", kDate), 1);
  const Json open = site.json({"events", "--open"});
  ASSERT_EQ(open.size(), 1);
  EXPECT_EQ(site.call(token, "ack", {{"ids", {open[0]["id"]}}})["acknowledged"], 1);
  EXPECT_EQ(site.ctl({"ack", open[0]["id"].dump()}), "0 acknowledged\n");
  EXPECT_EQ(site.json({"events", "--open"}), Json::array());
  EXPECT_EQ(site.json({"events", "--kind", "failed"})[0]["acknowledged_by"], "admin");
}

TEST_F(Http, RangesOfALogFitTogether) {
  std::mt19937 random(1);
  std::string bytes;
  std::string text;
  for (int i = 0; i < 200; ++i) {
    const std::string filler(random() % 20, 'x');
    bytes += filler + (i % 2 == 0 ? "\xD6\xD0\n" : "文\n");
    text += filler + (i % 2 == 0 ? "中\n" : "文\n");
  }
  site.write("LOG/T/20240603/a.log", bytes);
  const auto range = [&](std::int64_t offset, std::size_t length) {
    return site.call(token, "log read", {{"file", "T/20240603/a.log"}, {"offset", offset}, {"length", length}});
  };
  std::string joined;
  for (Json piece{{"next", 0}}; piece["next"] != bytes.size(); joined += piece["text"].get<std::string>())
    piece = range(piece["next"], 30 + random() % 100);
  EXPECT_EQ(joined, text);
  for (std::int64_t back = 30; back < 70; ++back) {
    const Json tail = range(-back, back);
    EXPECT_EQ(tail["offset"], bytes.find('\n', bytes.size() - back - 1) + 1);
    EXPECT_EQ(tail["next"], bytes.size());
  }
  EXPECT_EQ(range(-1'000'000, 1'000'000)["text"], text);
  EXPECT_EQ(range(1'000'000, 10)["text"], "");
}

TEST_F(Http, AScriptKeepsItsEncodingAndIsNotOverwrittenUnseen) {
  const fs::path path = site.write("APP/T/A/bin/a.pl", "# \xD6\xD0\r\n");
  const Json read = site.call(token, "script get", {{"job", "T.A"}, {"name", "a.pl"}});
  EXPECT_EQ(read["text"], "# 中\r\n");
  Json put{
      {"job", "T.A"}, {"name", "a.pl"}, {"text", "\n😀"}, {"encoding", read["encoding"]}, {"replaces", read["digest"]}};
  EXPECT_EQ(site.post(token, "script put", put).error(), "line 2 has a character that gbk lacks");
  put["text"] = "中中\n";
  site.call(token, "script put", put);
  put["text"] = "late\n";
  EXPECT_EQ(site.post(token, "script put", put).status, 409);
  EXPECT_EQ(read_file(path), "\xD6\xD0\xD6\xD0\n");
  EXPECT_EQ(site.call(token, "script list", {{"job", "T.A"}}).size(), 2);
}

TEST_F(Http, OpenApiDescribesEveryCommand) {
  EXPECT_EQ(site.http("GET /api/openapi.json").status, 401);
  const Json paths = get("/api/openapi.json").json().at("paths");
  for (const OperatorCommand& command : operator_commands()) {
    std::string path = "/api/" + command.spec.name;
    std::ranges::replace(path, ' ', '/');
    const Json& schema = paths.at(path).at("/post/requestBody/content/application~1json/schema"_json_pointer);
    EXPECT_EQ(schema["properties"].size(), command.spec.arguments.size()) << path;
    EXPECT_EQ(paths[path].contains("get"), command.role == Role::Viewer) << path;
  }
  EXPECT_EQ(paths["/api/why"]["post"]["requestBody"]["content"]["application/json"]["schema"]["required"],
            Json({"job", "date"}));
}

TEST_F(Http, HealthAndMetricsShowWhatIsWrong) {
  site.ctl({"run", "T.BAD", "--date", kDate});
  ASSERT_EQ(site.wait("BAD", kDate), 1);
  EXPECT_EQ(site.http("GET /healthz").status, 200);
  EXPECT_EQ(site.http("GET /metrics").status, 401);
  const std::string page = get("/metrics").body;
  for (const char* sample :
       {R"(runs{system="T",status="failed"} 1)", R"(runs{system="T",status="waiting"} 0)", R"(jobs{system="T"} 2)",
        R"(events_open{severity="error"} 1)", "agent_denials_total 1",
        R"(oldest_unfinished_date_seconds{system="T"} 1717372800)", R"(daemon_up{daemon="etlmaster"} 1)"}) {
    EXPECT_THAT(page, HasSubstr(fmt::format("\netlauto_{}\n", sample)));
  }
  for (const std::string_view line : split(trim(page), '\n'))
    EXPECT_THAT(std::string(line),
                testing::MatchesRegex(R"(# (HELP|TYPE) etlauto_[a-z_]+ .+|etlauto_[a-z_]+(\{.+"\})? [0-9]+)"));

  site.down();
  site.start_alone("etlagent");
  const Answer health = site.http("GET /healthz");
  EXPECT_EQ(health.status, 503);
  EXPECT_EQ(health.json()["down"], Json({"etlmaster", "etlrecv", "etlclean"}));
  EXPECT_EQ(site.post(token, "hold", {{"job", "T.A"}}).status, 503);
  EXPECT_EQ(site.post(token, "status").status, 200);
}

}  // namespace
}  // namespace etl::test
