#pragma once

#include <functional>

#include "base/object_reader.hpp"
#include "host/step_context.hpp"

namespace etl::data {

struct Finding {
  bool passed = false;
  std::string text;  // what was found, either way
};

using Test = std::function<Finding(const StepContext&)>;

inline const std::vector<std::string_view> kTestKinds{"rows", "unique", "not_null", "references", "equal", "deviation"};

// Reads one entry of "checks", which has exactly one of those keys.
Test read_test(const ObjectReader& entry, const std::string& default_table);

}  // namespace etl::data
