#include <xlsxwriter.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/process.hpp"
#include "base/utf8.hpp"
#include "derive/facts.hpp"

namespace etl::lineage {
namespace {

// Always as a string, so that nothing becomes a formula, a number or a date.
void write_cells(lxw_worksheet* sheet, lxw_row_t row, const Json& cells, lxw_format* format,
                 std::vector<std::size_t>& widths) {
  constexpr std::size_t kLongestCell = 32000;
  widths.resize(std::max(widths.size(), cells.size()));
  lxw_col_t column = 0;
  for (std::string text : cells) {
    text.resize(leading_characters(text, kLongestCell).size());
    widths[column] = std::max(widths[column], text.size());
    if (const lxw_error error = ::worksheet_write_string(sheet, row, column++, text.c_str(), format))
      fail("{}", ::lxw_strerror(error));
  }
}

}  // namespace

std::string make_workbook(const Json& document) {
  const Fd file = memory_file();
  lxw_workbook* book = ::workbook_new(fmt::format("/proc/self/fd/{}", file.get()).c_str());
  lxw_format* plain = ::workbook_add_format(book);
  lxw_format* heading = ::workbook_add_format(book);
  for (lxw_format* format : {plain, heading}) {
    ::format_set_num_format(format, "@");
    ::format_set_text_wrap(format);
    ::format_set_align(format, LXW_ALIGN_VERTICAL_TOP);
  }
  ::format_set_bold(heading);
  for (const Json& each : document.at("sheets")) {
    lxw_worksheet* sheet = ::workbook_add_worksheet(book, each.at("title").get<std::string>().c_str());
    std::vector<std::size_t> widths;
    lxw_row_t row = 0;
    write_cells(sheet, row, each.at("headings"), heading, widths);
    for (const Json& cells : each.at("rows")) write_cells(sheet, ++row, cells, plain, widths);
    ::worksheet_freeze_panes(sheet, 1, 0);
    lxw_col_t column = 0;
    for (const std::size_t width : widths) {
      ::worksheet_set_column(sheet, column, column, std::min(60.0, static_cast<double>(width) + 2), nullptr);
      ++column;
    }
  }
  if (const lxw_error error = ::workbook_close(book)) fail("cannot write the spreadsheet: {}", ::lxw_strerror(error));
  return read_memory_file(file);
}

}  // namespace etl::lineage
