// What a job on the cluster costs above bare sbatch, and what a long queue there costs the master.

#include <algorithm>
#include <thread>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cluster/rig/cluster.hpp"
#include "support/timing.hpp"

namespace etl::test {
namespace {

constexpr Date kFirstDate{19875};

double seconds_since(Millis began) { return static_cast<double>(steady_clock() - began) / kSecond; }

std::string chain_of(int length, const std::string& keys) {
  std::vector<std::string> jobs;
  jobs.reserve(length);
  for (int job = 0; job < length; ++job) {
    jobs.push_back(fmt::format(R"({{"name": "J{}", {} "after": [{}], "steps": [{{"command": ["/bin/true"]}}]}})", job,
                               keys, job == 0 ? "" : fmt::format(R"("J{}")", job - 1)));
  }
  return join(jobs, ",");
}

double seconds_a_hop(const LiveSite& site, int length, Date date) {
  const Millis began = steady_clock();
  site.ctl({"run", "T.J0", "--date", date.iso()});
  site.ctl({"wait", fmt::format("T.J{}", length - 1), "--date", date.iso()});
  return seconds_since(began) / length;
}

// Slurm starts batch jobs on a tick of a second, behind which a chain would hide our part. So single jobs are submitted
// at moments spread evenly over that second.
void measure_overhead() {
  constexpr int kJobs = 10;
  Cluster::get();
  LiveSite site;
  site.apply(chain_of(1, R"("cluster": true,)"));
  site.up();
  const auto await_moment = [](int job) {
    std::this_thread::sleep_for(
        std::chrono::milliseconds((kSecond - wall_clock() % kSecond + job * kSecond / kJobs) % kSecond));
  };
  double bare = 0;
  double ours = 0;
  for (int job = 0; job < kJobs; ++job) {
    const fs::path mark = site.scratch().path() / std::to_string(job);
    await_moment(job);
    const Millis began = steady_clock();
    output_of({"sbatch", "--output=/dev/null", "--wrap", ": > " + mark.native()});
    if (!eventually([&] { return fs::exists(mark); })) fail("the bare job did not run");
    bare += seconds_since(began) / kJobs;
    await_moment(job);
    ours += seconds_a_hop(site, 1, kFirstDate + job) / kJobs;
  }
  fmt::print("a job: bare sbatch {:.3f} s, etlauto {:.3f} s, overhead {:.3f} s (means of {})\n", bare, ours,
             ours - bare, kJobs);
}

// The master's own time and that of the commands it has waited for, in seconds.
std::pair<double, double> processor_time(pid_t pid) {
  const std::string stat = read_file(fmt::format("/proc/{}/stat", pid));
  const auto fields = split_words(stat);
  const auto seconds = [&](std::size_t field) {
    return static_cast<double>(parse_integer(fields.at(field)).value()) / 100;
  };
  return {seconds(13) + seconds(14), seconds(15) + seconds(16)};
}

void measure_queue() {
  constexpr int kQueued = 2000;
  constexpr int kChain = 300;
  constexpr int kIdleSeconds = 5;
  const Cluster& cluster = Cluster::get();
  LiveSite site;
  std::string jobs = chain_of(kChain, "") + R"(, {"name": "GO", "virtual": true})";
  for (int job = 0; job < kQueued; ++job) {
    jobs += fmt::format(
        R"(, {{"name": "Q{}", "after": "GO", "cluster": {{"partition": "closed"}}, "steps": [{{"command": ["/bin/true"]}}]}})",
        job);
  }
  site.apply(jobs);
  site.up();
  Date date = kFirstDate;
  const auto local_hop = [&] {
    std::vector<double> hops(5);
    for (double& hop : hops) hop = 1000 * seconds_a_hop(site, kChain, ++date);
    return bench::median(hops);
  };
  const double alone = local_hop();
  const Millis began = steady_clock();
  site.ctl({"run", "T.GO", "--date", kFirstDate.iso()});
  const double submitting = 1000 * seconds_a_hop(site, kChain, ++date);
  const auto all_queued = [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    return cluster.queue().size() == kQueued;
  };
  if (!eventually(all_queued, 10 * kMinute)) fail("not all jobs were submitted");
  fmt::print("{} jobs submitted in {:.1f} s\n", kQueued, seconds_since(began));
  const double beside = local_hop();
  fmt::print("a local hop: {:.2f} ms alone, {:.2f} ms beside the queue (ratio {:.2f}), {:.2f} ms during submission\n",
             alone, beside, beside / alone, submitting);
  const auto before = processor_time(site.pid_of("etlmaster"));
  std::this_thread::sleep_for(std::chrono::seconds(kIdleSeconds));
  const auto after = processor_time(site.pid_of("etlmaster"));
  fmt::print("watching them: the master {:.1f}% of a core, squeue {:.1f}%\n",
             100 * (after.first - before.first) / kIdleSeconds, 100 * (after.second - before.second) / kIdleSeconds);
}

}  // namespace
}  // namespace etl::test

int main(int argc, char** argv) {
  return etl::bench::run_main(argc, argv, "cluster_bench overhead|queue", [&](const etl::bench::Words& words) {
    const bool queue = words.at(0) == "queue";
    etl::test::enter_namespaces(argv);
    queue ? etl::test::measure_queue() : etl::test::measure_overhead();
  });
}
