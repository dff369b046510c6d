#pragma once

#include <gtest/gtest.h>

#include "base/files.hpp"
#include "base/machine.hpp"
#include "source_dir.hpp"

namespace etl::test {

// The page has `table`, which is found by its first line. ETL_UPDATE_DOCS=1 writes it there.
inline void expect_table_in_docs(const std::string& page, const std::string& table) {
  const fs::path file = fs::path(ETL_SOURCE_DIR) / "docs" / page;
  std::string text = read_file(file);
  const std::size_t start = text.find(table.substr(0, table.find('\n')));
  ASSERT_NE(start, std::string::npos);
  const std::size_t size = text.find("\n\n", start) + 1 - start;
  if (!environment_value("ETL_UPDATE_DOCS").empty()) return write_file(file, text.replace(start, size, table));
  EXPECT_EQ(text.substr(start, size), table);
}

}  // namespace etl::test
