// Every page of the manual: its blocks, the commands in its prose, and its links.

#include <gmock/gmock.h>

#include <algorithm>

#include "base/text.hpp"
#include "docs/command_lines.hpp"
#include "docs/exceptions.hpp"
#include "docs/reader.hpp"
#include "rig/live_site.hpp"

namespace etl::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<std::string> broken_links(const Page& page) {
  std::vector<std::string> broken;
  for (const std::string& link : page.links) {
    if (link.starts_with("https://")) continue;
    const std::vector<std::string_view> parts = split(link, '#');
    const fs::path target = parts[0].empty() ? page.name : page.name.parent_path() / parts[0];
    if (!fs::exists(source_tree() / target) ||
        (parts.size() > 1 && !Page::read(target).anchors.contains(std::string(parts[1]))))
      broken.push_back(link);
  }
  return broken;
}

bool names_missing_source(const std::string& span) {
  const fs::path path(span);
  const std::set<fs::path> folders{"src", "tests", "config", "cmake", "scripts", "docs", "include", "daemons"};
  return span.find_first_of(" *<") == std::string::npos && path.has_parent_path() && folders.contains(*path.begin()) &&
         !fs::exists(source_tree() / path);
}

// A flow's step is checked behind a query, whose fields only a database knows.
std::string fault_in_flow_step(const std::string& span) {
  Json step = Json::parse(replaced(replaced(span, "SQL", R"("SELECT ?")"), "[...]", R"(["a"])"), nullptr, false);
  if (!step.is_object() || step.contains("plugin") || step.contains("from")) return "";
  const TempFolder folder;
  Json flow = Json::parse(R"([{"query": "SELECT 1", "name": "a"}])");
  if (step.contains("with")) flow.push_back(Json{{"query", "SELECT 1"}, {"name", step["with"]}});
  flow.push_back(step);
  const Finished check =
      run_program({.argv = {program("etlctl"), "flow", "check", folder.write("flow.json", flow.dump())}});
  return check.exit_code == 0 ? "" : check.out + check.err;
}

std::vector<std::string> faults_in_prose(const Page& page) {
  std::vector<std::string> faults;
  for (const std::string& span : page.spans) {
    std::string fault = is_developers_line(span) ? fault_in_developers_line(span) : fault_in_etlctl_line(span);
    if (names_missing_source(span)) fault = "there is no such file";
    // The tables of operators begin each row with a step.
    if (span.starts_with('{') && page.name.stem().native().starts_with("flow") &&
        page.text.find("\n| `" + span.substr(0, span.find('|'))) != std::string::npos)
      fault = fault_in_flow_step(span);
    if (!fault.empty()) faults.push_back(span + ": " + fault);
  }
  return faults;
}

class Manual : public testing::TestWithParam<fs::path> {};

TEST_P(Manual, DoesWhatItShows) {
  const Page page = Page::read(GetParam());
  EXPECT_THAT(broken_links(page), IsEmpty());
  // What has changed is told in the words of its time.
  if (page.name != "CHANGELOG.md") {
    EXPECT_THAT(faults_in_prose(page), IsEmpty());
  }
  const std::string fault = follow(page);
  EXPECT_TRUE(fault.empty()) << fault;
}

INSTANTIATE_TEST_SUITE_P(Page, Manual, testing::ValuesIn(page_names()),
                         [](const auto& each) { return replaced(each.param.stem(), "-", "_"); });

TEST(ManualIndex, TheReadmeLeadsToEveryPage) {
  const std::vector<std::string> links = Page::read("README.md").links;
  for (const fs::path& name : page_names()) {
    if (!name.has_parent_path()) continue;
    EXPECT_THAT(links, testing::Contains(name.native()));
  }
}

TEST(ManualIndex, EveryExceptionAndSceneHasItsPage) {
  const auto text_of = [](std::string_view topic) { return Page::read(fmt::format("docs/{}.md", topic)).text; };
  for (const Exemption& each : kExemptions) EXPECT_THAT(text_of(each.page), HasSubstr(std::string(each.text)));
  for (const StandIn& each : kStandIns) EXPECT_THAT(text_of(each.page), HasSubstr(std::string(each.shown)));
  std::set<fs::path> topics{"common"};
  for (const fs::path& name : page_names()) topics.insert(name.stem());
  for (const fs::directory_entry& scene : fs::directory_iterator(source_tree() / "tests/docs/scenes"))
    EXPECT_TRUE(topics.contains(scene.path().stem())) << scene.path();
}

TEST(ManualControl, AWrongBlockIsFound) {
  for (const auto& [markdown, fault] : std::vector<std::pair<std::string, std::string>>{
           {"```sh\netlctl status --dat 2024-06-01\netlctl status\n```", "fail with [2]"},
           {"```sh\netlctl status  # exits with 1\n```", "fail with []"},
           {"```sh\necho 1.75\n```\n```text\n1.7\n```", "prints otherwise"},
           {"```sh\necho 1.75  # prints: 2\n```", "prints otherwise"},
           {"```sh\ncmake --preset test && ninja -C build no_bench\n```", "there is no no_bench"},
           {"```python\nprint(1)\n```", "nothing checks this block"},
           {"```sql unused.sql\nSELECT 1\n```", "uses unused.sql"},
           {"```json\n{\"slot\": 1}\n```", "unknown key \"slot\""},
           {"```json\n{\"timezone\": \"Asia/Shangai\"}\n```", "Asia/Shangai"},
           {"```json\n[{\"read\": true, \"feilds\": [\"a\"]}]\n```", "unknown key \"feilds\""},
           {"```json\n{\"plugin\": \"sql\", \"sql\": \"SELECT * FROM missing\"}\n```", "no such table"}}) {
    EXPECT_THAT(follow(Page::parse("docs/wrong.md", markdown)), HasSubstr(fault));
  }
}

TEST(ManualControl, WrongProseIsFound) {
  const Page page = Page::parse("docs/flow-wrong.md", R"(
[a](jobs.md#links) [b](jobs.md#link) [c](job.md) `etlctl jobs export F --version N` `etlctl jobs import`
`rerun [SYS.JOB] --stal` `src/base/none.cpp` `scripts/test.sh -L none_tests`
| `{"limit": 1, "skipp": 1}` |)");
  EXPECT_THAT(broken_links(page), ElementsAre("jobs.md#link", "job.md"));
  EXPECT_THAT(faults_in_prose(page),
              ElementsAre(HasSubstr("no command jobs import"), HasSubstr("no option --stal"), HasSubstr("no such file"),
                          HasSubstr("no none_tests"), HasSubstr("unknown key \"skipp\"")));
}

}  // namespace
}  // namespace etl::test
