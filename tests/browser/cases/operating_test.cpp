#include <csignal>

#include "base/text.hpp"
#include "console_test.hpp"

namespace etl::test {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST_F(Console, WatchesADeliveryRunAndFindsWhyAJobWaits) {
  const Gate gate(site);
  site.sql("CREATE TABLE calls (id INTEGER, who VARCHAR(10))");
  const Page page = user("nora", {"--role", "operator"}, std::string("overview?date=") + kDate);
  page.see("main", "No jobs yet");

  site.apply(R"({"name": "LOAD", "source": "CDR", "steps": [{"plugin": "load", "table": "calls", "max_rejects": 1}, )" +
             gate.step() + R"(]},
      {"name": "RATES", "source": "RATES", "virtual": true},
      {"name": "FEES", "after": ["LOAD", "RATES"], "steps": [{"command": ["true"]}]},
      {"name": "REPORT", "after": ["FEES"], "steps": [{"command": ["true"]}]})");
  site.deliver("CDR", kDate, "cdr.dat", "1|ann\nx|bob\n3|cy\n");
  page.click("[aria-label='Running now'] >> text=T.LOAD");
  page.see(".steps", "3 read");
  page.see(".log", "step 2 (sh) begins");
  gate.open();
  page.see(".panel .state", "done");
  page.see(".log", "step 2 (sh) done");
  page.click(".steps >> text=1 rejected");
  EXPECT_THAT(page.text(".rejects tbody tr"), testing::AllOf(HasSubstr("cdr.dat:2"), HasSubstr("x|bob")));

  page.press("Escape");
  page.press("/");
  page.fill("dialog input", "report");
  page.press("Enter");
  page.see(".chain .root", "T.RATES");
  EXPECT_THAT(page.text(".chain .root"), HasSubstr("source RATES: no control file has arrived"));
  EXPECT_THAT(page.text(".gates .closed"), HasSubstr("Upstream"));
  page.click(".panel >> text=Graph");
  page.see(".node.centre", "T.REPORT");
  EXPECT_EQ(page.count(".link.blocking"), 2);

