#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "schedule/state.hpp"

namespace etl {

// Finished runs, which the scheduler does not keep.
class Archive {
 public:
  virtual ~Archive() = default;
  // Nothing once its history has been cleaned.
  virtual std::optional<Run> find(RunKey key) const = 0;
  // Whether a delivery's files still exist.
  virtual bool has_files(const Part& part) const = 0;
};

// A run whose history was cleaned restarts its generations above this, to meet no ledger row of the old ones.
inline constexpr std::int64_t kFirstGenerationAfterCleaning = 1'000'000'000;

struct Notice {
  std::string kind;
  RunKey run;
  std::string message;
};

// What the scheduler has decided. It is stored in one transaction before any of it is acted on.
struct Decisions {
  std::map<RunKey, Run> runs;  // as they now are
  std::set<JobId> jobs;        // whose JobState changed
  std::vector<RunKey> starts;
  std::vector<Notice> notices;
  std::vector<std::pair<RunKey, Part>> dropped_parts;  // deliveries of skipped runs
};

// Makes every change to the state of runs, notes it as a decision, and notes which jobs must be looked at again.
class RunBook {
 public:
  RunBook(World world, const Archive& archive) : world_(std::move(world)), archive_(archive) {}

  const World& world() const { return world_; }
  const Archive& archive() const { return archive_; }
  void set_time(Instant now) { world_.now = now; }
  void set_catalog(std::shared_ptr<const Catalog> catalog);

  // For changing; the caller then calls `save`.
  Run& run(RunKey key) { return world_.states[key.job].open.at(key.date); }
  void save(RunKey key);
  JobState& change(JobId id);
  // The run whether finished or not.
  std::optional<Run> find(RunKey key) const;

  // Makes the run a waiting one, in a new generation if it has run before.
  Run& open(RunKey key, std::string origin, RunOptions options = {});
  static void start_over(Run& run);
  // The job's output is about to become this date's.
  void take_over_output(RunKey key);
  void close(RunKey key, Status status, std::string message);
  void skip(RunKey key, std::string reason, bool revivable);

  void notice(std::string kind, RunKey key, std::string message);
  void start(RunKey key) { decisions_.starts.push_back(key); }
  Decisions take_decisions() { return std::exchange(decisions_, {}); }

  void wake(JobId id);
  void wake_around(JobId id);
  std::optional<JobId> next_woken();

 private:
  void mark_readers_stale(RunKey key);
  void advance_completeness(JobId id);

  World world_;
  const Archive& archive_;
  Decisions decisions_;
  std::deque<JobId> woken_;
  std::vector<bool> is_woken_;
};

}  // namespace etl
