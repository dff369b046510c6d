#pragma once

#include "base/files.hpp"
#include "rows/text_rows.hpp"

namespace etl::data {

// Keeps rows in a nameless file, to be read back any number of times.
class RowSpool {
 public:
  explicit RowSpool(const fs::path& folder);

  void add(const TextRows& rows);
  void rewind();
  std::int64_t position() const;
  // Gives the rows as they were added. False at the end.
  bool next(TextRows& rows);

 private:
  fs::path path_;
  Fd file_;
  std::vector<std::int32_t> sizes_;  // -1 for NULL
  std::string bytes_;
};

}  // namespace etl::data