  page.press("1");
  site.deliver("RATES", kDate, "rates.dat", "1\n");
  page.see(".verdict", "Every run of this date is done");
  page.press("4");
  page.see(".timeline .row.critical", "T.REPORT");
}

TEST_F(Console, RerunsAFailureAfterAPreviewAndAcknowledgesIt) {
  const Gate gate(site);
  site.apply(R"({"name": "A", "steps": [)" + gate.step() + R"(]}, {"name": "B", "after": ["A"], "virtual": true})");
  site.ctl({"run", "T.A", "--date", kDate});
  gate.open(3);
  const Page page = user("nora", {"--role", "operator"});
  page.see(".verdict", "Needs you");
  EXPECT_THAT(page.text("[aria-label='In the way']"),
              testing::AllOf(HasSubstr("exited with code 3"), HasSubstr("holds up 1 job")));

  page.click("[aria-label='In the way'] button");
  page.see(".preview", "T.A");
  EXPECT_EQ(site.run("A", kDate)["status"], "failed");
  gate.open();
  page.confirm("the disk has room again");
  page.see(".verdict", "Every run of this date is done");
  EXPECT_EQ(site.run("A", kDate)["attempt"], 2);
  page.press("8");
  EXPECT_THAT(page.text("tr:has-text('rerun')"), testing::AllOf(HasSubstr("nora"), HasSubstr("the disk has room")));

  page.press("6");
  page.click("tr:has-text('code 3') >> text=Acknowledge");
  page.see("main", "Nothing to acknowledge");
  EXPECT_EQ(site.json({"events", "--kind", "failed"})[0]["acknowledged_by"], "nora");
}

TEST_F(Console, KillsHoldsSkipsAndBackfills) {
  const Gate gate(site);
  site.apply(R"({"name": "A", "order": "any", "steps": [)" + gate.step() + "]}");
  site.ctl({"run", "T.A", "--date", kDate});
  const Page page = admin(run_route("A"));
  for (const auto& [button, command] : {std::pair("Kill", "kill"),
                                        {"Hold", "hold"},
                                        {"Release", "release"},
                                        {"Skip", "skip"},
                                        {"Backfill", "backfill"}}) {
    page.click(fmt::format(".summary button:text-is('{}')", button));
    if (button == std::string("Backfill")) page.see(".preview", "This affects 6 runs");
    page.confirm("practice");
    EXPECT_EQ(last_audited()["command"], command);
  }
  EXPECT_EQ(site.run("A", kDate)["status"], "skipped");
  EXPECT_TRUE(site.reaches("A", "2024-05-28", "running"));
}

TEST_F(Console, AcceptsADeliveryThatWasSetAside) {
  site.apply(R"({"name": "A", "source": "CDR", "frequency": "month_end", "virtual": true})");
  site.deliver("CDR", kDate, "cdr.dat", "1\n");
  const Page page = admin("deliveries?show=set_aside");
  page.see("tr", "not due");
  page.click("tr button");
  page.see(".preview", "T.A");
  page.confirm("an extra run was agreed");
  page.see("main", "Nothing is set aside");
  EXPECT_EQ(site.wait("A", kDate), 0);
}

TEST_F(Console, ALargeGridDrawsFewRowsAndIsWorkedByKeyboardInChinese) {
  std::string jobs = R"({"name": "J0000", "steps": [{"command": ["false"]}]})";
  for (int i = 1; i < 2000; ++i) jobs += fmt::format(R"(, {{"name": "J{:04}", "virtual": true}})", i);
  site.apply(jobs);
  site.ctl({"run", "T.J0000", "--date", kDate});
  const Page page = browser.page(site, "zh-CN");
  page.sign_in();
  page.see(".verdict", "需要处理");
  page.press("2");
  page.click(".row.system");
  page.see(".row", "J0001");
  EXPECT_LT(page.count(".row"), 150);
  page.press("ArrowDown");
  page.press("Enter");
  page.see(".panel header", "T.J0000");
  page.see(".panel .state", "失败");
  page.evaluate("document.querySelector('.sheet').scrollTop = 1e9");
  page.see(".row", "J1999");

  page.click("text=English");
  const std::string link = page.evaluate("location.href");
  page.visit("about:blank");
  page.visit(link);
  page.see(".panel .state", "failed");
  page.see(".row", "J0001");
}

TEST_F(Console, OpensALongLogAtItsEndAndFindsTheFirstError) {
  site.apply(R"({"name": "A", "steps": [{"command": ["sh", "-c",
      "seq -f 'row %g.' 200000; echo ERROR: no such table; seq -f 'after %g.' 200000"]}]})");
  site.ctl({"run", "T.A", "--date", kDate});
  ASSERT_EQ(site.wait("A", kDate), 0);
  const Page page = admin(run_route("A"));
  page.see(".log", "after 200000.");
  EXPECT_THAT(page.text(".log .text"), Not(HasSubstr("ERROR")));
  page.click("text=First error");
  page.see(".log mark", "ERROR: no such table");

  // Pieces that are read backwards join without a gap or a broken line.
  for (const int pieces : {3, 4}) {
    page.click("text=Earlier lines");
    page.see(fmt::format(".log pre >> nth={}", pieces - 1));
  }
  EXPECT_EQ(page.evaluate(R"([...document.querySelectorAll('.log pre')].flatMap((piece) => piece.textContent.trimEnd()
      .split('\n')).filter((line) => !/^(after|ERROR)/.test(line)).reverse()
      .filter((line, i) => line !== `row ${200000 - i}.`))"),
            Json::array());
}

TEST_F(Console, SaysWhenADaemonIsDownOrTheConnectionIsLost) {
  site.apply(R"({"name": "A", "steps": [{"command": ["echo", "kept in the log"]}]})");
  site.ctl({"run", "T.A", "--date", kDate});
  ASSERT_EQ(site.wait("A", kDate), 0);
  const Page page = admin(run_route("A"));
  page.see(".log .text", "kept in the log");

  // The supervisor is paused, or it would restart them at once.
  const pid_t agent = site.pid_of("etlagent");
  const pid_t supervisor = std::stoi(std::string(split_words(read_file(fmt::format("/proc/{}/stat", agent))).at(3)));
  ::kill(supervisor, SIGSTOP);
  ::kill(site.pid_of("etlrecv"), SIGKILL);
  page.see(".alarm", "etlrecv is down");
  ::kill(supervisor, SIGCONT);
  page.gone(".alarm");
  ::kill(supervisor, SIGSTOP);
  ::kill(agent, SIGKILL);
  page.see(".alarm", "The connection is lost");
  page.see(".log .text", "kept in the log");
}

}  // namespace
}  // namespace etl::test
