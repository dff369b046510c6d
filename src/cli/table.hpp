#pragma once

#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "base/utf8.hpp"

namespace etl {

// Aligned columns for a terminal. A column with nothing in it is left out.
void print_table(const std::vector<std::string>& headings, const std::vector<std::vector<std::string>>& rows);
// "3 read, 2 inserted": the rows of all the steps of an attempt.
std::string row_counts(const Json& steps);

}  // namespace etl
