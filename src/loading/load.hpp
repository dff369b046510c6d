#pragma once

#include "loading/load_plan.hpp"
#include "rows/values.hpp"
#include "warehouse/date_span.hpp"

namespace etl::data {

struct LoadInput {
  RowSource& source;
  Notation notation;
  std::string fingerprint;        // the same for the same rows; empty if that cannot be known
  std::optional<DateSpan> dates;  // that the rows belong to, if not just the business date
  bool only_new_rows = false;     // it never repeats a row that was loaded, as with a watermark
};

// Before the transaction: creates the tables of our own that the plan needs.
void prepare_load(StepContext& context, const LoadPlan& plan);
// Inside the step's transaction. Sets the step's counts.
void run_load(StepContext& context, const LoadPlan& plan, const LoadInput& input);

}  // namespace etl::data
