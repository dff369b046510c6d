// Servers and drivers as their manuals allow them to be set up, and to fail.

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <thread>

#include "base/text.hpp"
#include "flow_steps.hpp"
#include "support/eventually.hpp"

namespace etl::test {
namespace {

// Stands between clients and a server. It passes on the first COMMIT, and hangs up in place of the answer.
class CommitCutter {
 public:
  explicit CommitCutter(int server_port) : server_port_(server_port) {
    sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    if (::bind(listener_.get(), generic, size) != 0 || ::listen(listener_.get(), 4) != 0 ||
        ::getsockname(listener_.get(), generic, &size) != 0)
      fail_errno("cannot listen");
    port = ntohs(address.sin_port);
    thread_ = std::jthread([this] {
      while (const Fd client{::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)}) relay(client.get());
    });
  }
  CommitCutter(const CommitCutter&) = delete;
  CommitCutter& operator=(const CommitCutter&) = delete;
  ~CommitCutter() { ::shutdown(listener_.get(), SHUT_RDWR); }

  int port = 0;

 private:
  static sockaddr_in loopback(int number) {
    return {.sin_family = AF_INET,
            .sin_port = htons(static_cast<std::uint16_t>(number)),
            .sin_addr = {htonl(INADDR_LOOPBACK)}};
  }

