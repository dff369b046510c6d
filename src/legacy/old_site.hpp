#pragma once

// ETL Automation's definitions, read from the copy of its repository, and what they become.

#include <bitset>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/date.hpp"
#include "home/retention.hpp"
#include "legacy/report.hpp"
#include "store/database.hpp"

namespace etl::legacy {

// The days around the repository's newest date, for telling which of two jobs is due more often.
using Days = std::bitset<400>;

struct OldSource {
  std::string name;
  std::string head;
  std::string expected_by;  // from its late-file alert
};

struct OldSchedule {
  std::string at;
  std::vector<std::string> days;  // as a frequency; empty is daily
  int offset = 0;
  std::optional<Date> last_fired;
};

struct NewLink {
  std::size_t job = 0;
  int offset = 0;
  bool triggers = false;
  bool holds = false;
  bool keeps_dates = false;
  bool from_group = false;
};

struct OldJob {
  std::string system;
  std::string short_name;
  std::string name;  // SYS.JOB
  std::string description;
  std::string server;
  std::string type;
  int priority = 30;
  bool enabled = true;
  bool auto_off = false;
  bool failure_holds = true;
  bool by_calendar = false;
  bool by_clock = false;
  std::string frequency_codes;

  std::string status;  // in upper case
  std::optional<Date> last_date;
  std::string last_start;
  std::string last_end;
  std::int64_t session = 0;

  std::vector<OldSource> sources;
  // The repository does not say which sources have senders. What they have brought does.
  bool has_had_files = false;
  int fewest_deliveries = 0;  // for one date
  int most_deliveries = 0;

  // Set by read_timing.
  std::vector<std::string> frequency;  // empty is daily
  std::set<Date> calendar;
  std::optional<OldSchedule> schedule;
  std::string window;
  std::string never_runs;  // why its frequency, calendar or window lets nothing through
  Days due;

  // Set by read_links.
  std::vector<NewLink> links;
  std::set<std::string> exclusive;
  bool triggered = false;
  bool optional_sources = false;
  bool staging = false;
  bool auto_hold = false;
  std::string hold_reason;

  bool is_virtual() const { return type == "V"; }
  // A virtual job that others trigger skips every check.
  bool unchecked() const { return is_virtual() && triggered; }
  // One that was left running has failed too.
  bool has_failed() const { return last_date && (status.ends_with("FAILED") || status == "RUNNING"); }
  // The newest date that the job is through with. A reset may have put it before the newest in its history.
  std::optional<Date> done_through() const;
};

struct OldSystem {
  std::string description;
  Retention keep;
};

struct OldSite {
  // Reads the systems, jobs and sources.
  OldSite(const Database& repository, Report& findings);

  // The job that two columns name, from `column` on. Reports a row whose job is unknown.
  OldJob* job_in(const Query& row, int column, std::string_view table);
  std::size_t place_of(const OldJob& job) const { return static_cast<std::size_t>(&job - jobs.data()); }
  bool is_due(const OldJob& job, Date date) const;

  const Database& copy;
  Report& report;
  std::map<std::string, OldSystem> systems;
  std::vector<OldJob> jobs;  // by name
  std::unordered_map<std::string, std::size_t> places;
  std::set<std::string> left_out;
  Date first_day;  // of Days
};

void read_timing(OldSite& site);
void read_links(OldSite& site);

}  // namespace etl::legacy
