#include "kettle_files/text_dialect.hpp"

#include <algorithm>
#include <cstring>

#include "base/error.hpp"
#include "expression/unicode.hpp"
#include "formats/encoding.hpp"
#include "formats/marks.hpp"

namespace etl::kettle {
namespace {

constexpr auto kNowhere = std::string_view::npos;

bool stands_at(std::string_view text, std::size_t at, std::string_view what) {
  return !what.empty() && text[at] == what[0] && (what.size() == 1 || text.substr(at).starts_with(what));
}

std::size_t find_enclosure(std::string_view text, std::size_t from, std::string_view enclosure) {
  return enclosure.size() == 1 ? text.find(enclosure[0], from) : text.find(enclosure, from);
}

// From an opening enclosure to just behind the one that closes it. The text ends in a line feed.
std::size_t behind_enclosed(std::string_view text, std::size_t at, std::string_view enclosure) {
  while (stands_at(text, at, enclosure)) {
    at = find_enclosure(text, at + enclosure.size(), enclosure);
    if (at == kNowhere) break;
    at += enclosure.size();
  }
  return at;
}

class TextCutter {
 public:
  TextCutter(std::string& text, const TextDialect& dialect) : data_(text.data()), text_(text), dialect_(dialect) {
    cut_.rows.width = dialect.width;
    if (!dialect.slot_encoding.empty()) encoding_.emplace(dialect.slot_encoding);
  }

  CutText run() {
    thread_local std::vector<std::uint32_t> marks;
    const bool splits = dialect_.slots.empty() && !dialect_.separator.empty();
    const std::size_t count = data::find_marks(text_, splits ? dialect_.separator[0] : '\n', marks);
    mark_ = marks.data();
    const bool plain = splits && dialect_.separator.size() == 1 && lacks(dialect_.enclosure) && lacks(dialect_.escape);
    cut_.rows.fields.reserve(count + dialect_.width);
    for (; at_ < text_.size(); ++cut_.line_count) {
      // Files that were joined each bring their mark.
      if (stands_at(text_, at_, data::kUtf8Mark)) at_ += data::kUtf8Mark.size();
      if (passes_over_line()) continue;
      cut_.lines.push_back(cut_.line_count);
      plain ? split_plain() : dialect_.slots.empty() ? split_with_care() : cut_slots();
      cut_.rows.fields.resize(cut_.lines.size() * dialect_.width);
    }
    return std::move(cut_);
  }

 private:
  bool lacks(const std::string& special) const { return special.empty() || text_.find(special[0]) == kNowhere; }

  bool passes_over_line() {
    const char first = text_[at_];
    if (first != kDroppedLine && (!ends_line(at_) || dialect_.keeps_empty_lines)) return false;
    at_ = text_.find('\n', at_) + 1;
    while (*mark_ + 1 < at_) ++mark_;
    ++mark_;
    return true;
  }

  std::string_view field(std::size_t begin, std::size_t end) const {
    for (const bool last = text_[end] == '\n'; last && end > begin && text_[end - 1] == '\r';) --end;
    return {data_ + begin, end - begin};
  }

  void split_plain() {
    const std::uint32_t* mark = mark_;
    std::size_t at = at_;
    for (; data_[*mark] != '\n'; at = *mark++ + 1) cut_.rows.fields.emplace_back(data_ + at, *mark - at);
    cut_.rows.fields.push_back(field(at, *mark));
    at_ = *mark + 1;
    mark_ = mark + 1;
  }

  std::size_t field_end(std::size_t from) {
    while (*mark_ < from || (text_[*mark_] != '\n' && !stands_at(text_, *mark_, dialect_.separator))) ++mark_;
    return *mark_;
  }

  void split_with_care() {
    while (true) {
      const bool enclosed = stands_at(text_, at_, dialect_.enclosure);
      if (!enclosed && dialect_.escape.empty()) {
        cut_.rows.fields.push_back(field(at_, field_end(at_)));
      } else {
        cut_.rows.fields.push_back(unwrap(enclosed));
      }
      const std::size_t end = *mark_++;
      at_ = end + (text_[end] == '\n' ? 1 : dialect_.separator.size());
      if (text_[end] == '\n') return;
    }
  }