  void relay(int client) {
    const Fd server(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const sockaddr_in address = loopback(server_port_);
    if (::connect(server.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return;
    std::array<pollfd, 2> ends{{{client, POLLIN, 0}, {server.get(), POLLIN, 0}}};
    std::array<char, 65536> bytes{};
    for (bool cutting = false; ::poll(ends.data(), ends.size(), -1) > 0;) {
      const std::size_t from = ends[0].revents != 0 ? 0 : 1;
      const ssize_t size = ::read(ends[from].fd, bytes.data(), bytes.size());
      if (size <= 0 || (cutting && from == 1)) return;
      if (from == 0 && std::string_view(bytes.data(), size).find("COMMIT") != std::string_view::npos)
        cutting = !std::exchange(has_cut_, true);
      ::send(ends[1 - from].fd, bytes.data(), size, MSG_NOSIGNAL);
    }
  }

  int server_port_;
  bool has_cut_ = false;
  Fd listener_{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  std::jthread thread_;
};

Json warehouse_of(const Home& home) {
  return Json::parse(read_file(home.settings_file()))["connections"][kDefaultConnection];
}

// The same settings, with one attribute of the connection string changed or added.
Json with_attribute(Json settings, const std::string& key, const std::string& value) {
  const std::string old = settings["odbc"];
  Lines attributes;
  for (const std::string_view each : split(old, ';')) {
    if (!each.starts_with(key + "=")) attributes.emplace_back(each);
  }
  settings["odbc"] = join(attributes, ";") + ";" + key + "=" + value;
  return settings;
}

std::string sql_step(const std::string& text) { return Json{{"plugin", "sql"}, {"sql", text}}.dump(); }

TEST_P(Conformance, ACommitWhoseAnswerIsLostIsLookedUpOrCalledUnknown) {
  if (on("sqlite")) GTEST_SKIP() << "it has no connection to lose";
  sql("CREATE TABLE t (id INTEGER, v INTEGER)");
  const Json direct = warehouse_of(home);
  for (const bool in_job : {true, false}) {
    const CommitCutter cutter(server().port());
    add_connection("cut", with_attribute(direct, "Port", std::to_string(cutter.port)));
    StepRequest step = request(R"({"plugin": "load", "table": "t"})", {in_job ? "1|1\n" : "2|2\n"});
    step.connection = "cut";
    if (!in_job) step.key.job.clear();
    const Ran ran = run(step);
    EXPECT_THAT(ran.summary(), HasSubstr(in_job ? "1 read, 1 inserted" : "unknown whether the work took effect"));
    EXPECT_EQ(ran.log.find("the ledger shows that it did") != std::string::npos, in_job) << ran.log;
  }
  EXPECT_EQ(all(), (Lines{"1|1", "2|2"}));
}

TEST_P(Conformance, ADeadlockFailsWithNothingCommittedAndTheRetrySucceeds) {
  if (on("sqlite")) GTEST_SKIP() << "it has one writer";
  sql("CREATE TABLE t (id INTEGER PRIMARY KEY, v INTEGER); INSERT INTO t VALUES (1, 0), (2, 0)");
  sql("CREATE TABLE weight (id INTEGER)");
  // MariaDB gives up the smaller transaction, and PostgreSQL the one that looks first.
  if (on("postgresql")) sql("SET deadlock_timeout = '1h'");
  db().begin();
  for (int i = 0; i < 20; ++i) sql("INSERT INTO weight VALUES (1)");
  sql("UPDATE t SET v = v + 10 WHERE id = 2");
  const std::string gate = pick("",
                                "SET deadlock_timeout = '10ms'; DO 'BEGIN WHILE NOT EXISTS (SELECT 1 FROM pg_locks "
                                "WHERE NOT granted) LOOP PERFORM pg_sleep(0.01); END LOOP; END'",
                                "SELECT 1");
  const std::string first = "UPDATE t SET v = v + 1 WHERE id = 1;";
  const std::string second = "UPDATE t SET v = v + 1 WHERE id = 2";
  StepRequest step = request(sql_step(first + gate + ";" + second));
  StepProcess victim("run", step);
  ASSERT_TRUE(eventually([&] { return victim.log().find("WHERE id = 1") != std::string::npos; }));
  sql("UPDATE t SET v = v + 10 WHERE id = 1");
  db().commit();
  EXPECT_THAT(victim.finish().summary(), ::testing::ContainsRegex("^failed: .*[Dd]eadlock"));
  EXPECT_EQ(all(), (Lines{"1|10", "2|10"}));
  step.step.options["sql"] = first + second;
  EXPECT_EQ(run(step).summary(), "2 updated");
  EXPECT_EQ(all(), (Lines{"1|11", "2|11"}));
}

TEST_P(Conformance, DdlOnAFlowsOtherConnectionDoublesNoRow) {
  const Json other = new_database();
  add_connection("other", other);
  ASSERT_THAT(run(flow_step(R"j({"sql": "CREATE TABLE t (id INTEGER, v INTEGER)", "connection": "other"})j")),
              Succeeds());
  key.job = "SYS.DDL";
  const std::string step = flow_step(R"j({"connection": "other", "sql": ["INSERT INTO t VALUES (1, 1)",
    "CREATE TABLE IF NOT EXISTS u (id INTEGER)", "INSERT INTO missing VALUES (1)"]})j");
  for (int attempt = 0; attempt < 2; ++attempt)
    EXPECT_EQ(run(step).outcome, on("mariadb") ? StepOutcome::Interrupted : StepOutcome::Failed);
  key.job.clear();
  EXPECT_EQ(run(flow_step(R"({"read_table": "t", "connection": "other"})")).counts["read"], on("mariadb") ? 1 : 0);
}

TEST_P(Conformance, AProcedureThatCommitsOnAFlowsOtherConnectionDoublesNoRow) {
  if (!on("mariadb")) GTEST_SKIP() << "its procedures cannot commit a flow's transaction";
  sql("CREATE TABLE t (id INTEGER, v INTEGER)");
  add_connection("other", new_database());
  ASSERT_THAT(run(flow_step(R"j({"connection": "other", "sql": ["CREATE TABLE t (id INTEGER)",
    "CREATE PROCEDURE p(n INTEGER) BEGIN INSERT INTO t VALUES (n); COMMIT; END"]})j")),
              Succeeds());
  for (const char* call : {R"("call": "p")", R"j("sql": "CALL p(?)")j"}) {
    key.job += "X";
    const std::string step = flow_step(fmt::format(
        R"j({{"rows": [[1, 1]], "fields": ["id integer", "v integer"]}}, {{"write_table": "t"}},
            {{{}, "arguments": ["id"], "connection": "other"}}, {{"fail_if": "true"}})j",
        call));
    for (int attempt = 0; attempt < 2; ++attempt) EXPECT_EQ(run(step).outcome, StepOutcome::Interrupted);
  }
  key.job.clear();
  EXPECT_EQ(run(flow_step(R"({"read_table": "t", "connection": "other"})")).counts["read"], 2);
  EXPECT_EQ(all(), Lines{});
}

TEST_P(Conformance, AScriptThatNamesItsEncodingKeepsItsText) {
  if (on("sqlite")) GTEST_SKIP() << "it has no such setting";
  sql("CREATE TABLE t (id INTEGER, v VARCHAR(20))");
  const std::string naming = pick("", "SET client_encoding = 'LATIN1'", "/*!40101 SET NAMES latin1 */");
  EXPECT_THAT(run(sql_step(naming + "; INSERT INTO t VALUES (1, 'é话')")), Succeeds());
  EXPECT_EQ(all(), Lines{"1|é话"});
}

TEST_P(Conformance, AUsersNameMayHoldPunctuation) {
  if (on("sqlite")) GTEST_SKIP() << "it has no users";
  const std::string user = "first.last-1@" + GetParam().name;
  sql(fmt::format(fmt::runtime(pick("", R"(CREATE ROLE "{}" LOGIN PASSWORD 'a+b%41')",
                                    "GRANT SELECT ON *.* TO '{}'@'127.0.0.1' IDENTIFIED BY 'a+b%41'")),
                  user));
  Json settings = warehouse_of(home);
  fs::permissions(folder.write("secret", "a+b%41"), fs::perms::owner_read);
  settings.update({{"user", user}, {"password_file", "secret"}});
  add_connection(kDefaultConnection, settings);
  session.reset();
  EXPECT_THAT(rows("SELECT CURRENT_USER").at(0), ::testing::StartsWith(user));
}

TEST_P(Conformance, AWarningWithManyOffendersLetsTheNextCheckRun) {
  if (!on("postgresql")) GTEST_SKIP() << "only there does a cancelled query end the transaction";
  sql("CREATE VIEW t AS SELECT generate_series(1, 2000) AS id, NULL::int AS v, repeat('x', 10000) AS w");
  const Ran ran = run(R"({"plugin": "check", "table": "t", "checks": [
    {"unique": ["v"]}, {"not_null": ["v", "w"], "on_failure": "warn"}, {"not_null": ["id"]}]})");
  EXPECT_EQ(ran.message, "2 of 3 checks passed");
}

