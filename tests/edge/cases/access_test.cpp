#include <gmock/gmock.h>
#include <unistd.h>

#include <algorithm>
#include <random>

#include "api/commands.hpp"
#include "base/text.hpp"
#include "edge/rig/edge_site.hpp"
#include "ipc/master_client.hpp"
#include "master/requests.hpp"

namespace etl::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

TEST(Access, EveryCommandRefusesAMissingTokenAndTooLowARoleOnBothPorts) {
  EdgeSite site;
  const std::map<Role, std::string> tokens{{Role::Viewer, site.token("viewer")},
                                           {Role::Operator, site.token("operator")},
                                           {Role::Admin, site.token("admin")}};
  site.up();
  const Json audit = site.json({"audit"});
  // An argument that no command has shows that the door was passed, and changes nothing.
  const Json arguments{{"no_such_argument", 1}};
  ASSERT_GE(operator_commands().size(), 38);
  for (const OperatorCommand& command : operator_commands()) {
    const std::string& name = command.spec.name;
    SCOPED_TRACE(name);
    std::string path = "/api/" + name;
    std::ranges::replace(path, ' ', '/');
    const std::string line = fmt::format("CALL {} {}\r\n", name, arguments.dump());
    EXPECT_EQ(site.talk(line), "-ERROR a token is needed; send AUTH <token> before the command\r\n");
    EXPECT_EQ(site.talk("AUTH etl_wrong\r\n" + line), "-ERROR the token is unknown, revoked or expired\r\n");
    EXPECT_EQ(site.post("", name, arguments).status, 401);
    EXPECT_EQ(site.post("etl_wrong", name, arguments).status, 401);
    EXPECT_EQ(site.http("GET " + path).status, 401);
    for (const auto& [role, token] : tokens) {
      const bool too_low = role < command.role;
      const std::string cause = too_low ? fmt::format("{0} needs the role {1}, and {2} has the role {2}", name,
                                                      role_name(command.role), role_name(role))
                                        : name + " has no argument no_such_argument";
      EXPECT_EQ(site.talk_as(token, line), fmt::format("-ERROR {}{}\r\n", too_low ? "" : "usage: ", cause));
      const Answer answer = site.post(token, name, arguments);
      EXPECT_EQ(answer.status, too_low ? 403 : 400);
      EXPECT_EQ(answer.error(), cause);
      EXPECT_EQ(site.http("GET " + path + "?no_such_argument=1", bearer(token)).status, too_low ? 403
                                                                                        : command.role == Role::Viewer
                                                                                            ? 400
                                                                                            : 405);
    }
  }
  EXPECT_EQ(site.json({"audit"}), audit);
}

// The walk above takes each role from the table. This one keeps a slip in the table from passing.
TEST(Access, WhatChangesThingsIsBeyondAViewerAndWhatRunsCodeBeyondAnOperator) {
  for (const char* name : {"run", "rerun", "backfill", "kill", "hold", "release", "skip", "mark", "accept", "ack"})
    EXPECT_EQ(command_named(name).role, Role::Operator) << name;
  for (const char* name : {"apply", "script put", "token create", "token list", "token revoke", "user add", "user list",
                           "user password", "user remove", "alerts test", "alerts drop"}) {
    EXPECT_EQ(command_named(name).role, Role::Admin) << name;
  }
  for (const OperatorCommand& command : operator_commands()) {
    EXPECT_EQ(command.place != Place::Store, request_handlers().contains(command.spec.name)) << command.spec.name;
    EXPECT_TRUE(command.run || command.place != Place::Store) << command.spec.name;
  }
}

TEST(Access, TheOldVerbsNeedTheirCommandsRoles) {
  EdgeSite site;
  site.apply(shell_job("A", "true"));
  const std::string viewer = site.token("viewer");
  const std::string operater = site.token("operator");
  site.up();
  for (const char* line : {"INVOKE T_A_20240603.dir\r\n", "FORCE T_A_20240603.dir\r\n"})
    EXPECT_EQ(site.talk_as(viewer, line), "-ERROR run needs the role operator, and viewer has the role viewer\r\n");
  EXPECT_EQ(site.talk_as(operater, "PUTSCR T A a.pl 0\r\n"),
            "-ERROR script put needs the role admin, and operator has the role operator\r\n");
  EXPECT_EQ(site.talk_as(viewer, "QUERY T A\r\n"), "+OK QUERY\r\nabsent\r\n+OK\r\n");
}

