#pragma once

#include <string>
#include <vector>

#include "attempt/work_order.hpp"

namespace etl {

// Runs before the others, and its result is ignored.
inline constexpr std::string_view kMergeScript = "merge_file.sh";

bool is_load_script(std::string_view name);

// The steps of a job that has none of its own: its scripts in APP/<SYS>/<JOB>/bin, called as ETL Automation calls them.
class Scripts {
 public:
  // Throws if there are none, or if they would not find their files in DATA/process.
  explicit Scripts(const WorkOrder& order);

  const std::vector<OrderedStep>& steps() const { return steps_; }
  std::vector<std::string> command(const OrderedStep& step) const;
  fs::path log_of(const OrderedStep& step) const;

 private:
  void provide_listing() const;
  std::vector<std::string> data_files() const;

  const WorkOrder& order_;
  fs::path listing_;
  std::vector<OrderedStep> steps_;
};

}  // namespace etl
