#pragma once

// What is done to job files before the master sees them. What is malformed in other ways is passed over here, and
// reported by the master. `files` is a list of {path, document}.

#include "api/gateway.hpp"

namespace etl {

// Puts the files that steps name, and that lie beside the job file on this machine, into the jobs' "attachments".
void attach_neighbouring_files(Json& files);
// Attaches the remaining ones from the jobs' folders under APP, and lets the plugins check their steps.
void check_job_steps(const Home& home, Json& files);

// Throws Forbidden if the files define another's system, or calendars, which all systems share.
void check_job_file_scope(const Caller& caller, const Json& files);

Json check_and_apply(Gateway& gateway, Json& arguments);

}  // namespace etl
