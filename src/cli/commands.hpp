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
int put_script_file(const Invocation& invocation);
int print_sign_in_link(const Invocation& invocation);
// Takes the password from the terminal, or from standard input.
int call_with_password(const std::string& command, const Invocation& invocation);

// A link that signs its first visitor in to the console as the home's owner.
std::string sign_in_link(const Home& home);

// Calls an operator command and prints its result, as text or as JSON.
int call_and_print(const std::string& command, Json arguments, const Invocation& invocation);

}  // namespace etl
