// Callers who are limited to some systems.

#include <gmock/gmock.h>

#include "api/commands.hpp"
#include "edge/rig/edge_site.hpp"

namespace etl::test {
namespace {

using testing::HasSubstr;
using testing::Not;

// T.MINE follows HR.PAY, and HR.AFTER follows T.FEED. All that is HR's own says "secret".
class Scopes : public testing::Test {
 protected:
  void SetUp() override {
    site.apply(shell_job("FEED", "true"));
    site.apply_system("HR", shell_job("PAY", "echo secret; exit 3", R"("source": "SECRET", "description": "secret",)") +
                                "," + shell_job("AFTER", "true", R"("after": "T.FEED", "description": "secret",)"));
    site.apply(shell_job("FEED", "true") + "," + shell_job("MINE", "true", R"("after": "HR.PAY",)"));
    site.write("APP/HR/PAY/bin/secret.pl", "secret\n");
    admin = site.token("admin", "T");
    site.up();
    site.deliver("SECRET", kDate, "secret.dat", "secret\n");
    ASSERT_EQ(site.try_ctl({"wait", "HR.PAY", "--date", kDate, "--timeout", "60"}).exit_code, 1);
    site.deliver("SECRET", "2999-01-01", "secret.dat", "later\n");
    ASSERT_TRUE(site.arrives(Area::Bypass, "secret.dat"));
    site.ctl({"hold", "HR.PAY", "--reason", "secret"});
    site.ctl({"run", "T.MINE", "--date", kDate});
    site.ctl({"run", "T.FEED", "--date", kDate});
    ASSERT_EQ(site.try_ctl({"wait", "HR.AFTER", "--date", kDate, "--timeout", "60"}).exit_code, 0);
  }

  EdgeSite site;
  std::string admin;
};

TEST_F(Scopes, NoCommandShowsOrTouchesAnotherSystem) {
  site.drop("dir.SECRET20240604", "secret2.dat 10\n");
  ASSERT_TRUE(eventually([&] { return !site.json({"arriving"}).empty(); }));
  const std::string everything = site.token("viewer");
  const Json audit = site.json({"audit"});
  const Json samples{{"job", "T.MINE"},     {"date", kDate}, {"from", kDate}, {"to", kDate},
                     {"name", "secret.pl"}, {"text", ""},    {"reason", "x"}, {"status", "done"}};
  int revealing = 0;
  for (const OperatorCommand& command : operator_commands()) {
    const std::string& name = command.spec.name;
    SCOPED_TRACE(name);
    Json arguments = Json::object();
    for (const Argument& argument : command.spec.arguments) {
      if (argument.required && samples.contains(argument.name)) arguments[argument.name] = samples[argument.name];
    }
    if (command.scope == Scope::AllSystems) {
      EXPECT_EQ(site.post(admin, name, arguments).status, 403);
    } else if (command.role == Role::Viewer) {
      const auto reveals = testing::AnyOf(testing::ContainsRegex("secret[^.]|SECRET|secret.dat"), HasSubstr("code 3"),
                                          HasSubstr("AFTER"));
      EXPECT_THAT(site.post(admin, name, arguments).body, Not(reveals));
      revealing += testing::Value(site.post(everything, name, arguments).body, reveals) ? 1 : 0;
    }
    if (std::ranges::count(command.spec.arguments, "job", &Argument::name) == 0) continue;
    arguments["job"] = "hr.pay";
    const Answer answer = site.post(admin, name, arguments);
    // Unless it has required arguments that this test does not know.
    EXPECT_TRUE(answer.status == 403 || answer.error().starts_with(name + " needs ")) << answer.body;
  }
  EXPECT_GE(revealing, 10);
  EXPECT_EQ(site.json({"audit"}), audit);
  EXPECT_THAT(site.http("GET /metrics", bearer(admin)).body, Not(HasSubstr("\"HR\"")));
  EXPECT_EQ(site.call(admin, "why", {{"job", "T.MINE"}, {"date", kDate}})["reasons"][0]["chain"].back()["kind"],
            "hidden");
}

TEST(SharedSlots, WhyDoesNotNameWhoHoldsThemToALimitedCaller) {
  EdgeSite site(R"({"slots": 1})");
  const Gate gate(site);
  site.apply_system("HR", R"({"name": "SECRET", "steps": [)" + gate.step() + "]}");
  site.apply(shell_job("MINE", "true"));
  const std::string limited = site.token("viewer", "T");
  site.up();
  for (const char* job : {"HR.SECRET", "T.MINE"}) site.ctl({"run", job, "--date", kDate});
  EXPECT_THAT(site.why("MINE", kDate), HasSubstr("HR.SECRET"));
  EXPECT_THAT(site.call(limited, "why", {{"job", "T.MINE"}, {"date", kDate}}).dump(),
              testing::AllOf(HasSubstr("waits for a slot"), Not(HasSubstr("SECRET"))));
}

TEST_F(Scopes, NorDoFilesAndTheOldVerbs) {
  const fs::path log = site.json({"history", "HR.PAY"})[0]["log"].get<std::string>();
  const std::string day = log.parent_path().filename();
  const std::string name = log.filename();
  EXPECT_EQ(site.post(admin, "log read", {{"file", "HR/" + day + "/" + name}}).status, 403);
  EXPECT_EQ(site.post(admin, "log read", {{"file", "T/../HR/" + day + "/" + name}}).status, 404);
  for (const std::string& line : std::vector<std::string>{
           fmt::format("GETLOG HR {} {}", day, name), "GETSCR HR PAY secret.pl", "PUTSCR HR PAY secret.pl 0",
           "QUERY HR PAY", "QUERY HR PAY 20240603", "INVOKE HR_PAY_20240603.dir", "FORCE HR_PAY_20240603.dir"}) {
    EXPECT_EQ(site.talk_as(admin, line + "\r\n"), "-ERROR adminT is limited to T, and this concerns HR\r\n") << line;
  }
}

TEST_F(Scopes, ACommandThatWouldReachAnotherSystemIsRefusedWhole) {
  const Json before = site.json({"status"});
  const Json set_aside = site.json({"deliveries", "--set-aside"})[0]["id"];
  EXPECT_EQ(site.post(admin, "rerun", {{"job", "T.FEED"}, {"date", kDate}, {"downstream", true}}).status, 403);
  EXPECT_EQ(site.post(admin, "skip", {{"job", "T.FEED"}, {"date", "2024-06-04"}}).status, 403);
  EXPECT_EQ(site.post(admin, "accept", {{"delivery", set_aside.dump()}}).status, 403);
  EXPECT_EQ(site.post(admin, "hold", {{"job", "HR"}}).status, 403);
  EXPECT_EQ(site.call(admin, "rerun", {{"failed", true}, {"date", kDate}})["runs"], Json::array());
  EXPECT_EQ(site.call(admin, "ack", {{"through", 1000}})["acknowledged"], 0);
  for (const char* document : {R"({"system": "hr", "jobs": []})", R"({"system": "T", "jobs": [], "calendars": {}})"})
    EXPECT_EQ(site.post(admin, "apply", {{"files", {{{"path", "x"}, {"document", Json::parse(document)}}}}}).status,
              403);
  EXPECT_EQ(site.json({"status"}), before);

  EXPECT_EQ(site.call(admin, "hold", {{"job", "T"}})["jobs"].size(), 2);
  EXPECT_EQ(site.call(admin, "audit").back()["actor"], "adminT");
}

}  // namespace
}  // namespace etl::test
