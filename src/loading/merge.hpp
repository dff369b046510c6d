#pragma once

#include "loading/reruns.hpp"
#include "loading/work_table.hpp"

namespace etl::data {

struct Changes {
  std::int64_t inserted = 0;
  std::int64_t updated = 0;
  std::int64_t deleted = 0;  // by a row of the input
};

// Brings the rows of the work table into the target, as the mode demands.
class Merge {
 public:
  virtual ~Merge() = default;

  // What does not hang on any one row of the input. Returns how many rows that deleted.
  virtual std::int64_t start() { return 0; }
  // The keys are distinct, so ranges can be applied in any order, or left out.
  virtual Changes apply(const RowRange& range) = 0;
};

struct MergeSetting {
  StepContext& context;
  const LoadPlan& plan;
  const Table& target;
  const Mapping& mapping;
  const PastLoads& past;
  WorkTable& work;

  // Conditions on a row of the work table.
  std::string kept(const RowRange& range) const;
  static std::string deleting(const RowRange& range) {
    return range.condition() + " AND etl_s.etl_action IN ('D', 'd')";
  }
  // The loaded columns that are not part of the key.
  Schema other_columns() const { return without_fields(mapping.columns, mapping.keys); }
};

std::unique_ptr<Merge> make_merge(const MergeSetting& setting);
std::unique_ptr<Merge> make_history_merge(const MergeSetting& setting);

}  // namespace etl::data
