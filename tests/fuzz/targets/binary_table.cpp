// The first line says what follows: "xls" for a whole file, "records" for the stream inside one, and "dbt" or "fpt"
// for a dBase table, then a line of "memos", then its memo file.

#include "base/files.hpp"
#include "base/text.hpp"
#include "flow_files/compound_file.hpp"
#include "flow_files/dbase_table.hpp"
#include "flow_files/workbook.hpp"
#include "fuzz/target.hpp"
#include "rows/moments.hpp"
#include "support/temp_folder.hpp"

namespace etl::fuzz {
namespace {

void check_sheet_cell(const flow::SheetCell& cell) {
  using Kind = flow::SheetCell::Kind;
  if (cell.kind == Kind::Text) require(data::is_valid_utf8(cell.text), "text is UTF-8", escape_bytes(cell.text));
  if (cell.kind != Kind::Moment) return;
  const std::int64_t day = cell.micros / data::kMicrosPerDay;
  require(day >= -719'162 && day <= 2'932'896, "a date is of the years 1 to 9999", std::to_string(day));
}

bool check_xls(std::string_view file) {
  const auto book = flow::open_xls(file, "input");
  for (std::size_t sheet = 0; sheet < book->sheets().size(); ++sheet) {
    book->open_sheet(sheet);
    std::int64_t previous = 0;
    while (const flow::SheetRow* row = book->next()) {
      require(std::exchange(previous, row->number) < row->number, "rows come once, in order");
      std::ranges::for_each(row->cells, check_sheet_cell);
    }
  }
  return !book->sheets().empty();
}

// A table finds its memos by name, so both need a folder.
bool check_dbase(std::string_view input, const std::string& memo_kind) {
  constexpr std::string_view kDivider = "\nmemos\n";
  static const test::TempFolder kFolder;
  const std::size_t end = std::min(input.find(kDivider), input.size());
  const fs::path path = kFolder.path() / (memo_kind + ".dbf");
  write_file(path, input.substr(0, end));
  write_file(fs::path(path).replace_extension(memo_kind), input.substr(std::min(end + kDivider.size(), input.size())));
  flow::DbaseTable table(path, "");
  while (table.next()) {
    for (const flow::DbaseTable::Column& column : table.columns()) {
      const std::string_view value = table.value(column);
      require(data::is_valid_utf8(value), "a value is UTF-8", escape_bytes(value));
    }
  }
  return true;
}

bool fuzz_binary_table(std::string_view input) {
  const std::string kind(take_line(input));
  if (kind == "xls") return check_xls(input);
  if (kind == "records") return check_xls(flow::make_compound_file("Workbook", std::string(input)));
  return (kind == "dbt" || kind == "fpt") && check_dbase(input, kind);
}

const bool kBinaryTableAdded = add_target("binary_table", fuzz_binary_table);

}  // namespace
}  // namespace etl::fuzz
