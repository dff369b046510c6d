#include "formats/record_reader.hpp"

namespace etl::data {

RecordReader::RecordReader(const fs::path& path, const FileFormat& format)
    : blocks_(path, format), parser_(blocks_, format) {}

bool RecordReader::load_block() {
  if (!blocks_.next()) return false;
  parser_.load(blocks_.bytes(), blocks_.first_line());
  return true;
}

void RecordReader::end_block(bool all) {
  if (blocks_.is_last()) parser_.require_closed_quote();
  blocks_.consume(parser_.lines_taken(), all);
}

std::vector<std::string> RecordReader::take_names() {
  std::vector<std::string> names;
  while (names.empty() && load_block()) {
    names = parser_.take_names();
    end_block(false);
  }
  return names;
}

bool RecordReader::next(std::size_t width, TextRows& rows, std::vector<Reject>& rejects) {
  rows.width = width;
  rows.fields.clear();
  if (!load_block()) return false;
  parser_.parse(width, rows, rejects);
  end_block(parser_.at_end());
  return true;
}

}  // namespace etl::data
