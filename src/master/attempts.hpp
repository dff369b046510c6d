#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "master/lineage_inbox.hpp"
#include "master/local_executor.hpp"
#include "master/slurm_executor.hpp"
#include "master/spooler.hpp"

namespace etl {

// The life of attempts: recorded, then launched, then ended from what their journals say.
class Attempts {
 public:
  // Adopts those that the store has as running. `changed` asks for a turn.
  Attempts(Site& site, const Spooler& spooler, EventLoop& loop, std::function<void()> changed);

  // Before the commit.
  void record_starts(const std::vector<RunKey>& starts);
  // After the commit.
  void act();
  void kill(RunKey key, const std::string& reason);
  // Of a running run: {"steps_so_far", "step_now"}.
  Json progress(RunKey key) const;
  // What to say of a running run that is on the cluster; empty if it is not.
  std::string describe(RunKey key) const;

 private:
  struct Live {
    RunKey key;
    fs::path log;
    std::int64_t session = 0;
    Executor* executor = nullptr;
    std::string fence;
    bool launched = false;
    std::string kill_reason;
    bool kill_sent = false;
    std::optional<Instant> last_chance;  // when the slave is ended by force, should it be stopped or hung
    bool overran = false;
  };

  void adopt(RunKey key);
  void record_start(RunKey key);
  void note_trouble(const std::string& message);
  void arm_timeout(Live& attempt, Instant began);
  void launch(std::int64_t id, Live& attempt);
  void arm(Live& attempt, Instant last_chance);
  void enforce_limits();
  void end(std::int64_t id, const std::string& launch_problem = {});

  Site& site_;
  const Spooler& spooler_;
  std::function<void()> changed_;
  LineageInbox lineage_;
  LocalExecutor local_;
  SlurmExecutor cluster_;
  Timer limit_timer_;
  std::map<std::int64_t, Live> live_;
  std::map<RunKey, std::int64_t> ids_;
  std::set<std::int64_t> to_act_on_;  // so that a turn costs nothing for the thousands that may wait on a cluster
  std::vector<std::pair<std::int64_t, Executor*>> ended_;  // their journals go once the store has what they say
};

}  // namespace etl
