#pragma once

#include <map>
#include <string>
#include <vector>

#include "home/cluster_settings.hpp"

namespace etl {

struct SlurmJob {
  std::string id;
  std::string state;  // as squeue names it
  std::string node;
  std::string reason;

  bool is_pending() const { return state == "PENDING"; }
  bool is_over() const;
};

struct BatchJob {
  std::string name;
  std::string title;
  Placement placement;
  std::vector<std::string> command;
  fs::path output;
};

// Slurm's commands. Each may block for long, and throws what the command said if it fails. A job is known by its name
// alone, because a controller that crashes forgets jobs and gives out their numbers again.
class Slurm {
 public:
  explicit Slurm(fs::path commands) : commands_(std::move(commands)) {}

  struct Submission {
    enum class Outcome { Taken, Refused, Deferred, Unreachable };  // deferred: refused only for now
    Outcome outcome = Outcome::Unreachable;                        // and so unknown: the job may be there all the same
    std::string text;                                              // the job's number, or the problem
  };
  Submission submit(const BatchJob& job) const;
  // This user's jobs whose names begin with the prefix, by name. Of namesakes, the liveliest.
  std::map<std::string, SlurmJob> list(const std::string& prefix) const;
  void cancel(const std::string& name) const;

 private:
  std::string run(const std::string& command, const std::vector<std::string>& arguments,
                  const std::string& input = {}) const;

  fs::path commands_;
};

}  // namespace etl
