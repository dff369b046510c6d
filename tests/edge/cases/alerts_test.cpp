#include <gmock/gmock.h>
#include <sys/socket.h>

#include <algorithm>
#include <csignal>
#include <set>

#include "base/text.hpp"
#include "edge/rig/edge_site.hpp"
#include "edge/rig/receivers.hpp"
#include "store/schema.hpp"

namespace etl::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

// Ann has mail and the chat a webhook; both are in the night shift, which hears of all trouble.
class Alerts : public testing::Test {
 protected:
  EdgeSite& configure(const std::string& changes = "{}") {
    Json alerts = Json::parse(R"({"smtp": {"from": "etl@example.com"}, "spacing": "0s",
        "users": {"ann": {"mail": "ann@example.com"}}, "groups": {"night": ["ann", "chat"]}, "rules": [{"to": "night"}]})");
    alerts["smtp"]["server"] = fmt::format("127.0.0.1:{}", receivers.mail_port.number);
    alerts["users"]["chat"]["webhook"] = fmt::format("http://127.0.0.1:{}/hook", receivers.hook_port.number);
    alerts.merge_patch(Json::parse(changes));
    site.emplace(Json{{"alerts", alerts}, {"timezone", "UTC"}}.dump());
    site->apply(shell_job("GOOD", "true") + "," + shell_job("BAD", "exit 3"));
    return *site;
  }
  void run(const std::string& job) const {
    site->ctl({"run", "T." + job, "--date", kDate});
    site->wait(job, kDate);
  }
  Json unsent() const { return site->json({"alerts", "list", "--unsent"}); }
  bool all_sent() const {
    return eventually([&] { return unsent().empty(); });
  }
  bool all_fail_with(const std::string& mail_problem, const std::string& hook_problem) const {
    return eventually([&] {
      const Json waiting = unsent();
      return !waiting.empty() && std::ranges::all_of(waiting, [&](const Json& alert) {
        return testing::Value(alert["problem"].dump(),
                              HasSubstr(alert["channel"] == "mail" ? mail_problem : hook_problem));
      });
    });
  }
  // Of every alert that the webhook has had.
  std::vector<std::string> heard(const char* key = "kind") const {
    std::vector<std::string> values;
    for (const Json& hook : receivers.hooks()) {
      for (const Json& alert : hook["alerts"]) values.push_back(alert[key]);
    }
    return values;
  }

  Receivers receivers;
  std::optional<EdgeSite> site;
};

TEST_F(Alerts, AFailureReachesMailWebhookAndCommandOnce) {
  receivers.start();
  configure(R"({"users": {"pager": {"command": ["sh", "-c", "cat >> paged; echo \"$ETL_ALERT_SUBJECT\" > subject"]}},
                "rules": [{"to": ["night", "ann"]}, {"on": "failed", "to": ["pager", "ann"]}]})")
      .up();
  run("GOOD");
  run("BAD");
  ASSERT_TRUE(all_sent());
  const std::string subject =
      "[etlauto] T.BAD for 2024-06-03 failed: " + site->run("BAD", kDate)["message"].get<std::string>();
  const Json mails = receivers.mails();
  ASSERT_EQ(mails.size(), 1);
  EXPECT_EQ(mails[0]["to"], Json({"ann@example.com"}));
  EXPECT_EQ(mails[0]["subject"], subject);
  EXPECT_THAT(mails[0]["text"].get<std::string>(), HasSubstr("etlctl logs T.BAD --date 2024-06-03"));
  EXPECT_THAT(heard("job"), ElementsAre("T.BAD"));
  EXPECT_EQ(receivers.hooks()[0]["key"], receivers.hooks()[0]["id"]);
  EXPECT_EQ(Json::parse(read_file(site->home().root() / "paged"))["alerts"][0]["date"], kDate);
  EXPECT_EQ(read_file(site->home().root() / "subject"), subject + "\n");
}

TEST_F(Alerts, ADaemonThatStaysDownIsReportedOnceForEachOutage) {
  receivers.start();
  configure(R"({"down_after": "1s"})");
  const pid_t master = site->start_alone("etlmaster");
  site->start_alone("etlrecv");
  site->start_alone("etlagent");
  ASSERT_TRUE(eventually([&] { return !heard().empty(); }));
  ::kill(master, SIGKILL);
  ASSERT_TRUE(eventually([&] { return heard().size() >= 2; }));
  EXPECT_THAT(heard(), ElementsAre("daemon_down", "daemon_down"));
  EXPECT_THAT(heard("message"), ElementsAre(HasSubstr("etlclean has been down"), HasSubstr("etlmaster has been down")));
}

