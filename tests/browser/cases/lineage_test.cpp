#include "console_test.hpp"
#include "source_dir.hpp"

namespace etl::test {
namespace {

using testing::HasSubstr;

void run_example(const LiveSite& site) {
  const fs::path example = fs::path(ETL_SOURCE_DIR) / "config/examples/telecom";
  fs::copy_file(install_prefix() / "examples/rate_calls.so", site.home().plugins() / "rate_calls.so");
  site.ctl({"sql", "--", read_file(example / "ddl.sql")});
  site.ctl({"apply", example});
  for (const char* source : {"cdr", "customer", "tariff"})
    site.ctl({"send", source, example / fmt::format("data/{}_20240603.dat", source), "--date", kDate});
  site.ctl({"wait", "DW.DAILY_SUMMARY", "--date", kDate, "--timeout", "60"});
}

TEST_F(Console, TracesTheExamplesSummaryBackToTheDeliveredFile) {
  run_example(site);
  EXPECT_THAT(site.json({"lineage", "daily_summary.city"})["columns"].get<std::vector<std::string>>(),
              testing::ElementsAre("customer.city", "clean_customer.city", "stg_customer.city", "file:customer.city"));
  EXPECT_THAT(site.ctl({"lineage", "daily_summary.fee_yuan"}),
              HasSubstr("file:cdr.seconds: field 6 of the delivered file"));
  EXPECT_EQ(site.ctl({"lint"}), "");

  const Page page = user("vic", {"--role", "viewer"}, "lineage");
  page.fill("main input[type=search]", "caller lived");
  page.click("td >> text=daily_summary.city");
  page.see(".node.file", "city field 3");
  EXPECT_EQ(page.count(".node.step"), 4);
  page.click(".node.step:has-text('1 sql')");
  page.see(".maps .traced", "COALESCE(c.city, '未知')");
  EXPECT_THAT(page.text(".maps .traced"), HasSubstr("customer by rated_call.caller = customer.phone"));
  page.click(".node.step:has-text('2 copy')");
  page.see(".maps .write", "history customer");
  page.click(".node.step:has-text('1 flow')");
  page.see(".maps .traced", "replace(trim(city)");
  page.click(".node.step:has-text('1 load')");
  page.see(".maps .behind", "20 read");
  page.click(".maps .run");
  page.see(".panel .state", "done");
  EXPECT_THAT(page.text(".panel h2"), HasSubstr("CRM.LOAD_CUSTOMER"));
  page.click(".maps .delivered");
  page.see("main.deliveries tbody tr", "customer_20240603.dat");
  EXPECT_EQ(page.count("main.deliveries tbody tr"), 1);

  page.open("lineage?of=file:cdr.seconds&direction=downstream");
  page.see(".node.object:has-text('daily_summary')", "fee_yuan");
}

}  // namespace
}  // namespace etl::test
