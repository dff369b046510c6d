#pragma once

// What the entries that run a transformation, a job or a program share.

#include "kettle_jobs/entry.hpp"

namespace etl::kettle {

// Calls `work` once with no row or, if the entry says so, for each result row until there is an error. The entry's log
// file is open meanwhile.
void for_each_run(Entry& entry, const std::function<void(const ResultRow* row)>& work);
// The row's values, if the entry takes its arguments from there; else those that it lists.
std::vector<std::string> arguments_of(const Entry& entry, const ResultRow* row);

}  // namespace etl::kettle
