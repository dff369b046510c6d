// The first line says what follows: "xls" for a whole file, "records" for the stream inside one, and "dbt" or "fpt"
// for a dBase table, then a line of "memos", then its memo file.

#include "base/files.hpp"
#include "base/text.hpp"
#include "flow_files/compound_file.hpp"
#include "flow_files/dbase_table.hpp"
#include "fuzz/workbook_check.hpp"
#include "support/temp_folder.hpp"

namespace etl::fuzz {
namespace {

bool check_xls(std::string_view file) { return check_workbook(*flow::open_xls(file, "input")); }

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
