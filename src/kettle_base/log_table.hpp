#pragma once

#include <memory>

#include "base/time.hpp"
#include "kettle_base/result.hpp"
#include "kettle_base/site.hpp"

namespace etl::kettle {

// One run's rows in the log tables that a job or a transformation asks for, if any. They are written on a connection of
// their own, so they outlast a rollback.
class LogTables {
 public:
  // Records the log tables that are not supported as obstacles.
  static void check(const Element& root);

  // Whether the file, or a variable such as KETTLE_TRANS_LOG_TABLE, asks for any.
  static bool are_wanted(const Element& root, const Variables& variables);

  // Writes the row that says the run has started.
  LogTables(const Site& site, const Element& root, std::shared_ptr<Variables> variables);
  ~LogTables();

  // For the step "Get system info". The range runs from the end of that of the last run without errors, until the
  // start.
  std::int64_t batch_id() const;
  Instant range_start() const;
  Instant range_end() const;

  // For a job, after each entry.
  void add_entry(const std::string& name, int copy, const Result& result);
  // To be called after the commit or the rollback. Fills `result.lines` from the steps that the log table names.
  void finish(Result& result);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace etl::kettle
