#pragma once

#include "formats/compression.hpp"
#include "formats/record_speller.hpp"
#include "rows/text_rows.hpp"

namespace etl::data {

// Writes rows as a data file.
class RecordWriter {
 public:
  RecordWriter(const fs::path& path, Compression compression, const FileFormat& format, Schema columns);

  void write(const TextRows& rows, std::size_t first, std::size_t count);
  void finish();

  std::int64_t records() const { return records_; }
  const SpellingLosses& losses() const { return speller_.losses(); }

 private:
  void flush();

  ByteWriter output_;
  RecordSpeller speller_;
  Encoding encoding_;  // not the speller's, as it may have a state
  std::int64_t records_ = 0;
};

}  // namespace etl::data
