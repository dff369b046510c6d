#pragma once

#include "host/step_context.hpp"
#include "rows/origin.hpp"

namespace etl::flow {

// Tells the step's witness what its flows have touched.
void note_trail(const data::StepContext& context, const data::DataTrail& trail);

}  // namespace etl::flow
