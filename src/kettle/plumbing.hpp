#pragma once

// Operators that stand for Kettle's hops.

#include "kettle/step.hpp"

namespace etl::kettle {

flow::OperatorPtr make_pass();
// It has the fields of its input, if any.
flow::OperatorPtr make_no_rows();
// Deals the rows in turn to the outputs that `turns` names. These are called "1", "2" and so on.
flow::OperatorPtr make_dealer(std::vector<std::size_t> turns);
// Turns a step's rejected rows into the error rows that `handler` asks for.
flow::OperatorPtr make_error_rows(const Step& step, const Element& handler);
flow::ErrorLimit read_error_limit(const Step& step, const Element& handler);

}  // namespace etl::kettle
