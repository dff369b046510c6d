#include <unistd.h>

#include <numeric>
#include <thread>

#include "base/error.hpp"
#include "base/text.hpp"
#include "ipc/instance_lock.hpp"
#include "measure.hpp"

namespace etl::bench {
namespace {

// One first job, `width` after it, and one last after those.
Graph fan_out(int width) {
  return {width + 2, [width](int job) {
            std::vector<int> all(job > width ? width : 0);
            std::iota(all.begin(), all.end(), 1);
            return job == 0 || job > width ? all : std::vector{0};
          }};
}

void compare(const std::string& name, const Graph& graph) {
  test::LiveSite site;
  site.apply(graph.jobs());
  site.up();
  const fs::path makefile = site.scratch().write("Makefile", graph.makefile());
  std::vector<double> ours;
  std::vector<double> makes;
  for (int round = 0; round < 3; ++round) {
    makes.push_back(seconds_of([&] {
      if (run_program({.argv = {"make", "-r", "-j16", "-f", makefile, fmt::format("J{}", graph.count - 1)}})
              .exit_code != 0)
        fail("make failed");
    }));
    ours.push_back(graph.run(site, Date::parse("2024-06-01") + round));
  }
  fmt::print("{}: {:.2f} s, {:.2f} ms a job, {:.0f} jobs/s; make -j16 {:.2f} s; ratio {:.1f}\n", name, median(ours),
             1000 * median(ours) / graph.count, graph.count / median(ours), median(makes),
             median(ours) / median(makes));
}

std::int64_t figure_after(pid_t pid, const char* file, const std::string& label) {
  const std::string text = read_file(fmt::format("/proc/{}/{}", pid, file));
  return parse_integer(split_words(std::string_view(text).substr(text.find(label) + label.size())).at(0)).value();
}

std::int64_t nanoseconds_on_cpu(const std::vector<pid_t>& pids) {
  std::int64_t total = 0;
  for (const pid_t pid : pids) {
    for (const fs::directory_entry& task : fs::directory_iterator(fmt::format("/proc/{}/task", pid))) {
      total += parse_integer(split_words(read_file(task.path() / "schedstat")).at(0)).value();
    }
  }
  return total;
}

}  // namespace

Graph chain(int length) {
  return {length, [](int job) { return job == 0 ? std::vector<int>{} : std::vector{job - 1}; }};
}

std::string Graph::jobs() const {
  std::vector<std::string> list;
  for (int job = 0; job < count; ++job) {
    std::vector<std::string> after;
    for (const int upstream : upstreams(job)) after.push_back(fmt::format("\"J{}\"", upstream));
    list.push_back(fmt::format(R"({{"name": "J{}", "after": [{}], "steps": [{{"command": ["/bin/true"]}}]}})", job,
                               join(after, ",")));
  }
  return join(list, ",\n");
}

std::string Graph::makefile() const {
  std::string text;
  for (int job = 0; job < count; ++job) {
    text += fmt::format("J{}:", job);
    for (const int upstream : upstreams(job)) text += fmt::format(" J{}", upstream);
    text += "\n\t@/bin/true\n";
  }
  return text;
}

double Graph::run(const test::LiveSite& site, Date date) const {
  return seconds_of([&] {
    site.ctl({"run", "T.J0", "--date", date.iso()});
    site.ctl({"wait", fmt::format("T.J{}", count - 1), "--date", date.iso()});
  });
}

void compare_with_make() {
  compare("chain of 1,000", chain(1000));
  compare("fan-out of 2,000", fan_out(2000));
}

void measure_idle() {
  constexpr std::chrono::seconds kSpan{10};
  test::LiveSite site;
  const Graph graph = chain(100);
  site.apply(graph.jobs());
  site.up();
  graph.run(site, Date::parse("2024-06-01"));
  std::vector<pid_t> pids;
  std::int64_t resident = 0;
  std::int64_t proportional = 0;
  for (const char* name : kDaemons) {
    pids.push_back(site.pid_of(name));
    resident += figure_after(pids.back(), "status", "VmRSS:");
    proportional += figure_after(pids.back(), "smaps_rollup", "Pss:");
  }
  const std::int64_t before = nanoseconds_on_cpu(pids);
  std::this_thread::sleep_for(kSpan);
  fmt::print(
      "idle daemons: {:.1f} MB resident ({:.1f} MB with shared pages counted once; `etlctl up` adds {:.1f}), {:.2f} ms "
      "of CPU in {} s\n",
      static_cast<double>(resident) / 1024, static_cast<double>(proportional) / 1024,
      static_cast<double>(figure_after(site.pid_of("up"), "status", "VmRSS:")) / 1024,
      static_cast<double>(nanoseconds_on_cpu(pids) - before) / 1e6, kSpan.count());
}

}  // namespace etl::bench
