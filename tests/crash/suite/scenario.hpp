#pragma once

#include <string>
#include <vector>

#include "crash/suite/audit.hpp"
#include "rig/live_site.hpp"

namespace etl::test {

// One small night with each kind of durable step in it. A delivery fails to load. Its correction is loaded, booked by
// a sql step and reported by a command. A delivery of an unknown source is set aside. The load is run again.
// The sender does not sync its files, and neither the sql step nor the command may be repeated.
class Scenario {
 public:
  // Makes the tables and applies the jobs. The site needs only one slot, so that a leaked one stops the night.
  static void prepare(const LiveSite& site);

  explicit Scenario(const LiveSite& site);
  Scenario(const Scenario&) = delete;
  Scenario& operator=(const Scenario&) = delete;
  ~Scenario();

  // Plays the sender's and the operator's next move if its time has come, and says whether the night is over.
  bool advance();
  bool sender_is_stuck() const { return sender_is_stuck_; }
  // While no program runs: what the product had taken in is still there.
  void check_after_crash() const;
  // What the product had not taken in when the power went may be torn or gone, so the sender sends it again.
  void resend_unrecorded();
  void check_at_end() const;

 private:
  bool act();
  void ask(std::vector<std::string> arguments);
  bool send(std::size_t delivery);
  void settle_interrupted_command();
  bool load_is(const std::string& condition) const;
  std::vector<SentFile> files(std::size_t deliveries) const;

  const LiveSite& site_;
  std::vector<std::vector<SentFile>> deliveries_;
  int act_ = 0;
  pid_t etlctl_ = 0;
  bool rerun_granted_ = false;
  bool sender_is_stuck_ = false;  // for want of space
  std::size_t sent_ = 0;
  std::size_t taken_ = 0;
};

}  // namespace etl::test
