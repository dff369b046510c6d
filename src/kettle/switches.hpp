#pragma once

#include <map>
#include <string>

#include "kettle/style.hpp"
#include "kettle_base/variables.hpp"

namespace etl::kettle {

// The variables by which Kettle changes its rules for all values. They are read as conversions are set up.
struct Switches {
  bool empty_differs = false;  // from NULL
  bool lenient_numbers = false;
  std::map<ValueType, std::string> masks;  // for fields that have none
};

// Those of the transformation that this thread runs.
const Switches& switches();
void set_switches(const Variables& variables);

}  // namespace etl::kettle
