#pragma once

#include "teradata/load_job.hpp"

namespace etl::data {

// Applies an import's statements as they are written, to one record after another.
void apply_by_record(Tool& tool, LoadJob& job, const Import& import);

}  // namespace etl::data
