#pragma once

#include <string>

#include "formats/compression.hpp"
#include "formats/encoding.hpp"
#include "formats/file_format.hpp"
#include "rows/text_rows.hpp"

namespace etl::data {

// Writes rows as a data file that a load with the same format reads back. A value that the format cannot hold is an
// error that names it.
class RecordWriter {
 public:
  // `for_spreadsheet` starts the file with a byte order mark, and puts ' before text that would be run as a formula.
  RecordWriter(const fs::path& path, Compression compression, const FileFormat& format, Schema columns,
               bool for_spreadsheet);

  void write(const TextRows& rows, std::size_t first, std::size_t count);
  void finish();

  std::int64_t records() const { return records_; }
  // Texts that were empty or ended in spaces, which a format without quotes cannot tell from NULL and padding.
  std::int64_t blurred() const { return blurred_; }
  // Texts that were given a ' in front.
  std::int64_t guarded() const { return guarded_; }

 private:
  void add_record(const std::string_view* fields, bool is_header);
  std::string_view spell(std::string_view value, const Type& type);
  void add_delimited(std::string_view value);
  void add_fixed(std::string_view value, std::size_t width, bool right_aligned);
  std::string encoded(std::string_view text);
  void flush();

  ByteWriter output_;
  const FileFormat& format_;
  Schema columns_;
  bool for_spreadsheet_;
  Encoding encoding_;       // for trying single values
  Encoding file_encoding_;  // apart, as it may have a state
  bool utf8_;
  std::string pending_;
  std::string scratch_;
  std::int64_t records_ = 0;
  std::int64_t blurred_ = 0;
  std::int64_t guarded_ = 0;
};

}  // namespace etl::data