TEST_F(Alerts, RulesChooseByOccasionAndJob) {
  receivers.start();
  configure(
      R"({"rules": [{"on": "done", "jobs": "t.good", "to": "chat"}, {"on": "failed", "jobs": "OTHER", "to": "chat"},
                          {"on": ["rejects", "set_aside"], "to": "chat"}]})");
  site->sql("CREATE TABLE numbers (n INTEGER)");
  site->apply_system(
      "IN",
      R"({"name": "LOAD", "source": "NUMBERS", "steps": [{"plugin": "load", "table": "numbers", "max_rejects": 5}]})");
  site->up();
  run("GOOD");
  run("BAD");
  site->deliver("NUMBERS", kDate, "n.dat", "1\none\ntwo\n");
  site->ctl({"wait", "IN.LOAD", "--date", kDate, "--timeout", "60"});
  site->deliver("STRANGER", kDate, "s.dat", "1\n");
  ASSERT_TRUE(site->arrives(Area::Unknown, "s.dat"));
  ASSERT_TRUE(all_sent());
  EXPECT_THAT(heard(), ElementsAre("done", "rejects", "unknown"));
  EXPECT_THAT(heard("message"), testing::Contains("IN.LOAD for 2024-06-03 rejected 2 rows"));
  EXPECT_EQ(receivers.mails(), Json::array());
}

TEST_F(Alerts, TheyWaitWhileTheReceiversAreDownOrRefuse) {
  configure().up();
  run("BAD");
  ASSERT_TRUE(all_fail_with("connect", "connect")) << unsent();
  receivers.folder.write("refuse", "");
  receivers.start();
  ASSERT_TRUE(all_fail_with("server", "status 500")) << unsent();
  EXPECT_TRUE(eventually([&] { return site->events("alert_failed").size() == 2; }));
  fs::remove(receivers.folder.path() / "refuse");
  ASSERT_TRUE(all_sent());
  EXPECT_EQ(receivers.mails().size(), 1);
  EXPECT_THAT(heard(), ElementsAre("failed"));
}

TEST_F(Alerts, TheySurviveTheAgentAndThenEverythingBeingKilled) {
  receivers.start();
  configure().up();
  ::kill(site->pid_of("etlagent"), SIGSTOP);
  run("BAD");
  EXPECT_EQ(unsent().size(), 2);
  site->kill_everything();
  EXPECT_EQ(receivers.mails(), Json::array());

  // Without a master they go out all the same, and once only.
  const pid_t agent = site->start_alone("etlagent");
  ASSERT_TRUE(eventually([&] { return !receivers.mails().empty() && !receivers.hooks().empty(); }));
  site->start_alone("etlmaster");
  ASSERT_TRUE(all_sent());
  EXPECT_EQ(site->pid_of("etlagent"), agent);
  EXPECT_EQ(receivers.mails().size(), 1);
  EXPECT_THAT(heard(), ElementsAre("failed"));
}

TEST_F(Alerts, AStormIsGroupedAndLosesNothing) {
  receivers.start();
  configure(R"({"spacing": "1h"})").up();
  std::string jobs = shell_job("START", "true");
  for (int i = 0; i < 50; ++i) jobs += "," + shell_job(fmt::format("J{}", i), "false", R"("after": "START",)");
  site->apply_system("MANY", jobs);
  run("BAD");
  ASSERT_TRUE(all_sent());
  site->ctl({"run", "MANY.START", "--date", kDate});
  ASSERT_TRUE(eventually([&] { return unsent().size() == 2 * 50; }));
  EXPECT_EQ(receivers.mails().size(), 1);
  // A new agent knows nothing of the hour that the old one meant to wait.
  site->down();
  site->up();
  ASSERT_TRUE(all_sent());
  const Json mails = receivers.mails();
  ASSERT_EQ(mails.size(), 2);
  EXPECT_EQ(mails[1]["subject"], "[etlauto] 50 alerts: 50 failed");
  EXPECT_THAT(mails[1]["text"].get<std::string>(), AllOf(HasSubstr("MANY.J0 for"), HasSubstr("MANY.J49 for")));
  const std::vector<std::string> failed = heard("job");
  EXPECT_EQ(failed.size(), 51);
  EXPECT_EQ(std::set(failed.begin(), failed.end()).size(), 51);
}

TEST_F(Alerts, AReceiverThatHangsHoldsUpNoOther) {
  const HeldPort hanging;
  ASSERT_EQ(::listen(hanging.socket.get(), 8), 0);
  receivers.start();
  configure(fmt::format(R"({{"timeout": "1h", "smtp": {{"server": "127.0.0.1:{}"}}}})", hanging.number)).up();
  run("BAD");
  ASSERT_TRUE(eventually([&] { return unsent().size() == 1; }));
  run("BAD");
  EXPECT_TRUE(eventually([&] { return heard().size() == 2; }));
  EXPECT_EQ(site->ctl({"alerts", "drop", "ann"}), "2 dropped\n");
  EXPECT_TRUE(all_sent());
}