  // A file that was converted twice has more than one CR before each line feed.
  bool ends_line(std::size_t at) {
    if (text_[at] != '\r') return text_[at] == '\n';
    if (at >= behind_returns_) behind_returns_ = text_.find_first_not_of('\r', at);
    return text_[behind_returns_] == '\n';
  }

  // Takes enclosures and escapes out, in place. If text follows the closing enclosure, only the outermost two go.
  std::string_view unwrap(bool enclosed) {
    const std::string& enclosure = dialect_.enclosure;
    std::size_t at = at_ + (enclosed ? enclosure.size() : 0);
    char* const begin = data_ + at;
    char* out = begin;
    const auto copy = [&](std::size_t count) {
      for (; count > 0; --count) *out++ = text_[at++];
    };
    const auto ends = [&] {
      if (enclosed && dialect_.breaks_in_enclosures) return at + 1 == text_.size();
      return ends_line(at) || (!enclosed && stands_at(text_, at, dialect_.separator));
    };
    bool goes_on = false;
    while (!ends()) {
      if (const std::size_t size = dialect_.escaped_size(text_, at); size > 0) {
        at += dialect_.escape.size();
        copy(size);
      } else if (enclosed && stands_at(text_, at, enclosure)) {
        at += enclosure.size();
        enclosed = stands_at(text_, at, enclosure);
        goes_on = !enclosed && !ends();
        if (goes_on) at -= enclosure.size();
        if (enclosed || goes_on) copy(enclosure.size());
      } else {
        cut_.line_count += text_[at] == '\n' ? 1 : 0;
        copy(1);
      }
    }
    field_end(at);
    if (goes_on && std::string_view(begin, out).ends_with(enclosure)) out -= enclosure.size();
    return {begin, out};
  }

  void cut_slots() {
    const std::string_view line = field(at_, *mark_);
    at_ = *mark_++ + 1;
    const bool ascii = std::ranges::all_of(line, [](signed char byte) { return byte >= 0; });
    const std::string bytes = encoding_ && !ascii ? encoding_->encode(line).value_or("") : "";
    for (const auto [start, size] : dialect_.slots) {
      if (ascii) {
        cut_.rows.fields.push_back(line.substr(std::min(start, line.size()), size));
      } else if (!encoding_) {
        cut_.rows.fields.push_back(flow::characters(line, start, size));
      } else if (encoding_->decode(bytes.substr(std::min(start, bytes.size()), size), cut_.held.emplace_back())) {
        cut_.rows.fields.emplace_back(cut_.held.back());
      } else {
        fail("a field starts or ends in the middle of a character, in {}", line.substr(0, 200));
      }
    }
  }

  char* data_;
  std::string_view text_;
  const TextDialect& dialect_;
  std::optional<data::Encoding> encoding_;
  std::size_t at_ = 0;
  std::size_t behind_returns_ = 0;
  const std::uint32_t* mark_ = nullptr;  // the first that is not before `at_`, between lines
  CutText cut_;
};

}  // namespace

std::size_t TextDialect::escaped_size(std::string_view text, std::size_t at) const {
  if (!stands_at(text, at, escape) || escape == enclosure || at + escape.size() == text.size()) return 0;
  for (const std::string* special : {&enclosure, &separator, &escape}) {
    if (stands_at(text, at + escape.size(), *special)) return special->size();
  }
  return 0;
}

std::size_t TextDialect::whole_records(std::string_view text) const {
  text = text.substr(0, text.rfind('\n') + 1);
  if (!breaks_in_enclosures || enclosure.empty()) return text.size();
  // Only lines that have an enclosure are walked, field by field as the cutter does.
  for (std::size_t at = 0; (at = find_enclosure(text, at, enclosure)) != kNowhere;) {
    const std::size_t record = at = text.rfind('\n', at) + 1;
    if (stands_at(text, at, data::kUtf8Mark)) at += data::kUtf8Mark.size();
    for (;; at += separator.size()) {
      if (stands_at(text, at, enclosure)) at = behind_enclosed(text, at, enclosure);
      if (at == kNowhere) return record;
      while (text[at] != '\n' && !stands_at(text, at, separator)) ++at;
      if (text[at] == '\n') break;
    }
  }
  return text.size();
}

CutText cut_text(std::string& text, const TextDialect& dialect) { return TextCutter(text, dialect).run(); }

}  // namespace etl::kettle
