#pragma once

#include <memory>
#include <string>
#include <vector>

#include "expression/chunk.hpp"
#include "flow_files/workbook.hpp"

namespace etl::flow {

// Writes a workbook, sheet after sheet and row after row. Text is always stored as text, never as a formula.
class SheetWriter {
 public:
  // What a cell looks like. 0 is plain, and 1 bold.
  using Style = std::uint16_t;

  virtual ~SheetWriter() = default;

  // For one of Excel's number formats; the empty one is General.
  Style style(const std::string& format);
  // The widths are in characters.
  void begin_sheet(const std::string& name, const std::vector<int>& widths);
  void begin_row();
  // Empty, Text, Number or Boolean. Cells come from left to right.
  void put(std::size_t column, const SheetCell& cell, Style style);
  // A row of their names, in bold.
  void put_names(const Schema& fields, std::size_t first_column = 0);
  // Completes the file and syncs it.
  virtual void finish() = 0;

 protected:
  static constexpr int kFirstOwnFormat = 164;
  SheetWriter(std::int64_t most_rows, std::size_t most_columns) : most_rows_(most_rows), most_columns_(most_columns) {}

  virtual void on_sheet(const std::vector<int>& widths) = 0;
  virtual void on_cell(std::size_t column, const SheetCell& cell, Style style) = 0;

  std::vector<std::string> formats_;  // of the styles from 2 on
  std::vector<std::string> sheets_;
  std::int64_t row_ = 0;  // from 1

 private:
  std::int64_t most_rows_;
  std::size_t most_columns_;
};

std::unique_ptr<SheetWriter> make_xlsx_writer(const fs::path& path, const fs::path& scratch_folder);
std::unique_ptr<SheetWriter> make_xls_writer(const fs::path& path);

// A value as a spreadsheet can hold it unchanged: one with more than 15 digits, or a date before March 1900, is text.
void to_sheet_cell(const Cell& value, const Type& type, SheetCell& cell);
// The number format that shows all of such a value.
std::string sheet_format(const Type& type);
// Wide enough for its name, and for a date not to show as ####.
int column_width(const Field& field);

}  // namespace etl::flow
