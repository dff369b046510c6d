#pragma once

#include "kettle/plan.hpp"

namespace etl::kettle {

// Makes an operator for each copy of a step that can get rows, and joins them by Kettle's rules for hops. What the
// translators are given is kept in `steps`.
flow::Graph wire(const std::vector<Plan::Node>& nodes, const std::vector<Plan::Hop>& hops, std::deque<Step>& steps);

}  // namespace etl::kettle
