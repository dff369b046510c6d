#pragma once

#include "kettle_steps/common.hpp"

namespace etl::kettle {

// Records what is unsupported in the element `condition`.
void check_condition(const Step& step, const Element& condition);
// As an expression that is never NULL.
std::string condition_expression(const Rows& rows, const Element& condition);

}  // namespace etl::kettle
