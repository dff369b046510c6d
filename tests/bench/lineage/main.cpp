// Times lineage on a site of 10,000 jobs and 500,000 column maps.

#include <algorithm>
#include <random>

#include "base/text.hpp"
#include "lineage/recorder.hpp"
#include "rig/live_site.hpp"
#include "store/schema.hpp"
#include "support/timing.hpp"

namespace etl::test {
namespace {

constexpr int kLayers = 20;
constexpr int kWidth = 500;
constexpr int kColumns = 40;

// Each job fills one table from three of the layer before. Every fourth column has two sources.
void fill_site(const LiveSite& site) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::vector<std::string> jobs;
  std::vector<lineage::Mapping> mappings;
  for (int job = 0; job < kLayers * kWidth; ++job) {
    const auto earlier = [&] { return (job / kWidth - 1) * kWidth + static_cast<int>(random() % kWidth); };
    const std::set<int> chosen{earlier(), earlier(), earlier()};
    const std::vector<int> inputs(chosen.begin(), chosen.end());
    std::vector<std::string> after;
    for (const int input : inputs) {
      if (input >= 0) after.push_back(fmt::format("J{}", input));
    }
    jobs.push_back(fmt::format(R"({{"name": "J{}", "after": {}, "steps": [{{"plugin": "sql", "sql": "SELECT 1"}}]}})",
                               job, dump_json(after)));
    lineage::Write write{
        .target = fmt::format("t{}", job), .mode = "append", .rows = {.filters = {"tx_date = '${TXDATE}'"}}};
    for (int column = 0; column < kColumns; ++column) {
      lineage::Rule& rule = write.rules.emplace_back(
          lineage::Rule{.column = fmt::format("c{}", column), .expression = "coalesce(a.amount, 0) + b.amount"});
      while (rule.sources.size() < (column % 4 == 0 ? 2U : 1U))
        rule.sources.insert(
            {fmt::format("t{}", inputs[random() % inputs.size()]), fmt::format("c{}", random() % kColumns)});
    }
    mappings.push_back({{write}});
  }
  site.apply(join(jobs, ","));
  const auto store = open_store_for_writing(site.home().store_file());
  for (std::size_t job = 0; job < mappings.size(); ++job) {
    const std::int64_t id = store->number("SELECT id FROM jobs WHERE name = ?", fmt::format("T.J{}", job));
    lineage::record_mapping(*store, {.job = id, .step = 1, .name = "sql", .definition = 1}, mappings[job]);
    store->write("INSERT INTO runs VALUES (?, '2024-06-01', 'done', 1, 1, 'operator', '', 1, '{}')", id);
    store->write(
        "INSERT INTO attempts (job_id, date, number, generation, version, log, started, ended, outcome, steps) VALUES "
        "(?, "
        R"('2024-06-01', 1, 1, 1, '', 1, 2, 'done', '[{"number": 1, "counts": {"inserted": 5}}]'))",
        id);
  }
  store->commit();
  fmt::print("{} jobs, {} column maps\n", store->number("SELECT count(*) FROM jobs"),
             store->number("SELECT count(*) FROM lineage_maps"));
}

void time_command(const LiveSite& site, const std::vector<std::string>& arguments) {
  std::vector<double> times(5);
  std::string out;
  for (double& time : times) time = bench::millis_of([&] { out = site.ctl(arguments); });
  std::ranges::sort(times);
  fmt::print("{:55} {:6.1f} ms, slowest {:6.1f}; {} lines\n", join(arguments, " "), times[2], times[4],
             std::ranges::count(out, '\n'));
}

// The first night derives every mapping beside the chain; on the others nothing has changed.
void time_chain() {
  constexpr int kLength = 300;
  LiveSite site;
  site.sql("CREATE TABLE s (a INT, b INT); CREATE TABLE t (a INT, b INT)");
  std::vector<std::string> jobs;
  jobs.reserve(kLength);
  for (int job = 0; job < kLength; ++job) {
    jobs.push_back(fmt::format(
        R"({{"name": "J{0}", "after": [{1}], "steps": [{{"plugin": "sql", "sql": "INSERT INTO t SELECT a + {0}, b FROM s"}}]}})",
        job, job == 0 ? "" : fmt::format("\"J{}\"", job - 1)));
  }
  site.apply(join(jobs, ","));
  site.up();
  for (const char* date : {"2024-06-01", "2024-06-02", "2024-06-03"}) {
    const Millis began = steady_clock();
    site.ctl({"run", "T.J0", "--date", date});
    site.wait(fmt::format("J{}", kLength - 1), date);
    fmt::print("a chain of {} SQL jobs for {}: {:.2f} ms a job\n", kLength, date,
               static_cast<double>(steady_clock() - began) / kLength);
  }
}

void time_traces() {
  const LiveSite site;
  fill_site(site);
  for (const char* line : {"lineage t9999.c0", "lineage t9999.c0 --date 20240601", "lineage t1.c0 --downstream",
                           "lineage t1 --downstream", "lineage t9999", "lineage t9999 --json",
                           "lineage t9999 --date 20240601", "catalog t777.c3", "mapping T.J5000", "lint"}) {
    const std::vector<std::string_view> words = split_words(line);
    time_command(site, {words.begin(), words.end()});
  }
}

}  // namespace
}  // namespace etl::test

int main(int argc, char** argv) {
  return etl::bench::run_main(argc, argv, "lineage_bench", [](const auto& /*words*/) {
    etl::test::time_traces();
    etl::test::time_chain();
  });
}
