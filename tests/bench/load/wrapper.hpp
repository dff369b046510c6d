#pragma once

#include "site.hpp"

namespace etl::bench {

// A Perl wrapper's FastLoad and BTEQ against a load step and a sql step. docs/teradata.md has the figures.
void measure_wrapper(const Site& site, std::int64_t rows);

}  // namespace etl::bench
