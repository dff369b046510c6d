#pragma once

#include <string>
#include <vector>

#include "formats/line_blocks.hpp"
#include "formats/splitter.hpp"
#include "rows/text_rows.hpp"

namespace etl::data {

// Reads the records of one data file, a block at a time.
class RecordReader {
 public:
  RecordReader(const fs::path& path, const FileFormat& format);

  // The file's name, fit to print.
  const std::string& name() const { return name_; }
  std::int64_t position() const { return blocks_.position(); }
  // Good and rejected ones, without the header.
  std::int64_t records() const { return records_; }

  // Takes the next record, whatever its width, as a header is taken. Empty at the end of the file.
  std::vector<std::string> take_names();
  // False at the end. `rows` may come back empty.
  bool next(std::size_t width, TextRows& rows, std::vector<Reject>& rejects);
  Reject locate(std::size_t row) { return describe(places_[row]); }

 private:
  struct Place {
    std::uint32_t line;  // in the block
    std::uint32_t lines;
  };
  struct Flaw {
    std::string code;
    std::string reason;
  };

  void skip_title_rows();
  bool load_block();
  std::string_view cut_fields();
  // Empty if the block has no further whole record. Blank lines are passed over.
  std::optional<Place> split_record(std::vector<std::string_view>& fields);
  std::optional<Flaw> find_flaw(const std::string_view* fields, std::size_t count, std::size_t width) const;
  Reject describe(Place place);

  std::string name_;
  const FileFormat& format_;
  LineBlocks blocks_;
  Splitter splitter_;
  std::string cut_;
  std::string text_;
  bool clean_ = true;  // the block decoded without fault
  Splitter::Outcome outcome_ = Splitter::Outcome::Record;
  std::vector<Place> places_;
  std::int64_t records_ = 0;
};

}  // namespace etl::data
