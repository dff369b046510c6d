// The members of an xlsx or ods file, two lines for each: its name, and its content.

#include "base/files.hpp"
#include "flow_files/zip_archive.hpp"
#include "fuzz/workbook_check.hpp"
#include "support/temp_folder.hpp"

namespace etl::fuzz {
namespace {

bool fuzz_zipped_workbook(std::string_view input) {
  static const test::TempFolder kFolder;
  std::vector<flow::ZipEntry> members;
  while (!input.empty()) {
    const std::string_view name = take_line(input);
    members.push_back({.name = std::string(name), .content = std::string(take_line(input))});
  }
  const fs::path path = kFolder.path() / "book.zip";
  fs::remove(path);
  flow::write_zip(path, members);
  // A few bytes of ods can repeat a row a million times.
  constexpr std::int64_t kMostRows = 100;
  return check_workbook(*flow::open_workbook({.path = path}), kMostRows);
}

const bool kZippedWorkbookAdded = add_target("zipped_workbook", fuzz_zipped_workbook);

}  // namespace
}  // namespace etl::fuzz
