#pragma once

#include "loading/load.hpp"
#include "loading/mapping.hpp"

namespace etl::data {

// Tells the step's witness which field went to which column.
void note_load(StepContext& context, const LoadPlan& plan, const LoadInput& input, const Mapping& mapping);

}  // namespace etl::data
