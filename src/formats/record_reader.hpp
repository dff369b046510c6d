#pragma once

#include <string>
#include <vector>

#include "formats/line_blocks.hpp"
#include "formats/record_parser.hpp"

namespace etl::data {

// Reads the records of one data file, a block at a time.
class RecordReader {
 public:
  RecordReader(const fs::path& path, const FileFormat& format);

  // The file's name, fit to print.
  const std::string& name() const { return blocks_.name(); }
  std::int64_t position() const { return blocks_.position(); }
  // Good and rejected ones, without the header.
  std::int64_t records() const { return parser_.records(); }

  // Takes the next record, whatever its width, as a header is taken. Empty at the end of the file.
  std::vector<std::string> take_names();
  void refuse_heading(std::vector<std::string> names) { parser_.refuse_heading(std::move(names)); }
  // False at the end. `rows` may come back empty.
  bool next(std::size_t width, TextRows& rows, std::vector<Reject>& rejects);
  Reject locate(std::size_t row) { return parser_.locate(row); }

  // What has not been read, for a caller that has parsers of its own.
  LineBlocks& rest() { return blocks_; }

 private:
  bool load_block();
  void end_block(bool all);

  LineBlocks blocks_;
  RecordParser parser_;
};

}  // namespace etl::data
