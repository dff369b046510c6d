#pragma once

#include <vector>

#include "attempt/work_order.hpp"

namespace etl {

// The steps of a job that has none of its own: its scripts in APP/<SYS>/<JOB>/bin, called as ETL Automation calls them.
std::vector<OrderedStep> script_steps(const WorkOrder& order);

}  // namespace etl
