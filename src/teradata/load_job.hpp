#pragma once

#include "host/step_context.hpp"
#include "teradata/insert_source.hpp"
#include "teradata/tool.hpp"

namespace etl::data {

// What became of a task's records, for one table.
struct Tally {
  std::int64_t read = 0;
  std::int64_t inserted = 0;
  std::int64_t updated = 0;
  std::int64_t deleted = 0;
  std::int64_t duplicates = 0;
  std::int64_t bad_rows = 0;
  std::int64_t key_violations = 0;
};

// The code of a reject for which MultiLoad found no row to update or delete.
inline constexpr const char* kMissingRow = "missing";

// The names that a loader gives the columns of its error tables, where they differ.
struct ErrorColumns {
  const char* field;
  const char* record;
};

// The one transaction of a FastLoad or MultiLoad task, with its error tables. They keep what was rejected whether it
// commits or not, and go if they are empty.
class LoadJob {
 public:
  LoadJob(Tool& tool, const LoadTask& task, ErrorColumns columns);
  LoadJob(const LoadJob&) = delete;
  LoadJob& operator=(const LoadJob&) = delete;
  ~LoadJob();

  // Throws if one holds the rows of an earlier load.
  void create_error_tables();
  // Does `work` and commits. It may be started over. A job that `stays_paused` keeps its error tables if it fails.
  void run(const std::function<void()>& work, bool stays_paused = false);

  // For `work`. Targets are counted as in the task. With a key, a row whose key exists updates it.
  void load(std::size_t target, const std::vector<InsertSource::Part>& parts, bool drops_duplicates,
            const std::vector<std::string>& key = {});
  void reject(std::size_t target, const Reject& reject);
  Tally& tally(std::size_t target) { return tallies_[target]; }

 private:
  bool attempt_all(const std::function<void()>& work);
  void take_rejects(std::size_t target);
  std::int64_t bad_rows() const;
  void check_limit(bool finished) const;
  void fill_error_tables();
  void drop_empty_error_tables();
  fs::path rejects_file(std::size_t target, bool key_violations) const;

  Tool& tool_;
  Connection& connection_;
  const LoadTask& task_;
  ErrorColumns columns_;
  fs::path folder_;
  std::vector<Tally> tallies_;
  std::map<fs::path, Fd> files_;
  std::int64_t shown_ = 0;
  // What a first try may find that it cannot assume.
  bool all_rejects_count_ = true;
  bool rows_fit_in_memory_ = true;
};

}  // namespace etl::data
