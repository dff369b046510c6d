// The console's commands by themselves, without a browser.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "api/gateway.hpp"
#include "base/text.hpp"
#include "model/zone.hpp"
#include "rig/live_site.hpp"

namespace etl::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr const char* kJobs = R"({"name": "A", "virtual": true}, {"name": "B", "virtual": true})";

class ConsoleCommands : public testing::Test {
 protected:
  ConsoleCommands() { site.up(); }

  Json ask(const std::string& command, const Json& arguments = Json::object()) const {
    return Gateway(site.home()).call("console " + command, arguments);
  }
  // With no text it removes the job.
  Json edit(const std::string& job, int base_version, const std::string& text = "") const {
    Json arguments{{"kind", "job"}, {"name", "T." + job}, {"base_version", base_version}, {"reason", "urgent"}};
    arguments.update(text.empty() ? Json{{"remove", true}} : Json{{"definition", text}});
    return ask("edit", arguments);
  }
  std::string text_of(const std::string& job) const {
    return ask("definition", {{"kind", "job"}, {"name", "T." + job}})["text"];
  }

  LiveSite site{R"({"timezone": "UTC"})"};
};

TEST_F(ConsoleCommands, ApplyRefusesToUndoAChangeAnAdditionOrARemoval) {
  site.apply(kJobs);
  edit("A", 1, R"({"name": "A", "virtual": true, "priority": 70})");
  edit("B", 1);
  edit("C", 0, R"({"name": "C", "virtual": true})");

  const Finished refused = site.try_ctl({"apply", site.job_file(kJobs)});
  EXPECT_EQ(refused.exit_code, 1);
  EXPECT_THAT(refused.err, AllOf(HasSubstr("job T.A, by"), HasSubstr("job T.B, by"), HasSubstr("job T.C, by"),
                                 HasSubstr("(urgent)"), HasSubstr("jobs export"), HasSubstr("--overwrite-edits")));
  EXPECT_THAT(site.ctl({"apply", site.job_file(kJobs), "--overwrite-edits", "--dry-run"}), HasSubstr("this undoes"));
  site.ctl({"apply", site.scratch().write("other.json", R"({"system": "OTHER", "jobs": []})")});
  EXPECT_EQ(site.try_ctl({"apply", site.job_file(kJobs)}).exit_code, 1);
  EXPECT_THAT(text_of("A"), HasSubstr("70"));

  site.ctl({"apply", site.job_file(kJobs), "--overwrite-edits"});
  EXPECT_THAT(text_of("A"), testing::Not(HasSubstr("70")));
  site.apply(R"({"name": "A", "virtual": true, "priority": 5})");
}

TEST_F(ConsoleCommands, FilesThatHaveCaughtUpWithAnEditAreTheTruthAgain) {
  site.apply(kJobs);
  edit("A", 1, R"({"name": "A", "virtual": true, "priority": 70})");
  const fs::path folder = site.scratch().path() / "exported";
  site.ctl({"jobs", "export", folder});
  EXPECT_EQ(site.json({"apply", folder})["changes"], Json::array());
  site.apply(R"({"name": "A", "virtual": true, "priority": 71})");
  EXPECT_THAT(text_of("A"), HasSubstr("71"));
}

TEST_F(ConsoleCommands, AnEditOfAnOutdatedVersionOrUnderAnotherNameIsRefused) {
  site.apply(kJobs);
  edit("A", 1, R"({"name": "A", "virtual": true, "after": ["B"]})");
  const auto refusal = [](const char* text) { return ThrowsMessage<Error>(HasSubstr(text)); };
  EXPECT_THAT([&] { edit("A", 1, R"({"name": "A"})"); }, refusal("was last changed by"));
  EXPECT_THAT([&] { edit("A", 0, R"({"name": "A"})"); }, refusal("was last changed by"));
  EXPECT_THAT([&] { edit("C", 0, R"({"name": "A"})"); }, refusal("names T.A"));
  EXPECT_THAT([&] { edit("B", 1); }, refusal("T.B"));
  EXPECT_EQ(site.json({"jobs", "versions"}).size(), 2);
}

TEST_F(ConsoleCommands, TheOverviewTiesAFailureToTheDeadlineThatItThreatens) {
  const Date today = Zone().day_of(wall_clock());
  site.apply(R"({"name": "START", "virtual": true},
      {"name": "A", "after": ["START"], "steps": [{"command": ["false"]}]},
      {"name": "ASIDE", "after": ["START"], "steps": [{"command": ["false"]}]},
      {"name": "B", "after": ["A"], "virtual": true},
      {"name": "BLOCKED", "after": ["B"], "deadline": "12:00+3", "virtual": true},
      {"name": "FREE", "source": "S", "deadline": "12:00+3", "virtual": true},
      {"name": "RISKY", "source": "R", "expected_by": "13:00+3", "deadline": "12:00+3", "virtual": true},
      {"name": "MISSED", "after": ["A"], "deadline": "00:00", "virtual": true})");
  site.ctl({"run", "T.START", "--date", today.iso()});
  ASSERT_EQ(site.wait("A", today.iso()) + site.wait("ASIDE", today.iso()), 2);

  const Json day = ask("overview");
  std::vector<std::string> outlooks;
  for (const Json& each : day["deadlines"]["items"])
    outlooks.push_back(each["job"].get<std::string>() + " " + each["outlook"].get<std::string>());
  EXPECT_THAT(outlooks,
              testing::ElementsAre("T.MISSED missed", "T.RISKY at_risk", "T.BLOCKED blocked", "T.FREE on_track"));
  const Json& obstacles = day["obstacles"]["items"];
  ASSERT_EQ(obstacles.size(), 2);
  EXPECT_EQ(obstacles[0]["job"], "T.A");
  EXPECT_EQ(obstacles[0]["holds_up"], 3);
  EXPECT_EQ(obstacles[0]["threatens"], "T.MISSED");
  EXPECT_EQ(obstacles[1]["holds_up"], 0);
  EXPECT_EQ(day["awaited"]["total"], 2);
}