TEST_P(Conformance, PostgresLoadsThroughViewsRulesAndRowSecurity) {
  if (!on("postgresql") || standard()) GTEST_SKIP() << "this is about COPY";
  sql("CREATE TABLE kept (id INTEGER PRIMARY KEY, v TEXT, b BYTEA, d DATE); CREATE VIEW t AS SELECT * FROM kept");
  std::string many;
  for (int id = 3; id <= 2500; ++id) many += fmt::format("{}|||\n", id);
  EXPECT_EQ(load(R"("max_rejects": 1)", "1|it's \\|00ff|2024-02-29\n1|again||\n" + many),
            "2500 read, 2499 inserted, 1 rejected");
  sql("DROP VIEW t; CREATE TABLE t (LIKE kept); CREATE RULE r AS ON INSERT TO t DO INSTEAD INSERT INTO kept SELECT "
      "NEW.*");
  EXPECT_EQ(load("", "2|by rule||\n"), "1 read, 1 inserted");
  EXPECT_EQ(rows("SELECT * FROM kept WHERE id < 4 ORDER BY 1"),
            (Lines{"1|it's \\|00ff|2024-02-29", "2|by rule|~|~", "3|~|~|~"}));

  const std::string schema = rows("SELECT current_schema").at(0);
  sql(
      fmt::format("DROP RULE r ON t; ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON t USING (id < 5);"
                  "CREATE ROLE {0}; GRANT USAGE ON SCHEMA {0} TO {0}; GRANT ALL ON t, etl_ledger TO {0}",
                  schema));
  EXPECT_EQ(load(fmt::format(R"("before": "SET ROLE {}")", schema), "4|allowed||\n"), "1 read, 1 inserted");
  EXPECT_EQ(all(), Lines{"4|allowed|~|~"});
}

TEST_P(Conformance, PostgresTellsOfRowsThatATriggerTook) {
  if (GetParam().name != "postgresql_fast") GTEST_SKIP() << "this is about COPY";
  sql("CREATE TABLE t (id INTEGER); CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS "
      "'BEGIN RETURN CASE WHEN NEW.id > 1 THEN NEW END; END';"
      "CREATE TRIGGER f BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION f()");
  EXPECT_THAT(run(R"({"plugin": "load", "table": "t"})", {"1\n2\n3\n"}).log,
              HasSubstr("a trigger dropped 1 of 3 rows"));
}

TEST_P(Conformance, PostgresMayHaveAnotherEncodingAndLazyCommits) {
  if (!on("postgresql") || standard()) GTEST_SKIP() << "these are PostgreSQL's settings";
  sql(
      fmt::format("CREATE DATABASE {0} ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0;"
                  "ALTER DATABASE {0} SET synchronous_commit = off",
                  GetParam().name));
  add_connection(kDefaultConnection, with_attribute(with_attribute(warehouse_of(home), "Database", GetParam().name),
                                                    "ConnSettings", "SET search_path TO public"));
  session.reset();
  EXPECT_THAT(run(sql_step(R"(SELECT 1 AS id, 'é\' AS v, current_setting('synchronous_commit') INTO t)")), Succeeds());
  EXPECT_EQ(all(), Lines{"1|é\\|local"});
}

