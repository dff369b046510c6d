#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "expression/chunk.hpp"
#include "flow_files/records.hpp"
#include "flow_files/workbook.hpp"

namespace etl::flow {

struct SheetSelection {
  std::string sheet;  // empty is the first, and "*" all
  std::int64_t skip_rows = 0;
  bool header = true;  // the fields are then found by their names, and otherwise taken from the left
  Schema fields;
  data::Notation notation;  // in which numbers and dates are to be given, as text cells have it
};

// Passes over empty rows.
std::unique_ptr<DocumentReader> make_sheet_reader(SheetSelection selection);
// The names in the header of the first chosen sheet.
std::vector<std::string> read_sheet_header(const Document& document, const SheetSelection& selection);

// A number as a spreadsheet shows it at best: to 15 digits, which hides what binary arithmetic leaves behind.
std::string shown_sheet_number(double number);

}  // namespace etl::flow
