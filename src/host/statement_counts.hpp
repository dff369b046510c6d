#pragma once

#include "warehouse/sql_text.hpp"

namespace etl::data {

// Which of a step's counts the statement's rows go to; null if none.
const char* count_name(const Statement& statement);

}  // namespace etl::data
