#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rows/values.hpp"

namespace etl {
class ObjectReader;
}

namespace etl::data {

// What becomes of a line that has delimiters and nothing else.
enum class EmptyRows : std::uint8_t { Load, Skip, Reject };

struct FileFormat {
  std::string encoding = "utf-8";
  std::string delimiter = "|";
  char quote = 0;
  std::vector<std::size_t> widths;  // in bytes; if there are any, fields are cut, not split
  bool header = false;
  std::int64_t skip_rows = 0;
  std::optional<std::string> null_text;
  bool may_lack_quote = false;                            // nobody has said that quotes mean nothing
  std::optional<EmptyRows> empty_rows = EmptyRows::Load;  // none leaves it to the delimiter
  Notation notation;
  bool marks_utf8 = false;       // a file that is written starts with a byte order mark
  bool guards_formulas = false;  // text that a spreadsheet would run gets a ' in front
  std::size_t block_bytes = std::size_t{128} * 1024;
};

// The keys that describe a file, whether it is read or written.
std::vector<std::string_view> format_keys();
// The further keys for one that is read.
std::vector<std::string_view> reading_keys();
FileFormat read_file_format(const ObjectReader& options, const std::string& default_encoding);
// By the option "for_spreadsheet", or else by whether a person may get the file and open it in one.
void prepare_for_spreadsheet(FileFormat& format, const ObjectReader& options, std::string_view file_name,
                             bool may_be_opened = true);

}  // namespace etl::data
