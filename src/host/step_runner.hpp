#pragma once

#include "host/step_context.hpp"

namespace etl::data {

// Runs a step so that it takes effect exactly once, or says that it cannot tell. Never throws.
StepResult run_step(const StepRequest& request, const Settings& settings, const Reporter& reporter);

// The step's problem, or nothing. Touches no database.
std::string check_step(const StepCheck& step, const fs::path& home, const Settings& settings);

// "3 read, 2 inserted, 1 rejected".
std::string describe_counts(const Counts& counts);

// The main function of lib/etlauto/etlstep, which step/protocol.hpp describes.
int etlstep_main(int argc, char** argv);

}  // namespace etl::data
