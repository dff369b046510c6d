#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "master/requests.hpp"
#include "schedule/forecast.hpp"

namespace etl {

// How the console shows a job on a date. Where one mark stands for many jobs, the last of these wins.
enum class Look { None, Skipped, Done, Stale, Expected, Waiting, Running, Held, Missing, Failed };
inline constexpr std::size_t kLooks = static_cast<std::size_t>(Look::Failed) + 1;

std::string_view look_name(Look look);
inline bool unfinished(Look look) { return look >= Look::Expected; }
// Nothing moves until someone acts.
inline bool stuck(Look look) { return look >= Look::Held; }

struct Span {
  Instant start = 0;
  Instant finish = 0;
};

// What the console's views have in common: the jobs that a request may see, its date, and how runs look.
class Board {
 public:
  explicit Board(const Request& request);

  // The one asked for, or else the newest up to today that has a run, unless the day before has more unfinished.
  Date date() const { return date_; }
  // By name.
  const std::vector<JobId>& jobs() const { return jobs_; }
  bool shows(JobId id) const { return shown_[id]; }
  // The jobs that fit the arguments "filter", a part of the name, and "state", a look on the date.
  std::vector<JobId> matching_jobs() const;
  // The rows that "offset" and "limit" ask for, as the first and the one after the last.
  std::pair<std::size_t, std::size_t> page(std::size_t rows) const;

  Look look(RunKey key) const;
  // {"job": "SYS.JOB", "date", "look"}
  Json describe(RunKey key) const;
  // The latest attempt's times, if it has ended.
  std::optional<Span> last_attempt(RunKey key) const;
  std::optional<Instant> deadline(RunKey key) const;
  std::vector<Prediction> predictions() const;

 private:
  const Request& request_;
  const World& world_;
  std::vector<JobId> jobs_;
  std::vector<bool> shown_;
  Date date_;
  Date oldest_in_hand_;  // a job that has never run is not expected for earlier dates
};

}  // namespace etl
