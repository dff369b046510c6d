#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/compression.hpp"
#include "formats/encoding.hpp"
#include "formats/file_format.hpp"
#include "formats/lines.hpp"
#include "rows/batch.hpp"

namespace etl::data {

inline constexpr std::string_view kLoneReturn =
    "a CR stands alone in it, and may end a line or be part of a value; save the file with one kind of line end";

// Reads a file in blocks of whole lines, still in its own encoding. Every block ends with a line feed.
// It starts after the format's "skip_rows", or else after the "sep=;" line of a spreadsheet.
class LineBlocks {
 public:
  LineBlocks(const fs::path& path, const FileFormat& format);

  // The declared one, unless the file starts with a byte order mark, which is its own declaration.
  const std::string& encoding_name() const { return encoding_->name(); }
  // The declared one, unless a "sep=" line names another.
  const std::string& delimiter() const { return delimiter_; }
  // The file's name, fit to print.
  const std::string& name() const { return name_; }
  std::int64_t position() const { return input_.position(); }

  // Moves on, starting at the first line of this block that is not used up. False at the end.
  bool next();
  // Says how many of the block's lines are used up.
  void consume(std::size_t lines, bool all);

  std::string_view bytes() const { return {buffer_.data(), end_}; }
  bool is_last() const { return ended_; }
  // The number in the file, from 1, of the block's first line.
  std::int64_t first_line() const { return first_line_; }
  std::size_t line_count() { return lines_.count(); }

 private:
  bool look_ahead();
  void find_line_ends();
  bool take_separator_line(char quote);
  void skip(std::size_t lines);
  void read_more(std::size_t count);
  void end_last_line();
  std::size_t last_line_end(std::size_t from) const;

  std::string name_;
  ByteReader input_;
  std::optional<Encoding> encoding_;
  std::string delimiter_;
  std::string return_;        // the bytes of a CR
  bool returns_end_ = false;  // the lines; they are turned into line feeds as they are read
  std::string start_;         // read to see how the file was saved
  std::size_t start_taken_ = 0;
  std::size_t block_bytes_;
  RawVector<char> buffer_;
  std::size_t filled_ = 0;
  std::size_t end_ = 0;
  std::size_t resume_ = 0;
  bool ended_ = false;
  bool handed_back_ = false;
  std::int64_t first_line_ = 1;
  std::int64_t next_line_ = 1;
  Lines lines_;
};

}  // namespace etl::data