TEST(Access, TheDaemonsOwnRequestsAreOutOfReach) {
  EdgeSite site;
  const std::string admin = site.token("admin");
  site.up();
  int internal = 0;
  for (const auto& [name, handler] : request_handlers()) {
    if (find_command(name) != nullptr) continue;
    ++internal;
    EXPECT_EQ(site.post(admin, name).status, 404) << name;
    EXPECT_EQ(site.talk_as(admin, "CALL " + name + " {}\r\n"),
              "-ERROR not found: there is no command " + name + "\r\n");
  }
  EXPECT_GE(internal, 10);
  EXPECT_EQ(site.post(admin, "token create", {{"name", "x"}, {"role", "admin"}, {"_hash", "00"}}).status, 400);
}

TEST(Access, TokensEndWhenRevokedOrExpiredAndOnlyHashesAreKept) {
  EdgeSite site;
  site.up();
  const std::string printed = site.ctl({"token", "create", "cron", "--role", "viewer"});
  ASSERT_THAT(printed, testing::MatchesRegex("etl_[0-9a-f]{64}\n"));
  const std::string token(trim(printed));
  site.add_user("ann", "admin", "correct horse");
  EXPECT_EQ(site.post(token, "status").status, 200);
  EXPECT_THAT(site.try_ctl({"token", "create", "cron", "--role", "admin"}).err,
              HasSubstr("there is a token cron already"));
  EXPECT_EQ(site.try_ctl({"token", "create", "x", "--role", "king"}).exit_code, 2);
  EXPECT_EQ(site.try_ctl({"token", "create", "x", "--role", "viewer", "--system", "A') OR ('1"}).exit_code, 2);
  EXPECT_EQ(site.ctl_with_input({"user", "add", "bob", "--role", "viewer"}, "short\n").exit_code, 2);

  site.ctl({"token", "revoke", "cron"});
  EXPECT_EQ(site.post(token, "status").status, 401);
  const std::string brief = site.json({"token", "create", "brief", "--role", "viewer", "--expires", "200ms"})["token"];
  EXPECT_TRUE(eventually([&] { return site.post(brief, "status").status == 401; }));

  site.down();
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(site.home().root())) {
    const std::string bytes = entry.is_regular_file() ? read_file(entry.path()) : "";
    for (const std::string& secret : {token.substr(4), brief.substr(4), std::string("correct horse")})
      EXPECT_EQ(bytes.find(secret), std::string::npos) << entry.path();
  }
}

TEST(Access, ListedAddressesHaveTheirRoleOnTheAgentsPortOnly) {
  EdgeSite site(R"({"access": {"addresses": [{"address": "127.0.1.7", "role": "operator"},
                                             {"address": "127.0.1.0/25", "role": "viewer"}]}})");
  site.apply(shell_job("A", "true"));
  site.up();
  const std::string invoke = "INVOKE T_A_20240603.dir\r\n";
  EXPECT_EQ(site.talk("QUERY T A\r\n", "127.0.1.127"), "+OK QUERY\r\nabsent\r\n+OK\r\n");
  EXPECT_THAT(site.talk("QUERY T A\r\n", "127.0.1.128"), StartsWith("-ERROR a token is needed"));
  EXPECT_THAT(site.talk(invoke, "127.0.1.70"), StartsWith("-ERROR run needs the role operator"));
  EXPECT_THAT(site.talk("AUTH etl_wrong\r\n" + invoke, "127.0.1.7"), StartsWith("-ERROR the token is unknown"));
  EXPECT_EQ(site.http("GET /api/status", {}, "", "127.0.1.7").status, 401);
  EXPECT_EQ(site.talk(invoke, "127.0.1.7"), "+OK INVOKE\r\n+OK\r\n");
  EXPECT_EQ(site.json({"audit"}).back()["actor"], "127.0.1.7");
}

TEST(Access, NoSecretIsAcceptedInClearFromAnotherHost) {
  const auto far = outward_address();
  if (!far) GTEST_SKIP() << "this machine has only loopback addresses";
  EdgeSite site;
  const std::string token = site.token("admin");
  site.add_user("ann", "admin", "correct horse");
  site.up();
  EXPECT_EQ(site.talk("AUTH " + token + "\r\n", *far),
            "-ERROR a token is not accepted in clear from another host; use TLS\r\n");
  EXPECT_THAT(site.http("GET /api/status", bearer(token), "", *far).error(),
              HasSubstr("token is not accepted in clear"));
  const Headers json{{"Content-Type", "application/json"}};
  const std::string password = R"({"name": "ann", "password": "correct horse"})";
  EXPECT_THAT(site.http("POST /api/session", json, password, *far).error(),
              HasSubstr("password is not accepted in clear"));
  EXPECT_THAT(site.http("POST /api/session", json, R"({"code": "00"})", *far).error(),
              HasSubstr("code is not accepted in clear"));
  const std::string cookie = site.http("POST /api/session", json, password).headers.at("set-cookie");
  EXPECT_THAT(site.http("GET /api/status", {{"Cookie", cookie}}, "", *far).error(),
              HasSubstr("session is not accepted in clear"));
}

