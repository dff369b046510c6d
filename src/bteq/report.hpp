#pragma once

#include <functional>
#include <string>

#include "formats/encoding.hpp"
#include "warehouse/connection.hpp"

namespace etl::data {

struct ReportStyle {
  std::string separator = "  ";
  std::string null_text = "?";
  bool dashes = true;
};

// Lays out the rows of a query as BTEQ does, up to `limit`, and gives the bytes to `write` a batch at a time. Nothing
// is ever cut off: a column is as wide as its type says, or else as the first batch needs.
void write_report(Cursor& cursor, const ReportStyle& style, Encoding& encoding, std::int64_t limit,
                  const std::function<void(std::string_view)>& write);

}  // namespace etl::data
