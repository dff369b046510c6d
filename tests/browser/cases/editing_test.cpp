#include "console_test.hpp"

namespace etl::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr const char* kEditedJobs = R"({"name": "A", "virtual": true},
    {"name": "B", "description": "Fees", "after": ["A"], "retries": 1, "timeout": "5m", "virtual": true})";

TEST_F(Console, EditsAJobWithValidationAndADifference) {
  site.apply(kEditedJobs);
  const Page page = user("ada", {"--role", "admin"}, "jobs");
  page.click("a.name:has-text('T.A')");
  page.click("text=Add a link");
  page.click("dialog button:has-text('T.B')");
  page.click("text=Review and save");
  page.see("dialog [role=alert]", "T.B");
  EXPECT_EQ(page.count("dialog [type=submit]:disabled"), 1);
  page.press("Escape");
  page.click("text=Discard");

  page.fill(".cm-content", R"({"name": "A", "steps": [{"plugin": "sql", "sqll": "SELECT 1"}]})");
  page.click("text=Review and save");
  page.see("dialog [role=alert]", "sqll");
  page.press("Escape");
  page.fill(".cm-content", R"({"name": "A", "steps": [{"plugin": "sql", "file": "a.sql"}]})");
  page.fill("[name=deadline]", "06:00+1");
  page.click("text=Add a file");
  page.fill("dialog input", "a.sql");
  page.press("Enter");
  page.fill("[aria-label='a.sql']", "CREATE TABLE made AS SELECT 42 AS answer");
  page.click("text=Review and save");
  page.see("dialog", "The check has passed");
  page.see("dialog ins", R"("deadline": "06:00+1")");
  page.see("dialog del", R"("virtual": true)");
  page.confirm("it has work to do now");
  page.see("main", "edited in the console");

  site.ctl({"run", "T.A", "--date", kDate});
  ASSERT_EQ(site.wait("B", kDate), 0);
  EXPECT_EQ(site.sql("SELECT answer FROM made"), "42");
  EXPECT_THAT(site.try_ctl({"apply", site.job_file(kEditedJobs)}).err, HasSubstr("job T.A, by ada on"));
  page.click("text=History");
  page.see(".history nav", "it has work to do now");
  page.see(".history ins", "SELECT 42");
}

TEST_F(Console, TwoEditorsDoNotOverwriteEachOther) {
  site.apply(kEditedJobs);
  const Page ada = user("ada", {"--role", "admin"}, "edit?name=T.B");
  const Page other = admin("edit?name=T.B");
  other.fill("[name=timeout]", "9m");
  ada.fill("[name=description]", "Daily fees");
  ada.click("text=Review and save");
  ada.confirm("clearer");

  other.see(".conflict", "ada changed this");
  EXPECT_EQ(other.count("button.primary:disabled"), 1);
  other.click("text=Keep both changes");
  other.click("text=Review and save");
  other.confirm("it grew");
  ada.see(".cm-content", "9m");
  EXPECT_THAT(ada.text(".cm-content"), HasSubstr("Daily fees"));
}

TEST_F(Console, EditsAScriptAndAddsACalendar) {
  site.apply(R"({"name": "OLD"})");
  const fs::path script = site.home().app() / "T/OLD/bin/old0100.pl";
  fs::create_directories(script.parent_path());
  write_file(script, "print 1;\r\n");
  const Page page = admin("edit?name=T.OLD");
  page.click("text=bin/old0100.pl");
  page.click("[aria-label='old0100.pl']");
  page.press("Control+End");
  page.press("#");
  page.click("text=Review and save");
  page.see("dialog ins", "#");
  page.confirm("a remark");
  EXPECT_EQ(read_file(script), "print 1;\r\n#");

  page.open("jobs?kind=calendar");
  page.click("text=New calendar");
  page.fill("[name=name]", "bank");
  page.press("Enter");
  page.fill("[name=holidays]", "2027-10-01..2027-10-07, 2027-01-01");
  page.click("text=Review and save");
  page.confirm("next year");
  site.ctl({"jobs", "export", site.scratch().path() / "out"});
  EXPECT_THAT(read_file(site.scratch().path() / "out/calendars.json"),
              AllOf(HasSubstr("bank"), HasSubstr("\"2027-10-01..2027-10-07\"")));
}

}  // namespace
}  // namespace etl::test
