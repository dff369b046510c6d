#pragma once

// What the console's views share with those of etlctl.

#include <string>

#include "master/requests.hpp"

namespace etl {

// Empty for the usual link: the same date, on success.
std::string link_label(const Link& link);
// The answer of `why`.
Json explain_run(const Request& request, RunKey key);
void check_forecast_reach(const World& world, Date date);

}  // namespace etl
