#pragma once

// The scheduler's state in the store.

#include <string>
#include <unordered_map>
#include <vector>

#include "schedule/run_book.hpp"
#include "store/database.hpp"

namespace etl {

using JobIds = std::unordered_map<std::string, JobId>;

// Reads every job's state with its unfinished runs. The time does not grow with the number of finished ones.
std::vector<JobState> read_job_states(const Database& store, JobIds& ids);
void add_job(Database& store, JobId id, const Job& job);
void write_job_state(Database& store, JobId id, const JobState& state);
void write_run(Database& store, JobId id, const Run& run, Instant now);

class StoreArchive : public Archive {
 public:
  explicit StoreArchive(const Database& store) : store_(store) {}

  std::optional<Run> find(RunKey key) const override;
  bool has_files(const Part& part) const override;

 private:
  const Database& store_;
};

}  // namespace etl
