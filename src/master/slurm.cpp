#include "master/slurm.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cstdlib>

#include "base/error.hpp"
#include "base/process.hpp"
#include "base/text.hpp"

namespace etl {
namespace {

class MissingCommand : public Error {
 public:
  using Error::Error;
};

std::string batch_script(const std::vector<std::string>& command) {
  std::string script = "#!/bin/sh\nexec";
  for (const std::string& word : command) script += " '" + boost::replace_all_copy(word, "'", R"('\'')") + "'";
  return script + "\n";
}

std::vector<std::string> sbatch_arguments(const BatchJob& job) {
  // Slurm would run a job again after its node fails, and in /tmp if its folder is missing; the slave enters the home.
  std::vector<std::string> arguments{"--parsable",
                                     "--no-requeue",
                                     "--chdir=/",
                                     "--nodes=1",
                                     "--ntasks=1",
                                     "--propagate=NONE",
                                     "--open-mode=append",
                                     "--job-name=" + job.name,
                                     "--comment=" + job.title,
                                     "--output=" + boost::replace_all_copy(job.output.native(), "%", "%%")};
  const Placement& place = job.placement;
  if (!place.partition.empty()) arguments.push_back("--partition=" + place.partition);
  if (!place.node.empty()) arguments.push_back("--nodelist=" + place.node);
  if (place.cpus > 0) arguments.push_back(fmt::format("--cpus-per-task={}", place.cpus));
  if (place.megabytes > 0) arguments.push_back(fmt::format("--mem={}M", place.megabytes));
  if (place.time_limit > 0) arguments.push_back(fmt::format("--time={}", (place.time_limit + kMinute - 1) / kMinute));
  return arguments;
}

// The queue is full (MaxJobCount), the account has its fill of jobs (MaxSubmitJobs), or the controller is overworked.
bool will_pass(std::string_view refusal) {
  constexpr std::array<std::string_view, 7> kSigns{"temporarily",      "try again",        "sleeping and retrying",
                                                   "SubmitJob",        "Socket timed out", "Zero Bytes were",
                                                   "Unable to contact"};
  return std::ranges::any_of(kSigns,
                             [&](std::string_view sign) { return refusal.find(sign) != std::string_view::npos; });
}

int liveliness(const SlurmJob& job) { return job.is_over() ? 0 : job.is_pending() ? 1 : 2; }

std::string own_user() { return fmt::format("--user={}", ::geteuid()); }

}  // namespace

// A state that we do not know counts as alive.
bool SlurmJob::is_over() const {
  constexpr std::array<std::string_view, 9> kFinal{"COMPLETED", "FAILED",    "CANCELLED", "TIMEOUT",      "NODE_FAIL",
                                                   "PREEMPTED", "BOOT_FAIL", "DEADLINE",  "OUT_OF_MEMORY"};
  return std::ranges::count(kFinal, state) > 0;
}

std::string Slurm::run(const std::string& command, const std::vector<std::string>& arguments,
                       const std::string& input) const {
  // sbatch copies its environment into the job's record, and variables such as SQUEUE_STATES would change the answer.
  Launch launch{.argv = {"timeout", "--signal=KILL", "120", "env", "-i"}};
  for (const char* name : {"PATH", "SLURM_CONF", "SLURM_CONF_SERVER"}) {
    if (const char* value = std::getenv(name)) launch.argv.push_back(fmt::format("{}={}", name, value));
  }
  launch.argv.push_back(commands_ / command);
  launch.argv.insert(launch.argv.end(), arguments.begin(), arguments.end());
  Finished finished = run_program(std::move(launch), input);
  if (finished.exit_code == 0) return std::move(finished.out);
  const std::string said = boost::replace_all_copy(std::string(trim(finished.err)), "\n", "; ");
  if (finished.exit_code == 126 || finished.exit_code == 127)
    throw MissingCommand(said + R"(; install Slurm's client, or name its folder in the cluster's "commands")");
  throw Error(said.empty() ? command + " " + describe_exit(finished.status) : said);
}

// sbatch fails alike for a refusal and for a lost answer, so the queue is asked which it was. Twice, for the controller
// may have come back in between.
Slurm::Submission Slurm::submit(const BatchJob& job) const {
  using Outcome = Submission::Outcome;
  std::string refusal;
  for (int tries = 0; tries < 2; ++tries) {
    try {
      const std::string answer = run("sbatch", sbatch_arguments(job), batch_script(job.command));
      return {Outcome::Taken, answer.substr(0, answer.find_first_of(";\n"))};
    } catch (const MissingCommand& error) {
      return {Outcome::Refused, error.what()};
    } catch (const Error& error) {
      refusal = error.what();
    }
    try {
      if (const auto found = list(job.name); !found.empty()) return {Outcome::Taken, found.begin()->second.id};
    } catch (const Error& error) {
      return {Outcome::Unreachable, error.what()};
    }
    if (will_pass(refusal)) return {Outcome::Deferred, refusal};
  }
  return {Outcome::Refused, refusal};
}

std::map<std::string, SlurmJob> Slurm::list(const std::string& prefix) const {
  const std::string text =
      run("squeue", {"--noheader", "--all", "--states=all", own_user(), "--format=%j|%i|%T|%N|%r"});
  std::map<std::string, SlurmJob> jobs;
  for (const std::string_view line : split(text, '\n')) {
    const auto fields = split(line, '|');
    if (!line.starts_with(prefix) || fields.size() < 5) continue;
    const SlurmJob job{std::string(fields[1]), std::string(fields[2]), std::string(fields[3]), std::string(fields[4])};
    const auto [known, added] = jobs.emplace(fields[0], job);
    if (!added && liveliness(job) > liveliness(known->second)) known->second = job;
  }
  return jobs;
}

void Slurm::cancel(const std::string& name) const { run("scancel", {own_user(), "--name=" + name}); }

}  // namespace etl
