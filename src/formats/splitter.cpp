#include "formats/splitter.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "formats/encoding.hpp"
#include "formats/limits.hpp"
#include "formats/marks.hpp"
#include "rows/text_rows.hpp"

namespace etl::data {

Splitter::Splitter(std::string delimiter, const FileFormat& format)
    : delimiter_(std::move(delimiter)), quote_(format.quote), null_text_(format.null_text) {}

void Splitter::start(std::string& text) {
  text_ = text.data();
  size_ = text.size();
  position_ = 0;
  lines_ = 0;
  // The plain way does not count fields, which only a very long record could make too many to hold.
  constexpr std::size_t kMostPlainMarks = std::size_t{1} << 21;
  const std::size_t marks = find_marks(text, delimiter_[0], marks_);
  plain_ = delimiter_.size() == 1 && quote_ == 0 && !null_text_ && marks <= kMostPlainMarks;
  mark_ = marks_.data();
}

Splitter::Outcome Splitter::next(std::vector<std::string_view>& fields) {
  // What LF CR leaves at the start of a line, and the mark of a file that was joined to another.
  if (text_[position_] == '\r') [[unlikely]]
    ++position_;
  if (text_[position_] == kUtf8Mark[0] && std::string_view(text_ + position_, size_ - position_).starts_with(kUtf8Mark))
      [[unlikely]]
    position_ += kUtf8Mark.size();
  if (!plain_) return split_general(fields);
  split_plain(fields);
  return Outcome::Record;
}

inline std::string_view Splitter::bare_field(std::size_t begin, std::size_t end) const {
  const char* const text = text_;
  const bool last = text[end] == '\n';
  while (end > begin && (text[end - 1] == ' ' || (last && text[end - 1] == '\r'))) --end;
  return {end == begin ? nullptr : text + begin, end - begin};
}

// Every mark ends a field.
void Splitter::split_plain(std::vector<std::string_view>& fields) {
  const char* const text = text_;
  const std::uint32_t* mark = mark_;
  std::size_t begin = position_;
  for (; text[*mark] != '\n'; begin = *mark++ + 1) {
    const std::size_t size = *mark - begin;
    // Without a branch on emptiness, which comes at random.
    const auto address = reinterpret_cast<std::uintptr_t>(text + begin) * static_cast<std::uintptr_t>(size != 0);
    fields.emplace_back(std::bit_cast<const char*>(address), size);
    if (text[*mark - (size != 0 ? 1 : 0)] == ' ') [[unlikely]]
      fields.back() = bare_field(begin, *mark);
  }
  fields.push_back(bare_field(begin, *mark));
  begin = *mark++ + 1;
  mark_ = mark;
  position_ = begin;
  ++lines_;
}

// The next line feed or whole delimiter.
std::size_t Splitter::field_end(std::size_t from) {
  for (;; ++mark_) {
    if (*mark_ < from) continue;
    if (delimiter_.size() == 1 || text_[*mark_] == '\n') return *mark_;
    if (std::string_view(text_ + *mark_, size_ - *mark_).starts_with(delimiter_)) return *mark_;
  }
}

// `at` is on the opening quote, and is left after the closing one.
std::optional<std::string_view> Splitter::read_quoted(std::size_t& at, std::size_t& lines) {
  char* const begin = text_ + at + 1;
  char* out = begin;
  for (char* from = begin;;) {
    char* const close = static_cast<char*>(std::memchr(from, quote_, text_ + size_ - from));
    if (close == nullptr) return std::nullopt;
    lines += std::count(from, close, '\n');
    if (out != from) std::memmove(out, from, close - from);
    out += close - from;
    if (close[1] != quote_) {
      at = close + 1 - text_;
      return std::string_view(begin, out);
    }
    *out++ = quote_;
    from = close + 2;
  }
}

Splitter::Outcome Splitter::split_general(std::vector<std::string_view>& fields) {
  Outcome outcome = Outcome::Record;
  std::size_t lines = 1;
  const std::size_t most_fields = fields.size() + kMaxFields + 2;
  for (std::size_t begin = position_;;) {
    std::size_t at = begin;
    while (text_[at] == ' ' && delimiter_[0] != ' ') ++at;
    std::size_t end = 0;
    if (quote_ != 0 && text_[at] == quote_ && outcome == Outcome::Record) {
      const auto field = read_quoted(at, lines);
      if (!field) return Outcome::OpenQuote;
      end = field_end(at);
      if (!is_null(bare_field(at, end))) outcome = Outcome::TextAfterQuote;
      fields.push_back(*field);
    } else {
      end = field_end(begin);
      const std::string_view field = bare_field(begin, end);
      // A line of just this marker is a row, so it is kept apart from a blank line by an empty field after it.
      const bool marked_null = null_text_ && field == *null_text_;
      fields.push_back(marked_null ? std::string_view() : field);
      if (marked_null && begin == position_ && text_[end] == '\n') fields.emplace_back();
    }
    if (text_[end] == '\n') {
      position_ = end + 1;
      lines_ += lines;
      return outcome;
    }
    if (fields.size() > most_fields) fields.pop_back();
    begin = end + delimiter_.size();
  }
}

}  // namespace etl::data
