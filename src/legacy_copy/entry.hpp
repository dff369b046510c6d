#pragma once

#include "command/spec.hpp"

// Copies what an import reads of ETL Automation's repository into a new SQLite file, under the same table and column
// names. Names are in upper case, text is trimmed UTF-8, and dates are YYYY-MM-DD. The table `remarks` (topic, subject,
// detail) says what was not as expected.
extern "C" void etl_copy_repository(const etl::Invocation& invocation, const etl::fs::path& copy);
