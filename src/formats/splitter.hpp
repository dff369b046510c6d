#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/file_format.hpp"

namespace etl::data {

// The one parser of delimited text. It works on a block of UTF-8 that ends with a line feed.
class Splitter {
 public:
  enum class Outcome : std::uint8_t {
    Record,
    TextAfterQuote,  // the record is taken to the end of its line
    OpenQuote        // the block ends inside it; nothing is taken
  };

  Splitter(std::string delimiter, const FileFormat& format);

  // Doubled quotes are undone in place.
  void start(std::string& text);
  bool at_end() const { return position_ == size_; }
  // How many lines of the block have been taken.
  std::size_t lines() const { return lines_; }

  // Appends the next record's fields, unquoted or else without trailing spaces; an empty unquoted one is NULL.
  // Of a record with too many, it leaves out some, but never so many that it would pass.
  Outcome next(std::vector<std::string_view>& fields);

 private:
  void split_plain(std::vector<std::string_view>& fields);
  Outcome split_general(std::vector<std::string_view>& fields);
  std::optional<std::string_view> read_quoted(std::size_t& at, std::size_t& lines);
  std::size_t field_end(std::size_t from);
  std::string_view bare_field(std::size_t begin, std::size_t end) const;

  std::string delimiter_;
  char quote_;
  std::optional<std::string> null_text_;
  bool plain_ = false;
  char* text_ = nullptr;
  std::size_t size_ = 0;
  std::size_t position_ = 0;
  std::size_t lines_ = 0;
  std::vector<std::uint32_t> marks_;
  const std::uint32_t* mark_ = nullptr;
};

}  // namespace etl::data
