#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "master/local_executor.hpp"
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

 private:
  struct Live {
    RunKey key;
    fs::path log;
    std::int64_t session = 0;
    bool launched = false;
    std::string kill_reason;
    bool kill_sent = false;
    std::optional<Instant> last_chance;  // when the slave is ended by force, should it be stopped or hung
    bool overran = false;
  };

  void launch(std::int64_t id, Live& attempt);
  void arm(Live& attempt, Instant last_chance);
  void enforce_limits();
  void end(std::int64_t id, const std::string& launch_problem = {});

  Site& site_;
  const Spooler& spooler_;
  std::function<void()> changed_;
  LocalExecutor executor_;
  Timer limit_timer_;
  std::map<std::int64_t, Live> live_;
  std::vector<std::int64_t> ended_;  // their journals go once the store has what they say
};

}  // namespace etl
