#pragma once

#include "kettle_jobs/entry.hpp"

namespace etl::kettle {

double read_number(std::string_view text);
// By the options successnumbercondition, comparevalue, minvalue and maxvalue, each of which `read` makes a number of.
bool number_passes(const Entry& entry, double value, const std::function<double(std::string_view)>& read);
Limit number_condition_limit();

}  // namespace etl::kettle
