#pragma once

#include "intake/handover.hpp"
#include "intake/inbox.hpp"
#include "intake/trial.hpp"

namespace etl {

// Judges the deliveries that land in AUTO_DATA_PRD, and moves each on to `receive` or to AUTO_DATA_ERR.
class Precheck {
 public:
  // Null unless AUTO_DATA_PRD is set.
  static std::unique_ptr<Precheck> if_wanted(Daemon& daemon, MasterClient& master, Timer& timer);
  Precheck(Daemon& daemon, const fs::path& landing, fs::path errors, MasterClient& master, Timer& timer);

  void pass(bool rescan);
  void add_waiting(Json& waiting) const;

 private:
  struct Case {
    std::string identity;
    std::unique_ptr<Trial> trial;
    std::optional<Millis> retry_at;
    bool seen = true;
  };
  struct Unfinished {
    Handover handover;
    std::string problem;
  };

  void judge(const Inbox::Whole& whole);
  std::size_t trials_running();
  void hand_over(const Inbox::Whole& whole, const Finding& finding);
  // Returns whether it is done, and its record gone.
  bool finish(const fs::path& record, Unfinished& move);
  void report_strays();

  Home home_;
  fs::path errors_;
  fs::path records_;
  MasterClient& master_;
  Timer& timer_;
  Inbox inbox_;
  std::map<std::string, Case> cases_;          // by control file
  std::map<fs::path, Unfinished> unfinished_;  // by record
  std::set<std::string> strays_;
};

}  // namespace etl
