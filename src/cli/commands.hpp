#pragma once

#include <vector>

#include "command/spec.hpp"

namespace etl {

// The commands of etlctl, less those of the data plane.
std::vector<CliCommand> control_commands();

int init_home(const Invocation& invocation);
int run_daemons(const Invocation& invocation);
int ping_daemons(const Invocation& invocation);
int apply_job_files(const Invocation& invocation);
int export_job_files(const Invocation& invocation);
int send_files(const Invocation& invocation);
int wait_for_run(const Invocation& invocation);
int print_logs(const Invocation& invocation);

// Calls an operator command and prints its result, as text or as JSON.
int call_and_print(const std::string& command, const Json& arguments, const Invocation& invocation);

}  // namespace etl
