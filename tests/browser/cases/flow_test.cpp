#include <cstdlib>

#include "console_test.hpp"

namespace etl::test {
namespace {

using testing::HasSubstr;

std::string box(const std::string& step) { return ".flow-step:has(> b:text-is('" + step + "'))"; }

// With ETL_SCREENSHOTS=FOLDER.
void keep_screenshot(const Page& page, const std::string& name) {
  if (const char* folder = std::getenv("ETL_SCREENSHOTS")) page.screenshot(fs::path(folder) / (name + ".png"));
}

TEST_F(Console, DrawsAFlowWithItsCountsWhileItRunsAndAfterwards) {
  site.scratch().write("endless.json", R"({"steps": [
      {"name": "make", "rows": [[1]], "fields": ["n integer"], "repeat": 1000000000000},
      {"name": "keep", "filter": "n > 0"}]})");
  site.scratch().write("fees.json", R"({"steps": [
      {"name": "<b>calls", "rows": [[1, 7], [2, 7], [-3, 8]], "fields": ["n integer", "plan integer"]},
      {"name": "check", "fail_if": "n < 0", "reason": "'negative length'"},
      {"name": "plans", "rows": [[7, "flat"]], "fields": ["id integer", "title"]},
      {"name": "rate", "from": "check", "lookup": ["title"], "with": "plans", "on": ["plan"], "equals": ["id"]},
      {"name": "bad", "from": "check.errors", "pass": true}]})");
  site.apply(R"({"name": "ENDLESS", "steps": [{"plugin": "flow", "file": "endless.json"}]},
                {"name": "FEES", "steps": [{"plugin": "flow", "file": "fees.json"}]})");
  site.ctl({"run", "T.FEES", "--date", kDate});
  const Page page = admin(run_route("FEES"));
  page.see(box("check") + ".done", "3 → 2");
  page.see(box("check"), "1 rejected");
  page.see(box("<b>calls"), "0 → 3");
  EXPECT_EQ(page.count(".flow .link"), 4);
  EXPECT_EQ(page.count(".flow .link.flow-errors"), 1);
  keep_screenshot(page, "flow-en");

  site.ctl({"run", "T.ENDLESS", "--date", kDate});
  page.open(run_route("ENDLESS"));
  page.see(box("keep") + ".running", "rows/s");
  page.gone(box("keep") + " .flow-counts:has-text('" + page.text(box("keep") + " .flow-counts") + "')");
  keep_screenshot(page, "flow-live");
  site.ctl({"kill", "T.ENDLESS", "--date", kDate});
  page.see(".panel .state", "failed");
  page.see(box("keep") + ":not(.running)", "rows/s");
}

TEST_F(Console, DrawsAKettleJobAndTheTransformationInsideItInChinese) {
  site.scratch().write("rows.ktr", R"(<transformation><info><name>抽取</name></info>
      <order><hop><from>生成记录</from><to>空操作</to><enabled>Y</enabled></hop></order>
      <step><name>生成记录</name><type>RowGenerator</type><limit>1234</limit></step>
      <step><name>空操作</name><type>Dummy</type></step></transformation>)");
  site.scratch().write("main.kjb", R"(<job><name>夜间作业</name><entries>
      <entry><name>开始</name><type>SPECIAL</type><start>Y</start></entry>
      <entry><name>转换</name><type>TRANS</type>
             <filename>${Internal.Entry.Current.Directory}/rows.ktr</filename></entry>
      <entry><name>汇总</name><type>SQL</type><connection>warehouse</connection><sql>SELECT * FROM absent</sql></entry>
      <entry><name>中止</name><type>ABORT</type></entry></entries><hops>
      <hop><from>开始</from><to>转换</to><unconditional>Y</unconditional></hop>
      <hop><from>转换</from><to>汇总</to></hop>
      <hop><from>转换</from><to>中止</to><evaluation>N</evaluation></hop></hops></job>)");
  site.apply(R"({"name": "NIGHT", "steps": [{"plugin": "flow", "file": "main.kjb"}]})");
  site.ctl({"run", "T.NIGHT", "--date", kDate});
  const Page page = browser.page(site, "zh-CN", "dark");
  page.sign_in();
  page.open(run_route("NIGHT"));
  page.see(box("汇总") + ".failed");
  EXPECT_THAT(page.text(".flow-error"), HasSubstr("absent"));
  page.see(box("中止"), "未运行");
  keep_screenshot(page, "job-zh");
  page.click(box("转换") + " button");
  page.see(box("空操作"), "1,234 → 1,234");
  keep_screenshot(page, "flow-zh");
  page.click(".flow figcaption button");
  page.see(box("开始"));
}

}  // namespace
}  // namespace etl::test
