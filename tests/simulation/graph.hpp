#pragma once

// Random job graphs, held as plain data so that the model need not read job files as the product does.

#include <cstdint>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "base/date.hpp"

namespace etl::simulation {

// The standard fixes the engine's output but not the distributions', so a seed means the same everywhere.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  int below(std::size_t count) { return static_cast<int>(engine_() % count); }
  int between(int least, int most) { return least + below(most - least + 1); }
  bool percent(int chance) { return below(100) < chance; }
  template <typename T>
  T pick(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }

 private:
  std::mt19937_64 engine_;
};

struct LinkSpec {
  int upstream = 0;
  std::string dates = "same";
  int days_back = 0;
  std::string on = "success";
  std::string only;
  bool any = false;
  bool keeps_dates = false;

  bool same_date() const { return dates == "same" && days_back == 0; }
  bool looks_back() const { return days_back > 0 || dates.starts_with("previous"); }
  bool holds() const { return only != "trigger"; }
};

struct ClockSpec {
  int hour = 0;
  int offset = 0;
  int catch_up = 7;
};

struct JobSpec {
  bool is_virtual = false;
  std::vector<int> parts;  // for each source
  std::optional<ClockSpec> clock;
  std::vector<LinkSpec> links;
  std::string frequency;
  bool has_calendar = false;
  std::string order;
  bool keeps_dates = false;
  std::optional<std::pair<int, int>> window;  // hours
  int priority = 30;
  bool pooled = false;
  std::set<char> groups;
  int retries = 0;
  bool optional_source = false;  // it is numbered after those of `parts`
  bool allow_gaps = false;
  bool failure_holds = true;
  bool auto_hold = false;
  bool upserts = false;

  bool is_optional(int source) const { return source == std::ssize(parts); }
  bool takes_files() const { return !parts.empty() || optional_source; }
};

// Only a link that looks back may name a job that comes later in the list.
struct Graph {
  std::vector<JobSpec> jobs;
  int slots = 1;
  int pool_size = 1;
  std::set<Date> holidays;
  std::set<Date> extra_working_days;

  // One job a line.
  std::string jobs_json() const;
  std::string calendars_json() const;
};

inline constexpr int kRetryDelayMinutes = 10;

std::string job_name(int job);
std::string source_name(int job, int source);

// In a `self_running` graph every job has a trigger, and every clock gives its first run for `start`.
Graph random_graph(Dice& dice, Date start, bool self_running);
// Gives some jobs an optional source, "allow_gaps", "failure_holds": false or "auto_hold".
void loosen_graph(Dice& dice, Graph& graph);
// One edit, as between two versions of the job files.
void change_graph(Dice& dice, Graph& graph);

}  // namespace etl::simulation
