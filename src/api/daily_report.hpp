#pragma once

#include <string>

#include "api/reports.hpp"

namespace etl {

// The deliveries and attempts between two times, and what is still failed or waiting, as plain text.
std::string daily_report(const Reports& reports, Instant since, Instant until);

}  // namespace etl
