#pragma once

#include "warehouse/connection.hpp"

namespace etl::data {

// As JSON, as a table with a heading, or else with | between the fields.
void print_rows(Cursor& cursor, bool json, bool aligned);

}  // namespace etl::data
