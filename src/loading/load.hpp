#pragma once

#include "loading/load_plan.hpp"
#include "rows/values.hpp"
#include "warehouse/date_span.hpp"

namespace etl::data {

struct Mapping;

// A caller that follows a load more closely than by its counts and its rejects file.
class LoadObserver {
 public:
  virtual ~LoadObserver() = default;

  // Before the source is started.
  virtual void mapped(const Mapping& mapping) = 0;
  // Takes the place of the rejects file and its limit. It may throw to end the load.
  virtual void rejected(Reject reject) = 0;
  // The load starts over, and will find its rejects again.
  virtual void forget_rejects() = 0;
};

struct LoadInput {
  RowSource& source;
  Notation notation;
  std::string fingerprint;        // the same for the same rows; empty if that cannot be known
  std::optional<DateSpan> dates;  // that the rows belong to, if not just the business date
  bool only_new_rows = false;     // it never repeats a row that was loaded, as with a watermark
  std::function<std::string(const std::vector<std::string>& fields)> origin;  // names the source for lineage, if set
  LoadObserver* observer = nullptr;
  std::string place;  // goes before the table's name, if the ledger is in another database
};

// Before the transaction: creates the tables of our own that the plan needs.
void prepare_load(StepContext& context, const LoadPlan& plan);
// Inside the step's transaction. Sets the step's counts.
void run_load(StepContext& context, const LoadPlan& plan, const LoadInput& input);

}  // namespace etl::data
