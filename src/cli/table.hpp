#pragma once

#include <string>
#include <vector>

namespace etl {

// Aligned columns for a terminal. A column with nothing in it is left out.
void print_table(const std::vector<std::string>& headings, const std::vector<std::vector<std::string>>& rows);
// Text from senders and databases must not drive the terminal.
std::string printable(std::string text);

}  // namespace etl
