#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "attempt/shared_folder.hpp"
#include "master/executor.hpp"
#include "master/slurm.hpp"

namespace etl {

// All that the master knows of an attempt on the cluster.
struct RemoteAttempt {
  enum class Phase { Unsent, Sending, Sent, Ended };

  // What to do in its folder, off the loop.
  struct Visit {
    std::int64_t attempt = 0;
    SharedFolder folder;
    std::size_t first = 0;
    bool stop = false;
    bool seal = false;

    std::vector<std::string> records;
    std::string output;
    bool closed = false;  // no more records can come
    std::string problem;

    void make() noexcept;
  };

  std::string token;
  Placement placement;
  std::string title;
  std::shared_ptr<const WorkOrder> order;  // until it is sent
  Phase phase = Phase::Unsent;
  bool has_folder = false;
  std::int64_t first_poll = 0;  // the first that began after it was sent; only from then on does absence mean anything

  std::optional<SlurmJob> job;
  bool vanished = false;
  std::string refusal;
  bool stopping = false;
  bool stop_written = false;
  bool abandoned = false;

  Journal journal;
  std::size_t records = 0;
  std::string output;  // what etlslave printed, which is only why it could not start

  // Nobody will add to its journal, or nobody is waited for any more.
  bool should_seal() const { return abandoned || vanished || !refusal.empty() || (job && job->is_over()); }
  // An interruption is not among these, for only Slurm can say what it was.
  bool has_own_verdict() const;
  AttemptEnd conclude() const;
  // Goes after the run's name. `outage` is empty while the controller answers.
  std::string describe(const std::string& outage) const;
};

}  // namespace etl
