#pragma once

// A small model of ETL Automation's receiver, master, slave and clock, which shares no code with the importer or the
// scheduler. It runs one job at a time, and every script succeeds.

#include <list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/date.hpp"

namespace etl::test {

using OldFiles = std::map<std::string, std::string>;  // content by name

struct OldRun {
  std::string job;
  Date date;
  OldFiles files;
  int session = 0;
  std::set<std::size_t> after;  // the runs that had to end first
};

struct OldJobRow {
  std::string system;
  std::string name;
  std::string source;
  std::string head;
  std::vector<std::string> scripts;
  std::vector<int> frequency{0};
  char type = 'D';
  int priority = 30;
  bool enabled = true;
  bool auto_off = false;
  std::vector<std::string> dependencies;
  std::vector<std::string> streams;
  std::vector<std::string> related;  // all of type D
  std::map<Date, bool> calendar;     // whether each date was accepted

  bool by_clock = false;  // at 00:00, for the day before
  std::string mask;
  bool end_of_month = false;
  std::set<Date> listed_days;
  std::optional<Date> last_fired;

  std::map<std::string, bool> children;  // of the group that it heads, with their flags; AutoOnChild is Y
  std::vector<std::string> heads;

  std::string status = "Ready";
  std::optional<Date> last_date;
  int session = 0;
  std::optional<std::size_t> last_run;
  std::set<std::string> received;

  std::string id() const { return system + "." + name; }
};

class OldSystem {
 public:
  std::map<std::string, OldJobRow> jobs;
  std::list<OldRun> receive;
  std::list<OldRun> job_queue;
  std::list<OldRun> queue;
  std::vector<OldRun> runs;

  void fire_time_triggers(Date day);
  // One pass each. They say whether anything happened.
  bool receiver_pass();
  bool master_pass(std::size_t most_runs = SIZE_MAX);
  void run_to_rest();

 private:
  enum class Check { Wait, SetAside, Accept };

  Check check(const OldRun& delivery) const;
  void make_pending(OldRun run);
  bool can_start(OldRun& run) const;
  void run(OldRun run);
  void trigger(const std::string& target, Date date, std::size_t cause);
};

}  // namespace etl::test
