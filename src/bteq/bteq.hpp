#pragma once

#include "bteq/transcript.hpp"
#include "host/step_context.hpp"
#include "teradata_script/script_reader.hpp"

namespace etl::data {

using LogonFunction = std::function<std::unique_ptr<Connection>(const Logon&)>;

// Runs a BTEQ script as the command does, and returns its code. Throws for what the script cannot go on from.
int run_bteq(std::string_view text, Transcript& transcript, const LogonFunction& log_on);
// Runs it as a step: on the step's connection and with its parameters. Sets its counts; throws unless the code is 0.
void run_bteq_step(std::string_view text, StepContext& context);

}  // namespace etl::data
