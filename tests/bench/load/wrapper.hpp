#pragma once

#include "site.hpp"

namespace etl::bench {

// A Perl wrapper's FastLoad and BTEQ against a load step and a sql step.
void measure_wrapper(const Site& site, std::int64_t rows);

}  // namespace etl::bench
