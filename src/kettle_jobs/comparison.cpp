#include "kettle_jobs/comparison.hpp"

#include <algorithm>

#include "base/quantities.hpp"
#include "base/text.hpp"

namespace etl::kettle {

double read_number(std::string_view text) {
  std::string_view digits = trim(text);
  if (digits.starts_with('+')) digits.remove_prefix(1);
  const auto number = parse_real(digits);
  if (!number) fail("\"{}\" is not a number", text);
  return *number;
}

bool number_passes(const Entry& entry, double value, const std::function<double(std::string_view)>& read) {
  const std::string condition = to_lower(entry.xml.word("successnumbercondition", "equal"));
  const std::string text = entry.text("comparevalue");
  if (condition.ends_with("inlist")) {
    const bool listed = std::ranges::any_of(split(text, ','), [&](auto item) { return read(trim(item)) == value; });
    return listed == (condition == "inlist");
  }
  if (condition == "between") {
    const double least = read(entry.text("minvalue"));
    const double most = read(entry.text("maxvalue"));
    if (least >= most) fail("minvalue must be less than maxvalue");
    return value >= least && value <= most;
  }
  const double other = read(text);
  if (value == other) return condition.ends_with("equal");
  return condition == "different" || condition.starts_with(value < other ? "small" : "great");
}

Limit number_condition_limit() {
  return {"successnumbercondition",
          {"equal", "different", "smaller", "smallequal", "greater", "greaterequal", "between", "inlist", "notinlist"}};
}

}  // namespace etl::kettle
