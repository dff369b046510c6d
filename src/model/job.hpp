#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/parameters.hpp"
#include "home/cluster_settings.hpp"
#include "home/retention.hpp"
#include "model/clock_trigger.hpp"

namespace etl {

struct Source {
  std::string name;
  std::string head;  // names the .dir file: <SYS>_<HEAD>_<YYYYMMDD>.dir
  int parts = 1;
  bool repeats = false;
  bool optional = false;  // the job does not wait for it
};

struct Link {
  enum class Dates { Same, Week, Month, PreviousWeek, PreviousMonth, Earlier };
  enum class Outcome { Success, Failure, Either };

  std::string job;
  Dates dates = Dates::Same;
  int days_back = 0;  // for Earlier
  Outcome on = Outcome::Success;
  bool triggers = true;
  bool holds = true;
  bool one_of_several = false;  // from "after_any"
  bool keeps_dates = false;

  bool same_date() const { return dates == Dates::Same; }
  // It reads the run's own date, alone or as the last of a period.
  bool includes_own_date() const { return same_date() || dates == Dates::Week || dates == Dates::Month; }
};

// What follows from running a step for a date older than its job's newest.
struct GoingBack {
  bool undoes_later_dates = false;  // it overwrites rows by a key that dates share
  bool repeatable = false;          // the later dates can run again without doubling rows
};

struct Step {
  std::string name;
  std::vector<std::string> command;  // or else a plugin
  std::string plugin;
  std::string options;  // the plugin's own keys, as JSON
  std::string connection;
  std::string source;  // it runs only for this source's deliveries
  bool idempotent = false;

  // What scheduling and intake need to know of the options.
  std::string mode;
  std::string from_connection;
  bool counts_records = false;
  GoingBack going_back;
};

struct Window {
  int from = 0;  // minutes; `to` is excluded, and before `from` if the window spans midnight
  int to = 0;

  bool contains(int minute) const { return from < to ? minute >= from && minute < to : minute >= from || minute < to; }
};

enum class Order { Strict, Ascending, Any };

struct Job {
  std::string system;
  std::string name;  // SYS.JOB
  std::int64_t version = 0;
  bool is_virtual = false;
  std::vector<Step> steps;  // none: the scripts in APP/<SYS>/<JOB>/bin
  std::map<std::string, std::string> attachments;
  ParameterMap params;
  bool idempotent = false;

  std::vector<Source> sources;
  std::optional<ClockTrigger> schedule;
  std::vector<Link> links;
  Frequency frequency;
  std::string calendar;
  Order order = Order::Ascending;
  bool keeps_dates = false;
  bool upserts = false;
  std::vector<Window> windows;

  int priority = 30;
  std::vector<std::string> pools;
  std::vector<std::string> exclusive;
  int retries = 0;
  Millis retry_delay = 2 * kSecond;
  Millis timeout = 0;
  std::optional<DayTime> expected_by;
  std::optional<DayTime> deadline;
  bool allow_gaps = false;
  bool failure_holds = true;
  bool auto_hold = false;

  std::string head;    // in place of a source's, for a run without a delivery
  std::string server;  // the settings may place it on the cluster
  std::optional<Placement> placement;

  std::string short_name() const { return name.substr(system.size() + 1); }
  int expected_deliveries() const;
  bool needs_delivery() const { return expected_deliveries() > 0; }
  // It also runs at a period's end on which no upstream is due.
  bool closes_periods() const { return frequency.periodic() && !allow_gaps; }
  const Source* source(std::string_view source_name) const;
  // Whether running the same files under another date is harmless.
  bool loads_overwrite() const;
  bool steps_count_records() const;
  // Each date updates what earlier ones wrote, so running an older one undoes the later ones.
  bool accumulates() const { return upserts && order != Order::Any; }
  bool only_accumulates() const;
};

struct System {
  std::string name;
  std::int64_t version = 0;
  ParameterMap params;
  Retention keep;
  std::optional<Placement> placement;
};

}  // namespace etl