TEST_F(Alerts, ACommandThatFailsOrHangsIsTriedAgain) {
  configure(R"({"timeout": "300ms", "users": {"pager": {"command": ["sh", "-c", ". ./behaviour"]}}})");
  site->write("behaviour", "echo no signal >&2; exit 7");
  site->up();
  site->ctl({"alerts", "test", "pager"});
  EXPECT_TRUE(all_fail_with("", "exited with code 7. no signal")) << unsent();
  site->write("behaviour", "sleep 600");
  EXPECT_TRUE(all_fail_with("", "did not end within 300ms")) << unsent();
  site->write("behaviour", "true");
  EXPECT_TRUE(all_sent());
}

TEST_F(Alerts, TextStaysTextInAMail) {
  receivers.start();
  configure().up();
  const std::string reason =
      "账单 =?utf-8?Q?x?= =41 \r\nBcc: x@example.com\n.\nQUIT \n" + std::string(1500, 'y') + "结束";
  site->ctl({"alerts", "test", "ann", "--reason", reason});
  ASSERT_TRUE(all_sent());
  const Json mail = receivers.mails().at(0);
  EXPECT_EQ(mail["ascii"], true);
  EXPECT_THAT(mail["headers"].get<std::vector<std::string>>(), testing::Not(testing::Contains("Bcc")));
  EXPECT_THAT(mail["subject"].get<std::string>(), HasSubstr("账单 =?utf-8?Q?x?= =41   Bcc: x@example.com . QUIT  yyy"));
  EXPECT_THAT(mail["text"].get<std::string>(), HasSubstr(reason + "\n"));
}

TEST_F(Alerts, MailGoesOverStartTlsWithAPasswordToATrustedServerOnly) {
  make_certificate(receivers.folder.path() / "mail", "IP:127.0.0.1");
  receivers.start();
  configure(R"({"ca_file": "etc/ca.crt", "smtp": {"tls": "starttls", "user": "etl", "password_file": "etc/mail"}})");
  make_certificate(site->home().root() / "etc/ca", "IP:127.0.0.1");
  site->write("etc/mail", "open sesame\n");
  site->up();
  site->ctl({"alerts", "test", "ann"});
  ASSERT_TRUE(all_fail_with("certificate", "")) << unsent();
  site->write("etc/ca.crt", read_file(receivers.folder.path() / "mail.crt"));
  ASSERT_TRUE(all_sent()) << unsent();
  EXPECT_EQ(receivers.mails().size(), 1);
}

TEST_F(Alerts, TheDailyReportComesOnceADay) {
  receivers.start();
  configure(R"({"rules": null})");
  site->apply_system("IN", shell_job("LOAD", "true", R"("source": "CDR",)"));
  site->up();
  run("GOOD");
  run("BAD");
  site->deliver("CDR", kDate, "cdr.dat", "12345\n");
  site->ctl({"wait", "IN.LOAD", "--date", kDate, "--timeout", "60"});
  site->deliver("STRANGER", kDate, "s.dat", "1\n");
  ASSERT_TRUE(site->arrives(Area::Unknown, "s.dat"));
  EXPECT_EQ(site->json({"alerts", "list"}), Json::array());

  Json settings = Json::parse(read_file(site->home().settings_file()));
  settings["alerts"]["report"] = {{"at", "00:00"}, {"to", "ann"}};
  site->write("etc/etl.json", settings.dump());
  for (int start = 0; start < 2; ++start) {
    site->down();
    site->up();
    ASSERT_TRUE(eventually([&] { return !receivers.mails().empty(); }));
    // The agent sees to the report before it sends anything.
    site->ctl({"alerts", "test", "chat"});
    ASSERT_TRUE(all_sent());
  }
  const Json mails = receivers.mails();
  std::set<std::string> days;
  for (const Json& mail : mails) EXPECT_TRUE(days.insert(mail["subject"].get<std::string>()).second) << mail;
  EXPECT_THAT(mails[0]["text"].get<std::string>(),
              AllOf(HasSubstr("  T: 1 done, 1 failed, 0 running\n"), HasSubstr("  T.BAD for 2024-06-03: "),
                    HasSubstr("  CDR for 2024-06-03: 1 file, 6 bytes\n"),
                    HasSubstr("  dir.STRANGER20240603 in fail/unknown: ")));
}

TEST_F(Alerts, LateSourcesAndDeadlines) {
  receivers.start();
  configure();
  site->apply_system(
      "IN", shell_job("LOAD", "true",
                      R"("source": "CDR", "frequency": "daily", "expected_by": "00:00", "deadline": "00:00",)"));
  site->up();
  site->down();
  {
    // As if the daemons had been down for a day, and the job usually took three.
    const auto store = open_store_for_writing(site->home().store_file());
    store->write(
        "UPDATE jobs SET late_through = date(late_through, '-1 day'), deadline_through = date(deadline_through, "
        "'-1 day'), warned_through = NULL, typical_duration = ? WHERE system = 'IN'",
        3 * kDay);
    store->commit();
  }
  site->up();
  ASSERT_TRUE(all_sent());
  EXPECT_THAT(heard(), testing::IsSupersetOf({"late", "deadline_missed", "deadline_at_risk"}));
}

}  // namespace
}  // namespace etl::test
