// Times etlagent through its ports.

#include <fcntl.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <thread>

#include "base/error.hpp"
#include "base/text.hpp"
#include "edge/rig/edge_site.hpp"
#include "ipc/instance_lock.hpp"
#include "support/timing.hpp"

namespace etl::test {
namespace {

using bench::millis_of;

constexpr int kIdleConnections = 500;

std::int64_t number_after(const std::string& text, std::string_view label) {
  return std::stoll(text.substr(text.find(label) + label.size()));
}

double resident_megabytes(pid_t pid) {
  return static_cast<double>(number_after(read_file(fmt::format("/proc/{}/status", pid)), "VmRSS:")) / 1024;
}

double cpu_millis(pid_t pid) {
  clockid_t clock{};
  timespec used{};
  if (::clock_getcpuclockid(pid, &clock) != 0 || ::clock_gettime(clock, &used) != 0)
    fail("no clock for process {}", pid);
  return static_cast<double>(used.tv_sec) * 1e3 + static_cast<double>(used.tv_nsec) / 1e6;
}

void measure_rest(const EdgeSite& site, const char* when) {
  // The agent's threads end after five idle seconds.
  std::this_thread::sleep_for(std::chrono::seconds(6));
  const pid_t agent = site.pid_of("etlagent");
  const double before = cpu_millis(agent);
  std::this_thread::sleep_for(std::chrono::seconds(5));
  double all = 0;
  for (const char* daemon : kDaemons) all += resident_megabytes(site.pid_of(daemon));
  fmt::print("{}: the agent uses {:.1f} ms of CPU in 5 s and {:.1f} MB; the four daemons {:.1f} MB\n", when,
             cpu_millis(agent) - before, resident_megabytes(agent), all);
}

std::vector<Wire> idle_connections(const EdgeSite& site) {
  std::vector<Wire> idle;
  for (int i = 0; i < kIdleConnections; ++i) {
    idle.push_back(site.greeted());
    idle.emplace_back(site.port("console")).send("GET /");
  }
  return idle;
}

// Each request has a connection of its own. Rounds with and without the idle ones alternate.
void measure_latency(const EdgeSite& site, const std::string& token) {
  const std::map<std::string, std::function<bool()>> requests{
      {"QUERY", [&] { return site.talk("QUERY\r\n").starts_with("+OK"); }},
      {"AUTH and QUERY T A", [&] { return site.talk_as(token, "QUERY T A\r\n").starts_with("+OK QUERY\r\ndone"); }},
      {"POST /api/status", [&] { return site.post(token, "status").status == 200; }},
      {"POST /api/why", [&] { return site.post(token, "why", {{"job", "T.A"}, {"date", kDate}}).status == 200; }}};
  std::map<std::string, std::array<std::vector<double>, 2>> times;
  for (int round = 0; round < 6; ++round) {
    const std::vector<Wire> idle = round % 2 == 1 ? idle_connections(site) : std::vector<Wire>();
    for (const auto& entry : requests) {
      for (int i = 0; i < 300; ++i)
        times[entry.first][round % 2].push_back(
            millis_of([&] { entry.second() ? void() : fail("{} failed", entry.first); }));
    }
  }
  for (auto& [name, both] : times) {
    for (std::vector<double>& each : both) std::ranges::sort(each);
    const auto at = [](const std::vector<double>& sorted, std::size_t percent) {
      return sorted[sorted.size() * percent / 100];
    };
    fmt::print("{:20} median and 99th percentile: {:.2f}, {:.2f} ms; with {} idle on each port: {:.2f}, {:.2f} ms\n",
               name, at(both[0], 50), at(both[0], 99), kIdleConnections, at(both[1], 50), at(both[1], 99));
  }
}

void measure_large_log(const EdgeSite& site, const std::string& token) {
  constexpr int kMegabytes = 1024;
  std::string megabyte;
  while (megabyte.size() < 1 << 20) megabyte += std::string(127, 'x') + "\n";
  const fs::path path = site.write("LOG/T/20240603/large.log", "");
  const Fd file = open_file(path, O_WRONLY);
  for (int i = 0; i < kMegabytes; ++i) write_all(file.get(), megabyte, path);
  fmt::print("the last 256 KiB of a 1 GiB log: {:.1f} ms\n",
             millis_of([&] { site.call(token, "log read", {{"file", "T/20240603/large.log"}, {"offset", -262144}}); }));
  Wire wire = site.greeted();
  std::size_t bytes = 0;
  const double took = millis_of([&] {
    wire.send("AUTH " + token + "\r\nGETLOG T 20240603 large.log\r\n");
    while (const std::size_t size = wire.read_bytes(1 << 20).size()) bytes += size;
  });
  fmt::print("GETLOG of it: {} bytes in {:.1f} s; the agent's peak so far is {} MB\n", bytes, took / 1000,
             number_after(read_file(fmt::format("/proc/{}/status", site.pid_of("etlagent"))), "VmHWM:") / 1024);
}

void measure() {
  EdgeSite site(R"({"alerts": {"users": {"pager": {"command": ["true"]}}, "rules": [{"on": "done", "to": "pager"}]}})");
  site.apply(shell_job("A", "true"));
  const std::string token = site.token("viewer");
  site.up();
  site.ctl({"run", "T.A", "--date", kDate});
  site.wait("A", kDate);
  measure_rest(site, "at rest, with an alert rule");
  measure_latency(site, token);
  measure_large_log(site, token);
  measure_rest(site, "at rest afterwards");
  const std::vector<Wire> idle = idle_connections(site);
  measure_rest(site, "with the idle connections");
}

}  // namespace
}  // namespace etl::test

int main(int argc, char** argv) {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
  return etl::bench::run_main(argc, argv, "edge_bench", [](const auto& /*words*/) { etl::test::measure(); });
}
