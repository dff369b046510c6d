#include "formats/line_blocks.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/error.hpp"
#include "base/saved_text.hpp"
#include "base/text.hpp"
#include "formats/limits.hpp"

namespace etl::data {
namespace {

constexpr std::size_t kMostFieldsInBlock = std::size_t{1} << 20;

void refuse_other_kinds(std::string_view start, const std::string& name) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kSignatures{
      {{"\xD0\xCF\x11\xE0\xA1\xB1", "a workbook or another Office document"},
       {"\3757zXZ", "packed with xz"},
       {"7z\xBC\xAF\x27\x1C", "a 7-Zip archive"},
       {"Rar!\x1A\x07", "a RAR archive"}}};
  for (const auto& [signature, kind] : kSignatures) {
    if (start.starts_with(signature)) fail("{} is {}; send it as text, gzip or zstd", name, kind);
  }
}

// An ASCII control character, in the encoding that has this line feed.
std::string control_like(std::string newline, char control) {
  newline[newline.find_first_not_of('\0')] = control;
  return newline;
}

// In UTF-16 the same bytes may also lie across two characters.
std::size_t find_character(std::string_view bytes, const std::string& character, std::size_t from = 0) {
  std::size_t at = bytes.find(character, from);
  while (at != std::string_view::npos && at % character.size() != 0) at = bytes.find(character, at + 1);
  return at;
}

}  // namespace

LineBlocks::LineBlocks(const fs::path& path, const FileFormat& format)
    : name_(escape_bytes(path.filename().native())),
      input_(path),
      delimiter_(format.delimiter),
      block_bytes_(format.block_bytes) {
  // A short line of fixed widths still makes every field, so this bounds the fields of a block.
  if (!format.widths.empty()) block_bytes_ = std::min(block_bytes_, kMostFieldsInBlock / format.widths.size());
  look_ahead();
  refuse_other_kinds(start_, name_);
  const auto mark = byte_order_mark(start_);
  encoding_.emplace(mark ? mark->encoding : format.encoding);
  if (mark) start_.erase(0, mark->bytes.size());
  find_line_ends();
  auto titles = static_cast<std::size_t>(format.skip_rows);
  if (titles == 0 && format.widths.empty() && take_separator_line(format.quote)) titles = 1;
  skip(titles);
}

// Returns whether there may be more.
bool LineBlocks::look_ahead() {
  const std::size_t held = start_.size();
  const std::size_t wanted = std::max<std::size_t>(held, 1024);
  start_.resize(held + wanted);
  start_.resize(held + input_.read(start_.data() + held, wanted));
  return start_.size() == held + wanted;
}

// A CR ends lines only in a file that has no line feed in a long stretch at its start.
void LineBlocks::find_line_ends() {
  constexpr std::size_t kFarthest = std::size_t{4} << 20;
  const auto has = [&](const std::string& character) { return find_character(start_, character) != std::string::npos; };
  return_ = control_like(encoding_->newline(), '\r');
  for (bool more = true; more && start_.size() < kFarthest && !has(encoding_->newline());) more = look_ahead();
  returns_end_ = !has(encoding_->newline()) && has(return_);
}

bool LineBlocks::take_separator_line(char quote) {
  constexpr std::size_t kEnough = 64;
  std::string text;
  encoding_->decode(std::string_view(start_).substr(0, kEnough), text);
  std::string_view line = std::string_view(text).substr(0, text.find_first_of("\r\n"));
  if (line.size() > 2 && line.starts_with('"') && line.ends_with('"')) line = line.substr(1, line.size() - 2);
  if (line.size() != 5 || to_lower(line.substr(0, 4)) != "sep=" || line[4] == quote) return false;
  if (std::string_view(",;|\t:~^ ").find(line[4]) == std::string_view::npos) return false;
  delimiter_ = line.substr(4);
  return true;
}

void LineBlocks::skip(std::size_t lines) {
  while (lines > 0 && next()) {
    const std::size_t count = std::min(lines, line_count());
    for (std::size_t i = 0; i < count; ++i) {
      std::string_view line = lines_.some(i, 1);
      while (line.starts_with(return_)) line.remove_prefix(return_.size());
      while (line.ends_with(return_)) line.remove_suffix(return_.size());
      if (find_character(line, return_) != std::string_view::npos)
        fail("{} line {}: {}", name_, first_line_ + static_cast<std::int64_t>(i), kLoneReturn);
    }
    consume(count, false);
    lines -= count;
  }
}

void LineBlocks::read_more(std::size_t count) {
  if (buffer_.size() < filled_ + count + 8) buffer_.resize(filled_ + count + 8);
  char* const room = buffer_.data() + filled_;
  std::size_t got = start_.copy(room, count, start_taken_);
  start_taken_ += got;
  got += input_.read(room + got, count - got);
  const std::string_view held(buffer_.data(), filled_ + got);
  for (std::size_t at = filled_ - filled_ % return_.size();
       returns_end_ && (at = find_character(held, return_, at)) != std::string_view::npos;) {
    encoding_->newline().copy(buffer_.data() + at, return_.size());
  }
  filled_ += got;
  ended_ = got < count;
}

// 0 if there is none from that byte on.
std::size_t LineBlocks::last_line_end(std::size_t from) const {
  const std::string& newline = encoding_->newline();
  const std::string_view held(buffer_.data(), filled_);
  const std::size_t mark = newline.find_first_not_of('\0');
  from -= from % newline.size();
  for (std::size_t end = filled_; const void* found = ::memrchr(held.data() + from, newline[mark], end - from);) {
    end = static_cast<const char*>(found) - held.data();
    if (end % newline.size() == mark && held.substr(end - mark).starts_with(newline))
      return end - mark + newline.size();
  }
  return 0;
}

void LineBlocks::end_last_line() {
  const std::string& newline = encoding_->newline();
  if (filled_ % newline.size() != 0) fail("{} ends in the middle of a character of {}", name_, encoding_->name());
  const std::string_view rest(buffer_.data() + end_, filled_ - end_);
  if (rest.ends_with(control_like(newline, kCtrlZ))) filled_ -= newline.size();
  if (filled_ == end_) return;
  filled_ += newline.copy(buffer_.data() + filled_, newline.size());
  end_ = filled_;
}

bool LineBlocks::next() {
  if (resume_ > 0) std::memmove(buffer_.data(), buffer_.data() + resume_, filled_ - resume_);
  filled_ -= resume_;
  resume_ = 0;
  first_line_ = next_line_;
  // Whole lines that were handed back unread come again before anything more is read.
  end_ = handed_back_ && !ended_ ? last_line_end(0) : 0;
  for (std::size_t searched = 0; end_ == 0; searched = filled_) {
    if (filled_ > kLongestRecord + block_bytes_) {
      fail("{} line {}: the record is longer than the limit of {} MiB; is a quote left open, or a line feed missing?",
           name_, first_line_, kLongestRecord >> 20);
    }
    // Much is held at first only if a quote is open in it, and then all of it will be parsed again.
    const std::size_t wanted = searched == 0 ? next_look(filled_) : 0;
    if (!ended_) read_more(std::max(wanted, filled_ + block_bytes_) - filled_);
    end_ = last_line_end(searched);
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
