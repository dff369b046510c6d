#pragma once

#include <string>
#include <vector>

#include "formats/encoding.hpp"
#include "formats/file_format.hpp"

namespace etl::data {

struct SpellingLosses {
  // Texts that were empty or ended in spaces, which a format without quotes cannot tell from NULL and padding.
  std::int64_t blurred = 0;
  // Texts that were given a ' in front.
  std::int64_t guarded = 0;

  void add(const SpellingLosses& more) {
    blurred += more.blurred;
    guarded += more.guarded;
  }
  std::vector<std::string> warnings() const;
};

// Makes the lines, still in UTF-8, of a data file that a load with the same format reads back. A value that the format
// cannot hold is an error that names it.
class RecordSpeller {
 public:
  RecordSpeller(const FileFormat& format, Schema columns);

  // What comes before the first row, if anything.
  void add_heading();
  // `row` counts from 1, for messages.
  void add_record(const std::string_view* fields, std::int64_t row);
  // All that was added, for the caller to take.
  std::string& text() { return pending_; }
  const SpellingLosses& losses() const { return losses_; }

 private:
  std::string_view spell(std::string_view value, const Type& type);
  void add_delimited(std::string_view value);
  void add_fixed(std::string_view value, std::size_t width, bool right_aligned);
  std::string encoded(std::string_view text);

  const FileFormat& format_;
  Schema columns_;
  Encoding encoding_;
  bool utf8_;
  std::string pending_;
  std::string scratch_;
  SpellingLosses losses_;
};

}  // namespace etl::data
