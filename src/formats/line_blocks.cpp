#include "formats/line_blocks.hpp"

#include <array>
#include <cstring>

#include "base/error.hpp"
#include "base/text.hpp"

namespace etl::data {
namespace {

constexpr std::array<std::pair<std::string_view, const char*>, 3> kByteOrderMarks{
    {{kUtf8Mark, "UTF-8"}, {"\xFF\xFE", "UTF-16LE"}, {"\xFE\xFF", "UTF-16BE"}}};

}  // namespace

LineBlocks::LineBlocks(const fs::path& path, const FileFormat& format)
    : name_(escape_bytes(path.filename().native())), input_(path), block_bytes_(format.block_bytes) {
  // A short line of fixed widths still makes every field, so this bounds the fields of a block.
  if (!format.widths.empty()) block_bytes_ = std::min(block_bytes_, kMaxRecordBytes / 4 / format.widths.size());
  read_more(4);
  for (const auto& [mark, name] : kByteOrderMarks) {
    if (!std::string_view(buffer_.data(), filled_).starts_with(mark)) continue;
    encoding_.emplace(name);
    resume_ = mark.size();
  }
  if (!encoding_) encoding_.emplace(format.encoding);
  ended_ = false;
}

void LineBlocks::read_more(std::size_t count) {
  if (buffer_.size() < filled_ + count + 8) buffer_.resize(filled_ + count + 8);
  const std::size_t got = input_.read(buffer_.data() + filled_, count);
  filled_ += got;
  ended_ = got < count;
}

std::size_t LineBlocks::last_line_end() const {
  const std::string& newline = encoding_->newline();
  const std::string_view held(buffer_.data(), filled_);
  std::size_t at = held.rfind(newline);
  while (at != std::string_view::npos && at % newline.size() != 0) at = held.rfind(newline, at - 1);
  return at == std::string_view::npos ? 0 : at + newline.size();
}

void LineBlocks::end_last_line() {
  const std::string& newline = encoding_->newline();
  if (filled_ % newline.size() != 0) fail("{} ends in the middle of a character of {}", name_, encoding_->name());
  const std::string_view rest(buffer_.data() + end_, filled_ - end_);
  if (rest == "\x1A") filled_ = end_;  // how DOS tools end a file
  if (filled_ == end_) return;
  if (end_ == 0 && next_line_ == 1 && newline == "\n" && trim(rest).find('\r') != std::string_view::npos) {
    fail("{} ends its lines with CR alone; save it with LF or CRLF", name_);
  }
  filled_ += newline.copy(buffer_.data() + filled_, newline.size());
  end_ = filled_;
}

bool LineBlocks::next() {
  std::memmove(buffer_.data(), buffer_.data() + resume_, filled_ - resume_);
  filled_ -= resume_;
  resume_ = 0;
  first_line_ = next_line_;
  // Whole lines that were handed back unread come again before anything more is read.
  end_ = handed_back_ && !ended_ ? last_line_end() : 0;
  while (end_ == 0) {
    if (filled_ > kMaxRecordBytes + block_bytes_) {
      fail("{} line {}: the record is longer than the limit of {} MiB; is a quote left open, or a line feed missing?",
           name_, first_line_, kMaxRecordBytes >> 20);
    }
    if (!ended_) read_more(block_bytes_);
    end_ = last_line_end();
    if (ended_) break;
  }
  if (ended_) end_last_line();
  lines_.assign({buffer_.data(), end_}, encoding_->newline());
  return end_ > 0;
}

void LineBlocks::consume(std::size_t lines, bool all) {
  resume_ = all ? end_ : lines_.offset(lines);
  handed_back_ = lines > 0 && !all;
  next_line_ = first_line_ + static_cast<std::int64_t>(lines);
}

}  // namespace etl::data
