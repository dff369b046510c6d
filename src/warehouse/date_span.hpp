#pragma once

#include <string>

#include "base/date.hpp"
#include "base/error.hpp"

namespace etl::data {

// Whole days, both ends included.
struct DateSpan {
  Date first;
  Date last;

  // Right for a date, a timestamp and YYYY-MM-DD text alike, and able to use an index.
  std::string condition(const std::string& column_sql) const {
    return fmt::format("{0} >= '{1}' AND {0} < '{2}'", column_sql, first.iso(), (last + 1).iso());
  }
  std::string text() const { return first == last ? first.iso() : first.iso() + " to " + last.iso(); }
};

}  // namespace etl::data