TEST_F(ConsoleCommands, AWaitForAJobThatNobodyHasAskedForIsAnObstacle) {
  site.apply(std::string(kJobs) + R"(, {"name": "C", "after": ["A", "B"], "virtual": true})");
  site.ctl({"run", "T.A", "--date", "2024-06-03"});
  ASSERT_TRUE(site.reaches("C", "2024-06-03", "waiting"));
  const Json day = ask("overview");
  EXPECT_EQ(day["blocked"], true);
  ASSERT_EQ(day["obstacles"]["total"], 1);
  EXPECT_THAT(day["obstacles"]["items"][0]["message"].get<std::string>(), HasSubstr("waits for T.B, which has no run"));
}

TEST_F(ConsoleCommands, AnEarlyRunOfTheNextDateDoesNotBecomeTheCurrentDate) {
  site.apply(std::string(kJobs) +
             R"(, {"name": "C", "after": ["A", "B"], "virtual": true}, {"name": "EARLY", "virtual": true})");
  site.ctl({"run", "T.A", "--date", "2024-06-03"});
  site.ctl({"run", "T.EARLY", "--date", "2024-06-04"});
  EXPECT_EQ(ask("overview")["date"], "2024-06-03");
  site.ctl({"run", "T.B", "--date", "2024-06-03"});
  ASSERT_EQ(site.wait("C", "2024-06-03"), 0);
  EXPECT_EQ(ask("overview")["date"], "2024-06-04");
}

TEST_F(ConsoleCommands, PagesOfAnySizeMakeUpTheWholeGrid) {
  std::mt19937 random(7);
  for (int system = 0; system < 6; ++system) {
    std::vector<std::string> jobs(1 + random() % 20);
    for (std::size_t i = 0; i < jobs.size(); ++i) jobs[i] = fmt::format(R"({{"name": "J{}", "virtual": true}})", i);
    site.scratch().write(fmt::format("many/{}.json", system),
                         fmt::format(R"({{"system": "S{}", "jobs": [{}]}})", system, join(jobs, ",")));
  }
  site.ctl({"apply", site.scratch().path() / "many"});
  site.ctl({"run", "S0.J0", "--date", "2024-06-02", "--force"});
  site.ctl({"wait", "S0.J0", "--date", "2024-06-02"});
  Json arguments{{"to", "2024-06-03"}, {"days", 3}, {"toggled", {"S2"}}, {"limit", 500}};
  const Json whole = ask("grid", arguments)["rows"];
  EXPECT_EQ(whole[1], Json::parse(R"({"name": "S0.J0", "cells": "020", "forced": [1]})"));
  Json joined = Json::array();
  while (joined.size() < whole.size()) {
    arguments.update({{"offset", joined.size()}, {"limit", 1 + random() % 9}});
    const Json rows = ask("grid", arguments)["rows"];
    ASSERT_FALSE(rows.empty());
    joined.insert(joined.end(), rows.begin(), rows.end());
  }
  EXPECT_EQ(joined, whole);
  EXPECT_THROW(ask("grid", {{"limit", 501}}), UsageError);
}

TEST_F(ConsoleCommands, FindsATextThatLiesAcrossTwoBlocksOfALog) {
  site.apply(R"({"name": "A", "steps": [{"command": ["true"]}]})");
  site.ctl({"run", "T.A", "--date", "2024-06-03"});
  ASSERT_EQ(site.wait("A", "2024-06-03"), 0);
  const fs::path log = site.home().root() / site.json({"history"})[0]["log"].get<std::string>();
  for (std::size_t start = (1 << 20) - 12; start <= (1 << 20); ++start) {
    write_file(log, std::string(start - 1, 'x') + "\na NeEdLe\nrest\n");
    Json arguments{{"job", "T.A"}, {"date", "2024-06-03"}, {"attempt", 1}, {"text", "needle"}};
    EXPECT_EQ(ask("find", arguments)["found"], start);
    arguments.update({{"offset", start}, {"skip_line", true}});
    EXPECT_FALSE(ask("find", arguments).contains("found"));
  }
}

}  // namespace
}  // namespace etl::test