// Runs `request` on the master's socket as a user of the home's group, and returns the answer or the error.
std::string ask_as(uid_t user, const Home& home, const std::string& request) {
  const Fd output = memory_file();
  const pid_t child = ::fork();
  if (child == 0) {
    std::string text;
    try {
      text = ::setgid(kOwner) != 0 || ::setuid(user) != 0 ? "" : MasterClient(home).exchange(request).dump();
    } catch (const Error& error) {
      text = error.what();
    }
    write_all(output.get(), text, "memory");
    ::_exit(0);
  }
  wait_for(child);
  return read_memory_file(output);
}

TEST(Access, LocalUsersAreKnownByTheirPeerCredentials) {
  if (::geteuid() != 0) GTEST_SKIP() << "only root can act as other users";
  // Debian's fixed users: daemon is 1, bin 2 and sys 3.
  EdgeSite site(
      R"({"access": {"local": [{"user": "daemon", "role": "operator"}, {"group": "bin", "role": "viewer"}]}})");
  site.apply(shell_job("A", "true"));
  site.hand_over();
  site.up();
  const std::string hold = request_line("hold", {{"job", "T.A"}});
  EXPECT_THAT(ask_as(3, site.home(), hold), StartsWith("sys has no role in this home"));
  EXPECT_EQ(ask_as(2, site.home(), hold), "hold needs the role operator, and bin has the role viewer");
  EXPECT_EQ(ask_as(2, site.home(), request_line("arriving", Json::object())), "[]");
  EXPECT_EQ(ask_as(1, site.home(), hold), R"({"jobs":["T.A"]})");
  EXPECT_EQ(site.json({"audit"}).back()["actor"], "daemon");
  for (const std::string& request : {request_line("access.issue_code", {{"_hash", "00"}}),
                                     request_line("hold", {{"job", "T.A"}}, Caller{{Role::Admin}, "root"})}) {
    EXPECT_EQ(ask_as(1, site.home(), request), "only the home's owner may make this request");
  }

  site.ctl({"script", "put", "T.A", site.scratch().write("a.sh", "true\n")});
  EXPECT_EQ(site.json({"audit"}).back()["actor"], "root");
  EXPECT_EQ(run_program({.argv = {"find", site.home().app(), "-user", "root"}}).out, "");
}

TEST(Access, NoArgumentsBringADaemonDown) {
  EdgeSite site;
  site.apply(shell_job("A", "true") + "," + shell_job("B", "false", R"("after": "A",)"));
  const std::string admin = site.token("admin");
  site.up();
  const std::vector<pid_t> daemons{site.pid_of("etlmaster"), site.pid_of("etlagent")};
  const Json values =
      Json::parse(R"(["", "T.A", "T.B", "T", ".", "2024-06-03", "2024-06-05", "9999-12-31", "0001-01-01",
      "done", "admin", "a\u0000'\"{}", "99999999999999999999d", 0, 1, -1, 9223372036854775807, -9223372036854775808,
      18446744073709551615, 1e308, true, false, null, [], ["A=1"], [""], [1], {}, [{"path": "x", "document": 1}],
      [{"path": "x", "document": {"system": "X", "jobs": [1, {"name": "A", "steps": [{"plugin": 1}]}]}}]])");
  std::mt19937 random(1);
  for (const OperatorCommand& command : operator_commands()) {
    for (int round = 0; round < 25; ++round) {
      Json arguments = Json::object();
      for (const Argument& argument : command.spec.arguments) {
        if (!argument.required && random() % 2 == 0) continue;
        // Mostly of the right kind, so that the handlers are reached.
        const CommandSpec alone{"", "", {argument}};
        for (int tries = 0; tries < 20; ++tries) {
          arguments[argument.name] = values[random() % values.size()];
          if (argument.name == "job" && random() % 2 == 0) arguments["job"] = "T.B";
          try {
            check_arguments(alone, {{argument.name, arguments[argument.name]}});
            break;
          } catch (const UsageError&) {
            continue;
          }
        }
      }
      const Answer answer = site.post(admin, command.spec.name, arguments);
      EXPECT_THAT(answer.status, testing::AnyOf(200, 400, 404, 409)) << command.spec.name << arguments << answer.body;
    }
  }
  EXPECT_THAT(daemons, testing::ElementsAre(site.pid_of("etlmaster"), site.pid_of("etlagent")));
  EXPECT_THAT(site.daemon_output(), Not(HasSubstr("starting it again")));
}

}  // namespace
}  // namespace etl::test
