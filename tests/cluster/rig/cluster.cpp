#include "cluster/rig/cluster.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "base/error.hpp"
#include "base/text.hpp"
#include "source_dir.hpp"

namespace etl::test {
namespace {

constexpr const char* kScript = ETL_SOURCE_DIR "/tests/cluster/rig/cluster.sh";
constexpr const char* kOuterNetwork = "ETL_OUTER_NETWORK";
constexpr int kSkipped = 77;

// Each look costs a process and a call to the controller.
void await_slurm(const std::string& what, const std::function<bool()>& condition) {
  const bool met = eventually(
      [&] {
        if (condition()) return true;
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
        return false;
      },
      2 * kMinute);
  if (!met) fail("gave up waiting for {}:\n{}", what, run_program({.argv = {"sinfo", "--Node", "--long"}}).out);
}

}  // namespace

void enter_namespaces(char** argv) {
  if (std::getenv(kOuterNetwork) != nullptr) return;
  ::setenv("PATH", fmt::format("{}:/usr/sbin", std::getenv("PATH")).c_str(), 1);
  // The shell is their first process, and reaps orphans.
  std::vector<const char*> command{"unshare", "-mnuip", "--fork", "--kill-child", "--mount-proc", "bash", "-c"};
  Launch trial{.argv = {command.begin(), command.end()}};
  trial.argv.emplace_back("ip link add br0 type bridge && ip link add name v0 type veth peer name v1");
  if (const Finished tried = run_program(trial); tried.exit_code != 0) {
    fmt::print("skipped: the cluster needs namespaces, a bridge and veth links, which takes root: {}", tried.err);
    std::exit(kSkipped);
  }
  ::setenv(kOuterNetwork, fs::read_symlink("/proc/self/ns/net").c_str(), 1);
  const fs::path self = fs::read_symlink("/proc/self/exe");
  command.insert(command.end(), {R"("$0" "$@"; exit)", self.c_str()});
  for (char** argument = argv + 1; *argument != nullptr; ++argument) command.push_back(*argument);
  command.push_back(nullptr);
  ::execvp(command[0], const_cast<char**>(command.data()));
  fail_errno("cannot start unshare");
}

std::string output_of(std::vector<std::string> argv) {
  const std::string command = join(argv, " ");
  const Finished finished = run_program({.argv = std::move(argv)});
  if (finished.exit_code != 0) fail("{} {}: {}", command, describe_exit(finished.status), finished.err);
  return std::string(trim(finished.out));
}

Cluster& Cluster::get() {
  static Cluster cluster;
  return cluster;
}

Cluster::Cluster() {
  ::setenv("SLURM_CONF", (folder() / "slurm.conf").c_str(), 1);
  output_of({kScript, folder(), "make"});
  mend();
}

pid_t Cluster::start(std::vector<std::string> arguments) const {
  const Fd log = open_file(folder() / "output", O_WRONLY | O_CREAT | O_APPEND);
  arguments.insert(arguments.begin(), {kScript, folder()});
  return spawn({.argv = std::move(arguments), .descriptors = {{1, log.get()}, {2, log.get()}}});
}

void Cluster::mend() {
  if (controller_ == 0) start_controller();
  for (const char* node : {"n1", "n2"}) {
    connect(node, true);
    signal_node(node, SIGCONT);
    // A node refuses the job numbers that it has seen, and a controller that crashed gives them out again.
    if (crashed_ && nodes_.contains(node)) kill_node(node);
    if (!nodes_.contains(node)) start_node(node);
  }
  crashed_ = false;
  output_of({"scancel", "--user=0"});
  await_slurm("two idle nodes", [&] {
    // Or a node that was down would wait minutes to be asked again.
    run_program({.argv = {"scontrol", "update", "NodeName=n[1-2]", "State=RESUME"}});
    return output_of({"sinfo", "--noheader", "--Node", "--partition=etl", "--format=%t"}) == "idle\nidle" &&
           queue().empty();
  });
}

void Cluster::start_controller(bool forget_jobs) {
  controller_ = forget_jobs ? start({"controller", "-c"}) : start({"controller"});
  await_slurm("the controller", [] { return run_program({.argv = {"squeue"}}).exit_code == 0; });
}

void Cluster::kill_controller() {
  crashed_ = true;
  ::kill(controller_, SIGKILL);
  wait_for(std::exchange(controller_, 0));
}

void Cluster::start_node(const std::string& node) { nodes_[node] = start({"node", node}); }

void Cluster::kill_node(const std::string& node) {
  // Stopped first, so that none sees another die.
  signal_node(node, SIGSTOP);
  signal_node(node, SIGKILL);
  wait_for(nodes_.extract(node).mapped());
}

void Cluster::signal_node(const std::string& node, int signal) const {
  const std::string pids = output_of({"ip", "netns", "pids", node});
  for (const std::string_view pid : split_words(pids)) ::kill(static_cast<pid_t>(parse_integer(pid).value()), signal);
}

void Cluster::connect(const std::string& node, bool connected) const {
  output_of({"ip", "link", "set", "to-" + node, connected ? "up" : "down"});
}

void Cluster::hide(const fs::path& folder) const {
  for (const auto& node : nodes_)
    output_of({"nsenter", "--mount", "--target", std::to_string(node.second), "mount", "-t", "tmpfs", "none", folder});
}

std::vector<std::string> Cluster::queue(const std::string& format) const {
  const std::string text = output_of({"squeue", "--noheader", "--all", "--format=" + format});
  if (text.empty()) return {};
  const auto lines = split(text, '\n');
  return {lines.begin(), lines.end()};
}

}  // namespace etl::test
