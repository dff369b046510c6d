#pragma once

#include "loading/load_plan.hpp"
#include "rows/converter.hpp"
#include "warehouse/date_span.hpp"
#include "warehouse/table.hpp"

namespace etl::data {

inline constexpr const char* kActionColumn = "etl_action";

// A plan's mapping, worked out for one table and one source.
struct Mapping {
  std::size_t width = 0;          // of the source's rows
  std::vector<ColumnRule> rules;  // for the table's columns, and then for the flag if there is one
  Schema columns;                 // of the table, that are loaded
  Schema keys;
  Schema compared;  // the other columns that come from the source
  bool flagged = false;
};

// `names` are the source's own, if it has any. `dates` are those that the date column may hold.
Mapping map_columns(const LoadPlan& plan, const Table& table, const std::vector<std::string>& names,
                    const Parameters& parameters, const std::optional<DateSpan>& dates);

// Throws unless the column can be compared with a date.
const Field& date_field(const Table& table, std::string_view column);

}  // namespace etl::data
