#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "base/time.hpp"
#include "command/spec.hpp"
#include "home/home.hpp"

namespace etl {

// Applies retention as of `now`. Returns {"folders": [{path, files, bytes, kept}], "runs", "deliveries", "events",
// "ledger_rows", "problems"}. It may be stopped at any point, and run again.
Json clean_home(const Home& home, Instant now, bool dry_run, const std::atomic<bool>& stopping);

std::vector<std::string> report_lines(const Json& report, bool dry_run);
// One pass from the command line, with its report printed.
int clean_once(const Invocation& invocation);
int run_cleaner(int argc, char** argv);

}  // namespace etl
