#include "support/temp_folder.hpp"

#include <cstdlib>

#include "base/error.hpp"

namespace etl::test {

TempFolder::TempFolder() {
  std::string pattern = fs::temp_directory_path() / "etlauto-XXXXXX";
  if (::mkdtemp(pattern.data()) == nullptr) fail_errno("cannot create {}", pattern);
  path_ = pattern;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  if (std::getenv("ETL_KEEP_TEMP") == nullptr) fs::remove_all(path_, ignored);
}

fs::path TempFolder::write(const fs::path& name, std::string_view content) const {
  fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  write_file(file, content);
  return file;
}

}  // namespace etl::test
