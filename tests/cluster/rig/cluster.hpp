#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <vector>

#include "rig/live_site.hpp"

namespace etl::test {

// Starts this program again in mount, network and process namespaces of its own, which end with it. Where that cannot
// be done it exits with 77, which CTest shows as skipped, and says why.
void enter_namespaces(char** argv);

// Runs a command, and throws what it said if it fails.
std::string output_of(std::vector<std::string> argv);

// The real Slurm of cluster.sh. There is one for each process, and only inside the namespaces.
class Cluster {
 public:
  static constexpr const char* kHost = "10.77.0.1";
  static Cluster& get();

  const fs::path& folder() const { return folder_.path(); }
  // Whatever a test did, the controller is then up, the queue empty and both nodes idle.
  void mend();

  void start_controller(bool forget_jobs = false);
  void kill_controller();
  void start_node(const std::string& node);
  // SIGKILL for all its processes.
  void kill_node(const std::string& node);
  void signal_node(const std::string& node, int signal) const;
  void connect(const std::string& node, bool connected) const;
  // From now on the nodes see an empty folder there.
  void hide(const fs::path& folder) const;

  // A line for each job that has not ended, in squeue's format.
  std::vector<std::string> queue(const std::string& format = "%i") const;

 private:
  Cluster();
  pid_t start(std::vector<std::string> arguments) const;

  TempFolder folder_;
  pid_t controller_ = 0;
  bool crashed_ = false;
  std::map<std::string, pid_t> nodes_;
};

}  // namespace etl::test
