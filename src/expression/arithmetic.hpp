#pragma once

#include "expression/faults.hpp"

namespace etl::flow {

// The fewest places that a division of exact numbers gives.
inline constexpr int kQuotientScale = 6;

// Each throws a RowError if the type cannot hold the value.
Cell exact_result(__int128 value, const Type& type);
Cell real_result(double value);
Cell date_result(__int128 days);
Cell timestamp_result(__int128 micros);

}  // namespace etl::flow
