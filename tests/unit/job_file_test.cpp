#include <gmock/gmock.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/object_reader.hpp"
#include "rig/paper_site.hpp"
#include "support/temp_folder.hpp"

namespace etl::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(JobFile, AnErrorNamesFileJobKeyAndTheLikelyFix) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {R"({"name": "A", "retires": 2})", R"(jobs.json: job T.A: unknown key "retires"; did you mean "retries"?)"},
      {R"({"name": "LOAD"}, {"name": "B", "after": "LAOD"})",
       R"(jobs.json: job T.B: "after" names T.LAOD, which is not defined; did you mean "T.LOAD"?)"},
      {R"({"name": "A", "timeout": "soon"})", R"(job T.A: "timeout" must be a length of time such as "90s")"},
      {R"({"name": "A", "retries": "2"})", R"("retries" must be a whole number from 0 to 1000, not "2")"},
      {R"({"name": "A", "frequency": "weekly"})", R"("frequency" cannot be "weekly"; use daily)"},
      {R"({"name": "A", "calendar": "bank"})", R"("calendar" bank is not defined)"},
      {R"({"name": "A", "pool": "big"})", R"("pool" big is not among the "pools")"},
      {R"({"name": "A", "steps": [{"command": "ls -l"}]})",
       R"(step 1: "command" must list the program and each argument)"},
      {R"({"name": "A", "steps": [{"plugin": "sql", "connection": "warehuose"}]})", R"(did you mean "warehouse"?)"},
      {R"({"name": "A", "after": [{"job": "A", "offset": 1}]})", "cannot point to a later date"},
      {R"({"name": "A", "schedule": {"cron": "*/5 * * * *"}})", "a job runs once for each date"},
      {R"({"name": "A", "schedule": {"at": "2:00", "timezone": "Mars/Base"}})", R"(no time zone "Mars/Base")"},
      {R"({"name": "A", "source": "S"}, {"name": "B", "source": "s"})", "S already feeds T.A"},
      {R"({"name": "A"}, {"name": "a"})", "job T.A is already defined"},
      {R"({"name": "../A"})", "cannot be a name"},
      {R"({"name": "A", "name": "B"})", R"(the key "name" is given twice)"},
      {R"({"name": "A"},)", "is there a comma after the last item?"},
      {R"({"name": "A", "params": {"RATE": 0.1}})", "needs the value of RATE in double quotes"},
      {R"({"name": "A", "source": {"name": "S", "parts": 2}, "steps": [{"plugin": "load", "mode": "replace"}]})",
       "would keep only the last"}};
  for (const auto& each : cases) {
    EXPECT_THAT([&] { PaperSite site(each.first); }, ThrowsMessage<Error>(HasSubstr(each.second))) << each.first;
  }
}

TEST(JobFile, ACycleIsPrintedWhole) {
  const auto apply = [] {
    PaperSite site(R"({"name": "A", "after": "D"}, {"name": "B", "after": "D"}, {"name": "C", "after": "B"},
                      {"name": "D", "after": [{"job": "C", "dates": "month"}]})");
  };
  EXPECT_THAT(apply, ThrowsMessage<Error>(HasSubstr("makes a cycle: T.D -> T.C -> T.B -> T.D;")));
}

std::vector<int> days_in_june(const std::string& frequency, const Calendar& calendar = {}) {
  const Json job = Json::parse(R"({"frequency": )" + frequency + "}");
  const Frequency parsed = Frequency::read(ObjectReader(job, "job", {"frequency"}), "frequency");
  std::vector<int> days;
  for (Date date = day("2024-06-01"); date <= day("2024-06-30"); ++date) {
    if (parsed.matches(date, calendar)) days.push_back(date.day());
  }
  return days;
}

TEST(Frequency, ReadsTheOriginalsCodes) {
  EXPECT_THAT(days_in_june(R"("1, 15,-1,31")"), ElementsAre(1, 15, 30));
  EXPECT_THAT(days_in_june("41"), ElementsAre(3, 10, 17, 24));
  EXPECT_THAT(days_in_june(R"([47, "2024-06-05"])"), ElementsAre(2, 5, 9, 16, 23, 30));
  EXPECT_EQ(days_in_june(R"("0")").size(), 30U);
}

TEST(Frequency, CountsWorkingDaysByTheCalendar) {
  const Calendar calendar =
      Calendar::read(Json::parse(R"({"holidays": ["2024-06-03..2024-06-04"], "working_days": ["2024-06-30"]})"), "c");
  EXPECT_THAT(days_in_june(R"(["working_day:2", "last_working_day"])"), ElementsAre(4, 28));
  EXPECT_THAT(days_in_june(R"(["working_day:2", "last_working_day"])", calendar), ElementsAre(6, 30));
}

TEST(Settings, AnUnknownKeyIsNamedWithTheNearest) {
  const TempFolder folder;
  folder.write("etc/etl.json", "\xEF\xBB\xBF{ // saved by Notepad\r\n \"agent\": {\"listne\": \"x\"} }");
  EXPECT_THAT([&] { Settings::load(Home(folder.path())); },
              ThrowsMessage<Error>(HasSubstr(R"("agent": unknown key "listne"; did you mean "listen"?)")));
}

}  // namespace
}  // namespace etl::test
