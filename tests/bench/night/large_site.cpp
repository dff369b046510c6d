#include <random>

#include "base/text.hpp"
#include "measure.hpp"
#include "schedule/date_set.hpp"
#include "store/schema.hpp"

namespace etl::bench {
namespace {

constexpr int kJobsEach = 1000;
constexpr int kPastRuns = 5'000'000;
constexpr Date kFirstDate{19723};  // 2024-01-01

// The first job of each system has a source; every other follows three earlier ones.
fs::path write_job_files(const test::LiveSite& site, int systems) {
  std::mt19937 random(1);
  for (int system = 0; system < systems; ++system) {
    std::vector<std::string> jobs;
    for (int job = 0; job < kJobsEach; ++job) {
      std::vector<std::string> after;
      for (int link = 0; job > 0 && link < (job <= 3 ? 4 : 3); ++link) {
        const auto other = link == 2 && system > 0 ? random() % system : system;
        after.push_back(fmt::format("\"S{}.J{}\"", other, random() % job));
      }
      jobs.push_back(fmt::format(
          R"({{"name": "J{}", "frequency": "daily", {}, "steps": [{{"command": ["/bin/true"]}}]}})", job,
          job == 0 ? fmt::format(R"("source": "SRC{}")", system) : "\"after\": [" + join(after, ", ") + "]"));
    }
    site.scratch().write(fmt::format("jobs/s{}.json", system),
                         fmt::format(R"({{"system": "S{}", "jobs": [{}]}})", system, join(jobs, ",\n")));
  }
  return site.scratch().path() / "jobs";
}

// The rows that past nights would have left, written directly because running them would take hours.
void write_history(const Home& home, int past_dates) {
  const auto store = open_store_for_writing(home.store_file());
  store->execute("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -2000000");
  DateSet done;
  for (Date date = kFirstDate; date < kFirstDate + past_dates; ++date) {
    done.insert(date);
    store->write(
        "INSERT INTO runs (job_id, date, status, attempt, generation, origin, message, updated, progress) "
        "SELECT id, ?, 'done', 1, 1, 'upstream', '', ?, '{}' FROM jobs",
        date, wall_clock());
    store->write(
        "INSERT INTO attempts (job_id, date, number, generation, version, log, started, ended, outcome, message, "
        "steps) "
        "SELECT id, ?1, 1, 1, 1, 'LOG/' || name || ?1 || '.1.log', ?2, ?2 + 5, 'done', '', '[]' FROM jobs",
        date, wall_clock());
  }
  store->write("UPDATE jobs SET done = ?1, first = ?2, holds = ?3, complete_through = ?3", Blob{done.bytes()},
               kFirstDate, *done.last());
  store->commit();
}

double median_millis(const test::LiveSite& site, const std::vector<std::string>& command) {
  std::vector<double> times(9);
  for (double& time : times) time = millis_of([&] { site.ctl(command); });
  return median(times);
}

void measure_site(int systems) {
  const int past_dates = kPastRuns / systems / kJobsEach;
  const Graph graph = chain(1000);
  test::LiveSite site;
  const fs::path files = write_job_files(site, systems);
  site.up();
  fmt::print("{} jobs of three links each: first apply {:.1f} s\n", systems * kJobsEach,
             seconds_of([&] { site.ctl({"apply", files}); }));
  site.apply(graph.jobs());
  site.down();
  write_history(site.home(), past_dates);
  sync_path(site.home().store_file());

  fmt::print("with 5,000,000 past runs: start {:.2f} s\n", seconds_of([&] { site.up(); }));
  site.scratch().write("jobs/new.json", R"({"system": "NEW", "jobs": [{"name": "A", "virtual": true}]})");
  fmt::print("  apply of all the files again {:.1f} s\n", seconds_of([&] { site.ctl({"apply", files}); }));
  const Date next = kFirstDate + past_dates;
  fmt::print("  why {:.1f} ms; one job's status {:.1f} ms\n",
             median_millis(site, {"why", "S99.J999", "--date", next.iso()}),
             median_millis(site, {"status", "S99.J999"}));

  test::LiveSite empty;
  empty.apply(graph.jobs());
  empty.up();
  std::vector<double> here;
  std::vector<double> there;
  for (int round = 0; round < 3; ++round) {
    there.push_back(graph.run(empty, next + round));
    here.push_back(graph.run(site, next + round));
  }
  fmt::print("  a hop {:.2f} ms; in an empty home {:.2f} ms; ratio {:.2f}\n", median(here), median(there),
             median(here) / median(there));
}

}  // namespace

void measure_large_site() { measure_site(100); }
void measure_huge_site() { measure_site(1000); }

}  // namespace etl::bench
