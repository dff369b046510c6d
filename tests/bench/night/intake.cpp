#include <algorithm>
#include <chrono>
#include <thread>

#include "base/error.hpp"
#include "base/text.hpp"
#include "measure.hpp"
#include "store/schema.hpp"

namespace etl::bench {

void measure_latency() {
  test::LiveSite site;
  site.apply(R"({"name": "A", "source": "S", "steps": [{"command": ["date", "+began %s%N"]}]})");
  site.up();
  std::vector<double> millis;
  for (Date date = Date::parse("2024-01-01"); millis.size() < 100; ++date) {
    site.drop("a.dat", date.iso());
    const auto dropped = std::chrono::system_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
    site.drop("dir.S" + date.compact(), "a.dat 10 1\n");
    site.wait("A", date.iso());
    const std::string log = site.ctl({"logs", "T.A", "--date", date.iso()});
    millis.push_back(static_cast<double>(std::stoll(log.substr(log.find("began ") + 6)) - dropped) / 1e6);
  }
  fmt::print("control file renamed to its command running: median {:.1f} ms, worst of 100 {:.1f} ms\n", median(millis),
             std::ranges::max(millis));
}

void measure_drop_to_complete() {
  constexpr int kRows = 2'000'000;
  const test::TempFolder folder;
  const fs::path file = folder.path() / "cdr.dat";
  const Finished made =
      run_program({.argv = {install_prefix() / "test-bin/load_bench", "generate", file, std::to_string(kRows)}});
  if (made.exit_code != 0) fail("cannot make the call records: {}", made.err);
  sync_path(file);

  std::vector<double> by_hand;
  std::vector<double> dropped;
  for (int round = 0; round < 10; ++round) {
    test::LiveSite site;
    site.sql(made.out);
    site.apply(R"({"name": "A", "source": "S", "steps": [{"plugin": "load", "table": "cdr", "encoding": "gbk"}]})");
    site.up();
    // A fresh copy that has not reached the disk yet, as a sender leaves it.
    const fs::path copy = site.home().tmp() / "cdr.dat";
    if (round % 2 == 0) {
      by_hand.push_back(seconds_of([&] { site.ctl({"load", file, "--table", "cdr", "--encoding", "gbk"}); }));
    } else {
      fs::copy_file(file, copy);
      dropped.push_back(seconds_of([&] {
        fs::rename(copy, site.home().area(Area::Receive) / "cdr.dat");
        site.drop("dir.S20240601", fmt::format("cdr.dat {} {}\n", fs::file_size(file), kRows));
        site.wait("A", "2024-06-01");
      }));
    }
    if (site.sql("SELECT count(*) FROM cdr") != std::to_string(kRows)) fail("rows are missing");
  }
  fmt::print("2,000,000 call records, drop to complete: {:.2f} s; etlctl load {:.2f} s; ratio {:.2f}\n",
             median(dropped), median(by_hand), median(dropped) / median(by_hand));
}

void measure_burst() {
  constexpr int kDeliveries = 10'000;
  test::LiveSite site;
  std::vector<std::string> jobs;
  const fs::path staged = site.home().tmp();
  for (int i = 0; i < kDeliveries; ++i) {
    jobs.push_back(fmt::format(R"({{"name": "J{0}", "source": "S{0}_", "steps": [{{"command": ["/bin/true"]}}]}})", i));
    write_file(staged / fmt::format("{}.dat", i), "1|a\n");
    write_file(staged / fmt::format("dir.S{}_20240601", i), fmt::format("{}.dat 4 1\n", i));
  }
  site.apply(join(jobs, ","));
  site.up();
  const auto store = open_store_for_reading(site.home().store_file());
  const auto await = [&](const char* count) {
    while (store->number(count) < kDeliveries) std::this_thread::sleep_for(std::chrono::milliseconds(100));
  };
  const double admitted = seconds_of([&] {
    for (int i = 0; i < kDeliveries; ++i) {
      for (const std::string& name : {fmt::format("{}.dat", i), fmt::format("dir.S{}_20240601", i)}) {
        fs::rename(staged / name, site.home().area(Area::Receive) / name);
      }
    }
    await("SELECT count(*) FROM runs");
  });
  const double rest = seconds_of([&] { await("SELECT count(*) FROM runs WHERE status = 'done'"); });
  fmt::print("10,000 deliveries at once: admitted in {:.1f} s, all their jobs done in {:.1f} s\n", admitted,
             admitted + rest);
}

}  // namespace etl::bench
