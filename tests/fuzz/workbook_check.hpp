#pragma once

#include <utility>

#include "base/text.hpp"
#include "flow_files/workbook.hpp"
#include "formats/encoding.hpp"
#include "fuzz/target.hpp"
#include "rows/moments.hpp"

namespace etl::fuzz {

inline void check_sheet_cell(const flow::SheetCell& cell) {
  using Kind = flow::SheetCell::Kind;
  if (cell.kind == Kind::Text && !data::is_valid_utf8(cell.text))
    require(false, "text is UTF-8", escape_bytes(cell.text));
  if (cell.kind != Kind::Moment) return;
  const std::int64_t day = cell.micros / data::kMicrosPerDay;
  require(day >= data::kFirstDay && day <= data::kLastDay, "a date is of the years 1 to 9999", std::to_string(day));
}

inline bool check_workbook(flow::Workbook& book, std::int64_t most_rows = INT64_MAX) {
  for (std::size_t sheet = 0; sheet < book.sheets().size(); ++sheet) {
    book.open_sheet(sheet);
    std::int64_t previous = 0;
    for (std::int64_t count = 0; count < most_rows; ++count) {
      const flow::SheetRow* row = book.next();
      if (row == nullptr) break;
      require(std::exchange(previous, row->number) < row->number, "rows come once, in order");
      std::ranges::for_each(row->cells, check_sheet_cell);
    }
  }
  return !book.sheets().empty();
}

}  // namespace etl::fuzz
