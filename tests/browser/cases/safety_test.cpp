#include "base/text.hpp"
#include "console_test.hpp"

namespace etl::test {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST_F(Console, ALinkSignsInOnceAndAWrongPasswordNever) {
  const std::string link(trim(site.ctl({"console"})));
  const Page first = browser.page(site);
  first.visit(link);
  first.see("header.top");
  EXPECT_THAT(first.evaluate("location.href").get<std::string>(), Not(HasSubstr("code")));
  first.click("text=Sign out");
  first.see(".sign-in");
  EXPECT_EQ(first.evaluate("fetch('api/session').then((answer) => answer.status)"), 401);

  const Page second = browser.page(site);
  second.visit(link);
  second.see(".sign-in [role=alert]");
  first.fill("[name=name]", "nobody");
  first.fill("[name=password]", "a wrong guess");
  first.press("Enter");
  first.see(".sign-in [role=alert]");
  EXPECT_EQ(first.count("header.top") + second.count("header.top"), 0);
}

TEST_F(Console, MarkupInADescriptionAFileNameOrALogStaysText) {
  const std::string markup = "<img id=planted src=x onerror=alert(1)>";
  site.sql("CREATE TABLE numbers (n INTEGER)");
  site.apply(fmt::format(R"({{"name": "A", "source": "CDR", "description": "{0}",
      "steps": [{{"name": "{0}", "command": ["echo", "{0}"]}}, {{"plugin": "load", "table": "numbers"}}]}})",
                         markup));
  site.deliver("CDR", kDate, "<blink>.dat", markup + "\n");
  ASSERT_EQ(site.wait("A", kDate), 1);
  site.ctl({"hold", "T.A", "--reason", markup});

  const Page page = admin();
  const auto stays_text = [&](const std::string& route, const std::string& where, const std::string& text) {
    page.open(route);
    page.see(where, text);
    EXPECT_EQ(page.count("#planted, blink"), 0) << route;
  };
  stays_text("overview", ".cause", "<blink>.dat");
  stays_text(run_route("A"), ".log .text", markup);
  stays_text(run_route("A") + "&tab=rejects", ".rejects", markup);
  stays_text("jobs", ".row", markup);
  stays_text("edit?name=T.A", ".cm-content", markup);
  stays_text("deliveries", "tr", "<blink>.dat");
  stays_text("events", "tr", "<blink>.dat");
  stays_text("audit", "tr", markup);
  stays_text("overview?run=<blink>", ".panel h2", "<blink>");
}

TEST_F(Console, ARequestFromAnotherOriginChangesNothing) {
  site.apply(R"({"name": "A", "virtual": true})");
  const Page page = admin();
  const auto try_to_hold = [&] {
    page.evaluate(fmt::format(R"(Promise.allSettled([
        ['no-cors', 'text/plain'], ['no-cors', 'application/x-www-form-urlencoded'], ['cors', 'application/json']
      ].map(([mode, type]) => fetch('{}/api/hold', {{method: 'POST', mode, credentials: 'include',
        headers: {{'Content-Type': type}}, body: '{{"job": "T.A"}}'}}))).then(() => null))",
                              page.address()));
    return site.json({"jobs", "list"})[0]["hold"];
  };

  // Another port of the same host is the hardest case, as the browser sends the cookie along.
  page.visit_other_origin();
  EXPECT_EQ(try_to_hold(), nullptr);
  // The very same requests from the console's own page do work.
  page.open("overview");
  EXPECT_NE(try_to_hold(), nullptr);
}

TEST_F(Console, AViewerOfOneSystemSeesNoOtherAndIsOfferedNoAction) {
  site.apply(R"({"name": "A", "steps": [{"command": ["false"]}]})");
  site.ctl({"apply", site.scratch().write("pay.json", R"({"system": "PAY", "jobs": [
      {"name": "SALARY", "steps": [{"command": ["false"]}]}, {"name": "BONUS", "after": ["T.A"], "virtual": true}]})")});
  for (const char* job : {"T.A", "PAY.SALARY"}) {
    site.ctl({"run", job, "--date", kDate});
    ASSERT_EQ(site.try_ctl({"wait", job, "--date", kDate, "--timeout", "60"}).exit_code, 1);
  }
  const Page page = user("vic", {"--role", "viewer", "--system", "T"});
  for (const char* view : {"overview", "grid", "graph", "timeline", "events", "jobs"}) {
    page.open(view);
    page.see(fmt::format("main.{} :is(.run-name, .row.system, .node, a.row, td, a.name)", view));
    EXPECT_THAT(page.text("body"), Not(HasSubstr("PAY"))) << view;
  }
  page.open(run_route("A"));
  page.see(".panel .state", "failed");
  EXPECT_EQ(page.count(".summary button, main button"), 0);
  page.open("edit?name=PAY.SALARY");
  page.see("main [role=alert]");
  EXPECT_EQ(page.count(".code"), 0);
}

}  // namespace
}  // namespace etl::test
