#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "daemon/event_loop.hpp"
#include "home/settings.hpp"
#include "master/remote_attempt.hpp"

namespace etl {

// Starts, finds and stops etlslave on a Slurm cluster. Three chores run off the loop, each one at a time and none
// waiting for another: submitting, polling the queue, and visiting the attempts' folders.
class SlurmExecutor : public Executor {
 public:
  struct Listener {
    std::function<void(std::int64_t attempt)> began;
    // Called once for each attempt, when it can start no further step and commit none.
    std::function<void(std::int64_t attempt)> ended;
    std::function<void(const std::string& message)> trouble;
  };

  SlurmExecutor(EventLoop& loop, const Home& home, const std::string& home_id, const Settings& settings,
                Listener listener);

  // Unique for good. It names the attempt's job and folder, and must be stored before `start`.
  std::string new_token() const;
  void expect(std::int64_t attempt, const std::string& token, const Placement& placement);
  // Watches an attempt that an earlier master started, or meant to.
  void adopt(std::int64_t attempt, const std::string& token);
  // After adopting: gives up whatever else of this home is on the cluster.
  void clear_away_others();
  std::string describe(std::int64_t attempt) const;

  void start(std::int64_t attempt, const std::string& title, WorkOrder order) override;
  void signal(std::int64_t attempt, int signal) override;
  Journal read(std::int64_t attempt) const override;
  AttemptEnd conclude(std::int64_t attempt, const Journal& /*journal*/) const override {
    return attempts_.at(attempt).conclude();
  }
  void forget(std::int64_t attempt) override;

 private:
  using Phase = RemoteAttempt::Phase;
  using Queue = std::map<std::string, SlurmJob>;

  SharedFolder folder_of(const std::string& token) const { return SharedFolder(folder_ / token); }
  void submit_next();
  void note_submission(std::int64_t attempt, const Slurm::Submission& submission);
  void poll();
  void note_queue(Queue queue);
  void note_outage(const std::string& problem);
  void visit();
  void note_visit(const RemoteAttempt::Visit& visit);

  EventLoop& loop_;
  const Settings& settings_;
  const fs::path folder_;
  const std::string prefix_;
  const Slurm slurm_;
  const Listener listener_;

  std::map<std::int64_t, RemoteAttempt> attempts_;
  std::set<std::int64_t> unsent_;
  std::set<std::string> to_cancel_;
  std::vector<std::string> to_remove_;
  std::map<std::string, Millis> strays_;  // our jobs that belong to no attempt, and since when
  std::int64_t polls_ = 0;
  std::int64_t last_poll_needed_ = 0;  // to see whether an attempt that ended has left a stray
  std::string outage_;
  // By partition, since each may have a limit of its own.
  std::map<std::string, std::string> deferrals_;  // why its latest submission was put off
  std::set<std::string> resting_;                 // until the next poll
  std::string folder_problem_;
  bool submitting_ = false;
  bool polling_ = false;
  bool visiting_ = false;
  Timer poll_timer_;
  Timer visit_timer_;
};

}  // namespace etl
