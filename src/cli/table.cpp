#include "cli/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/json.hpp"
#include "base/text.hpp"

namespace etl {

void print_table(const std::vector<std::string>& headings, const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths(headings.size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (!row[i].empty()) widths[i] = std::max({widths[i], row[i].size(), headings[i].size()});
    }
  }
  const auto print = [&](const std::vector<std::string>& row) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (widths[i] > 0) line += fmt::format("{:{}}  ", printable(row[i]), i + 1 < row.size() ? widths[i] : 1);
    }
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  };
  print(headings);
  std::ranges::for_each(rows, print);
}

std::string row_counts(const Json& steps) {
  std::map<std::string, std::int64_t> totals;
  for (const Json& step : steps) {
    for (const auto& [name, count] : step.value("counts", std::map<std::string, std::int64_t>{})) totals[name] += count;
  }
  std::vector<std::string> parts;
  for (const char* name : {"read", "inserted", "updated", "deleted", "duplicate", "rejected"}) {
    if (totals[name] > 0) parts.push_back(fmt::format("{} {}", totals[name], name));
  }
  return join(parts, ", ");
}

}  // namespace etl
