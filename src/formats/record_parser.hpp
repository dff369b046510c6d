#pragma once

#include <string>
#include <vector>

#include "formats/encoding.hpp"
#include "formats/line_blocks.hpp"
#include "formats/lines.hpp"
#include "formats/splitter.hpp"
#include "rows/text_rows.hpp"

namespace etl::data {

// Takes the records out of one block of a file's lines after another.
class RecordParser {
 public:
  RecordParser(const LineBlocks& file, const FileFormat& format);

  // A record that spells these names is a header, not data. An empty name fits any field.
  void refuse_heading(std::vector<std::string> names);

  // The bytes must last until the next block. `first_line` counts from 1.
  void load(std::string_view bytes, std::int64_t first_line);
  // Takes the next record, whatever its width, as a header is taken. Empty if the block has none.
  std::vector<std::string> take_names();
  // Goes on until the block ends, or ends inside a quote, or there are very many rejects.
  void parse(std::size_t width, TextRows& rows, std::vector<Reject>& rejects);

  bool at_end() const { return splitter_.at_end(); }
  bool in_quote() const { return outcome_ == Splitter::Outcome::OpenQuote; }
  // For the file's last block.
  void require_closed_quote() const;
  std::size_t lines_taken() const { return splitter_.lines(); }
  std::string_view bytes_left() { return lines_.bytes().substr(lines_.offset(lines_taken())); }
  // Good and rejected ones, in all blocks.
  std::int64_t records() const { return records_; }

  // These two speak of the rows that `parse` gave last.
  Reject locate(std::size_t row) { return describe(places_[row]); }
  std::int64_t line_of(std::size_t row) const { return first_line_ + places_[row].line; }

 private:
  struct Place {
    std::uint32_t line;  // in the block
    std::uint32_t lines;
  };
  struct Flaw {
    std::string code;
    std::string reason;
  };

  std::string_view cut_fields();
  // Empty if the block has no further whole record. Blank lines are passed over.
  std::optional<Place> split_record(std::vector<std::string_view>& fields);
  std::optional<Flaw> find_flaw(const std::string_view* fields, std::size_t count, std::size_t width) const;
  bool may_be_heading(const std::string_view* fields) const;
  bool is_heading(const std::string_view* fields, std::size_t count) const;
  bool has_lone_return(const std::string_view* fields, std::size_t count) const;
  Reject describe(Place place);

  std::string name_;
  const FileFormat& format_;
  EmptyRows empty_rows_;
  bool doubts_quotes_;
  Encoding encoding_;
  Splitter splitter_;
  Lines lines_;
  std::vector<std::string> heading_;  // in lower case
  std::size_t first_named_ = 0;
  std::int64_t first_line_ = 1;
  std::string cut_;
  std::string text_;
  bool clean_ = true;  // the block decoded without fault
  bool has_doubtful_quote_ = false;
  Splitter::Outcome outcome_ = Splitter::Outcome::Record;
  std::vector<Place> places_;
  std::int64_t records_ = 0;
};

}  // namespace etl::data
