#include "runner/loader_totals.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "base/text.hpp"

namespace etl {
namespace {

// No load is so large, and sums of less cannot overflow.
constexpr std::int64_t kMostRecords = std::int64_t{1} << 52;

std::optional<std::int64_t> leading_count(std::string_view text) {
  const auto count = parse_integer(text.substr(0, text.find_first_not_of("0123456789")));
  return count && *count <= kMostRecords ? count : std::nullopt;
}

}  // namespace

void LoaderTotals::read_line(std::string_view line) {
  const std::string upper = to_upper(trim(line));
  if (upper.find("UTILITY") != std::string::npos) {
    const auto words = split_words(upper);
    if (words.size() > 1 && words[1] == "FASTLOAD") loader_ = Loader::FastLoad;
    if (words.size() > 1 && words[1] == "MULTILOAD") loader_ = Loader::MultiLoad;
  } else if (loader_ == Loader::FastLoad) {
    add(upper, "TOTAL INSERTS APPLIED", "inserted");
    add(upper, "TOTAL DUPLICATE ROWS", "duplicate");
    add(upper, "TOTAL ERROR TABLE 1", "er1");
    add(upper, "TOTAL ERROR TABLE 2", "er2");
  } else if (loader_ == Loader::MultiLoad) {
    add(upper, "INSERTS:", "inserted");
    add(upper, "UPDATES:", "updated");
    add(upper, "DELETES:", "deleted");
    read_error_table(upper);
  }
}

void LoaderTotals::add(const std::string& line, std::string_view label, const char* name) {
  if (!line.starts_with(label)) return;
  const std::size_t number = std::min(line.find_first_not_of(" \t=", label.size()), line.size());
  totals_[name] = std::min(kMostRecords, totals_[name] + leading_count(line.substr(number)).value_or(0));
}

// Each target has two rows, ET and then UV.
void LoaderTotals::read_error_table(const std::string& line) {
  if (line.starts_with("NUMBER OF ROWS") && line.ends_with("ERROR TABLE NAME")) {
    error_row_ = 0;
    return;
  }
  if (error_row_ < 0 || (error_row_ == 0 && (line.empty() || line.starts_with('=')))) return;
  const auto count = split_words(line).size() == 2 ? leading_count(line) : std::nullopt;
  if (count) {
    std::int64_t& total = totals_[error_row_ % 2 == 0 ? "et" : "uv"];
    total = std::min(kMostRecords, total + *count);
  }
  error_row_ = count ? error_row_ + 1 : -1;
}

void LoaderTotals::add_to(Json& report) const {
  report["records"] = totals_;
  std::map<std::string, std::int64_t> counts;
  for (const auto& [name, count] : totals_) {
    const bool is_error_table = name == "et" || name == "uv" || name == "er1" || name == "er2";
    counts[is_error_table ? "rejected" : name] += count;
  }
  if (!counts.empty()) report["counts"] = counts;
}

}  // namespace etl
