#pragma once

#include "loading/load_plan.hpp"
#include "warehouse/date_span.hpp"
#include "warehouse/table.hpp"

namespace etl::data {

// What the ledger knows of this job's loads into one table for the run's date. Empty for a load by hand.
struct PastLoads {
  PastLoads(const StepContext& context, const Table& table);

  std::vector<LoadRecord> current;  // this generation's, by other deliveries or steps
  std::vector<LoadRecord> earlier;
  bool forgotten = false;  // the date ran before, but its ledger rows were cleaned away

  bool is_rerun() const { return !earlier.empty() || forgotten; }
};

// What an append must do so that no row is doubled.
struct AppendVerdict {
  bool remove_dates = false;
  std::optional<std::int64_t> already_loaded;  // rows; then nothing is to be done
};

// Throws, with the reason and the way out, if no safe course is known.
AppendVerdict judge_append(const StepContext& context, const Table& table, const PastLoads& past,
                           const std::string& date_condition, const std::string& fingerprint);

}  // namespace etl::data
