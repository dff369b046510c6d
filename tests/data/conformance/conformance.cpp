#include "conformance.hpp"

namespace etl::test {

Server& Conformance::server() const {
  static std::map<std::string, std::unique_ptr<Server>> servers;
  auto& server = servers[GetParam().database];
  // A killed process loses nothing that it wrote, so the tests need not wait for syncs.
  if (!server) server = std::make_unique<Server>(GetParam().database, Lines{on("mariadb") ? "--debug-no-sync" : "-F"});
  return *server;
}

Json Conformance::new_database() {
  static int serial = 0;
  const std::string name = fmt::format("test_{}", ++serial);
  Json settings = Json::parse(GetParam().settings);
  if (on("sqlite")) {
    settings["odbc"] = "Driver=SQLite3;Database=" + (folder.path() / name).native();
    return settings;
  }
  data::connect(server().settings())->execute("CREATE SCHEMA " + name);
  const ConnectionSettings given = server().settings(on("mariadb") ? name : "etl");
  settings["odbc"] = given.odbc + (on("postgresql") ? ";ConnSettings=SET search_path TO " + name : "");
  settings["user"] = given.user;
  settings["password_file"] = given.password_file.native();
  return settings;
}

void Conformance::SetUp() { add_connection(kDefaultConnection, new_database()); }

std::string Conformance::slow_statement() const {
  return pick("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT COUNT(*) FROM n",
              "SELECT pg_sleep(300)", "SELECT SLEEP(300)");
}

bool Conformance::slow_statement_runs() {
  return db().count(pick("", "SELECT COUNT(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'",
                         "SELECT COUNT(*) FROM information_schema.processlist WHERE state = 'User sleep'")) > 0;
}

INSTANTIATE_TEST_SUITE_P(
    On, Conformance,
    ::testing::Values(Target{"sqlite_fast", "sqlite", "{}"},
                      Target{"sqlite_generic", "sqlite", R"({"path": "generic"})"},
                      Target{"postgresql_fast", "postgresql", "{}"},
                      Target{"postgresql_generic", "postgresql", R"({"path": "generic"})"},
                      Target{"postgresql_standard", "postgresql", R"({"dialect": "standard", "inserts": "arrays"})"},
                      Target{"mariadb_fast", "mariadb", "{}"},
                      Target{"mariadb_generic", "mariadb", R"({"path": "generic", "inserts": "multi_row"})"}),
    [](const auto& info) { return info.param.name; });

}  // namespace etl::test
