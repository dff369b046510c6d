#pragma once

#include <string_view>

#include "base/files.hpp"

namespace etl::test {

// A new folder, removed with all it holds. Set ETL_KEEP_TEMP to look at it after a failure.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const fs::path& path() const { return path_; }
  // Writes a file, making its folders, and returns its full path.
  fs::path write(const fs::path& name, std::string_view content) const;

 private:
  fs::path path_;
};

}  // namespace etl::test
