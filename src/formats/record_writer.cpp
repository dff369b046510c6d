#include "formats/record_writer.hpp"

#include "base/error.hpp"

namespace etl::data {

RecordWriter::RecordWriter(const fs::path& path, Compression compression, const FileFormat& format, Schema columns)
    : output_(path, compression), speller_(format, std::move(columns)), encoding_(format.encoding) {
  speller_.add_heading();
}

void RecordWriter::write(const TextRows& rows, std::size_t first, std::size_t count) {
  for (std::size_t row = first; row < first + count; ++row)
    speller_.add_record(&rows.fields[row * rows.width], ++records_);
  flush();
}

void RecordWriter::flush() {
  std::string& text = speller_.text();
  if (is_utf8_name(encoding_.name())) {
    output_.write(text);
  } else if (const auto bytes = encoding_.encode(text)) {
    output_.write(*bytes);
  } else {
    fail("the delimiter cannot be written in {}", encoding_.name());
  }
  text.clear();
}

void RecordWriter::finish() {
  flush();
  output_.finish();
}

}  // namespace etl::data