TEST_P(Conformance, PostgresGivesEveryMomentAsItHoldsIt) {
  if (!on("postgresql")) GTEST_SKIP() << "these are PostgreSQL's values";
  sql("SET TIME ZONE 'Asia/Kolkata'");
  const std::string query =
      "SELECT 'infinity'::date AS x, '0044-03-15 BC'::date AS x, '-infinity'::timestamp, '12024-06-01 "
      "08:00'::timestamp, "
      "'2024-06-01 00:00:00.25+00'::timestamptz, '08:00+02'::timetz, NULL::date, 7 -- the end";
  EXPECT_THAT(rows(query), ::testing::ElementsAre("infinity|0044-03-15 BC|-infinity|12024-06-01 08:00:00|"
                                                  "2024-06-01 05:30:00.25+05:30|08:00:00+02|~|7"));
  const auto cursor = db().stream("WITH w AS (" + query + "\n) SELECT * FROM w");
  EXPECT_EQ(cursor->columns()[1].name, "x");
  EXPECT_EQ(cursor->columns()[1].type.kind, data::Kind::Date);
  EXPECT_EQ(cursor->columns()[4].type.kind, data::Kind::Other);
  data::TextRows streamed;
  ASSERT_TRUE(cursor->next(streamed));
  EXPECT_EQ(streamed.at(0, 0), "infinity");
}

TEST_P(Conformance, PostgresIsReachedByTlsWhereItOffersThat) {
  if (!on("postgresql") || standard()) GTEST_SKIP() << "this is PostgreSQL's setting";
  Server secure("postgresql");
  ConnectionSettings settings = secure.settings();
  settings.generic = GetParam().name == "postgresql_generic";
  const auto admin = data::connect(settings);
  admin->execute(
      "COPY (SELECT) TO PROGRAM 'openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
      "-subj /CN=localhost -keyout server.key -out server.crt'");
  admin->execute("ALTER SYSTEM SET ssl = on");
  admin->execute("SELECT pg_reload_conf()");
  const auto encrypted = [&] {
    return data::connect(settings)->count("SELECT ssl::int FROM pg_stat_ssl WHERE pid = pg_backend_pid()") == 1;
  };
  EXPECT_TRUE(eventually(encrypted));
  settings.odbc += ";SSLmode=disable";
  EXPECT_FALSE(encrypted());
}

TEST_P(Conformance, PostgresKeysMayBeAbbreviated) {
  if (!on("postgresql")) GTEST_SKIP() << "these are psqlODBC's keys";
  add_connection(kDefaultConnection, with_attribute(warehouse_of(home), "CA", "require"));
  EXPECT_THAT(run(sql_step("SELECT 1")).summary(), HasSubstr("SSL was required"));
}

TEST_P(Conformance, MariadbsOwnDefaultsNeitherCutResultsNorHangUp) {
  if (!on("mariadb")) GTEST_SKIP() << "these are MariaDB's settings";
  sql("CREATE TABLE t (id INTEGER, v INTEGER, b BIT) PARTITION BY RANGE (id) (PARTITION low VALUES LESS THAN (3))");
  add_connection(kDefaultConnection,
                 with_attribute(warehouse_of(home), "INITSTMT", "{SET sql_select_limit = 1, completion_type = 2}"));
  session.reset();
  EXPECT_EQ(load(R"("max_rejects": 1)", "1|1|0\n2|2|1\n3|3|1\n"), "3 read, 2 inserted, 1 rejected");
  db().begin();
  db().commit();
  EXPECT_EQ(all(), (Lines{"1|1|0", "2|2|1"}));
}

TEST_P(Conformance, MariadbNeverSlipsInANewSession) {
  if (!on("mariadb")) GTEST_SKIP() << "only its driver reconnects";
  for (const auto& [name, value] : {std::pair{"AUTO_RECONNECT", "1"}, std::pair{"OPTION", "4194304"}}) {
    ConnectionSettings settings = server().settings();
    settings.odbc += fmt::format(";{}={}", name, value);
    const auto victim = data::connect(settings);
    const std::string id = victim->value("SELECT CONNECTION_ID()").value();
    sql("KILL " + id);
    ASSERT_TRUE(
        eventually([&] { return rows("SELECT 1 FROM information_schema.processlist WHERE id = " + id).empty(); }));
    for (int time = 0; time < 2; ++time) EXPECT_THROW(victim->execute("SELECT 1"), Error) << name;
  }
}

}  // namespace
}  // namespace etl::test
