#pragma once

#include "kettle_steps/common.hpp"

namespace etl::kettle {

// Appends the sum of a number so far, in the type of `field`. It starts again whenever one of the keys changes.
void add_running_total(const Rows& rows, const Texts& keys, const Field& field, const std::string& subject);

}  // namespace etl::kettle
