#include "base/saved_text.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/transcoder.hpp"

namespace etl {
namespace {

// Marks come later than the start where files were joined. In a file that has line feeds, a lone CR may be a value.
std::string with_plain_lines(std::string_view text) {
  const char line_end = text.find('\n') == std::string_view::npos ? '\r' : '\n';
  if (const std::size_t last = text.find_last_not_of("\r\n"); last != std::string_view::npos && text[last] == kCtrlZ)
    text = text.substr(0, last);
  std::string plain;
  plain.reserve(text.size());
  for (std::size_t end = 0; (end = text.find(line_end)) != std::string_view::npos; text.remove_prefix(end + 1)) {
    const std::string_view line = without_bom(text.substr(0, end));
    plain.append(line.substr(0, line.find_last_not_of('\r') + 1)).push_back('\n');
  }
  return plain.append(without_bom(text));
}

std::string decoded(std::string_view bytes, const std::string& encoding, std::string_view origin,
                    std::string_view remedy) {
  auto transcoder = Transcoder::open(encoding, "UTF-8");
  if (!transcoder) fail("there is no encoding \"{}\"", escape_bytes(encoding));
  std::string text;
  std::size_t used = 0;
  const bool whole = transcoder->convert(bytes, text, used) == Transcoder::Stop::End;
  transcoder->finish(text, used);
  text.resize(used);
  const std::size_t nul = text.find('\0');
  if (whole && nul == std::string::npos) return text;
  fail("line {} of {} is not {}{}; {}", std::ranges::count(text.substr(0, nul), '\n') + 1, origin, encoding,
       nul == std::string::npos ? "" : " but holds a NUL", remedy);
}

}  // namespace

std::optional<ByteOrderMark> byte_order_mark(std::string_view start) {
  using namespace std::string_view_literals;
  constexpr std::array<ByteOrderMark, 5> kMarks{{{"\xEF\xBB\xBF", "UTF-8"},
                                                 {"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                                 {"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                                 {"\xFF\xFE", "UTF-16LE"},
                                                 {"\xFE\xFF", "UTF-16BE"}}};
  for (const ByteOrderMark& mark : kMarks) {
    if (start.starts_with(mark.bytes)) return mark;
  }
  return std::nullopt;
}

std::string saved_text(std::string_view bytes, std::string_view origin) {
  const bool as_it_is = !byte_order_mark(bytes) || without_bom(bytes).size() < bytes.size();
  return as_it_is ? with_plain_lines(bytes) : decode_saved_text(bytes, {}, origin, {});
}

std::string decode_saved_text(std::string_view bytes, const std::string& encoding, std::string_view origin,
                              std::string_view remedy) {
  const auto mark = byte_order_mark(bytes);
  return with_plain_lines(mark ? decoded(bytes, mark->encoding, origin, "its byte order mark says that it is")
                               : decoded(bytes, encoding, origin, remedy));
}

std::string Lookalike::advice() const {
  if (meant.empty()) return fmt::format("{}; delete it", name);
  return fmt::format("{}; write {}", name, meant == " " ? "a plain space" : meant);
}

const Lookalike* find_lookalike(std::string_view text) {
  static constexpr std::array<Lookalike, 12> kLookalikes{{{"\u00A0", "a no-break space (U+00A0)", " "},
                                                          {"\u202F", "a narrow no-break space (U+202F)", " "},
                                                          {"\u3000", "a full-width space (U+3000)", " "},
                                                          {"\u200B", "a zero-width space (U+200B)", ""},
                                                          {"\uFEFF", "a byte order mark (U+FEFF)", ""},
                                                          {"\u2018", "a curly quote (\u2018)", "'"},
                                                          {"\u2019", "a curly quote (\u2019)", "'"},
                                                          {"\u201C", "a curly quote (\u201C)", "\""},
                                                          {"\u201D", "a curly quote (\u201D)", "\""},
                                                          {"\uFF0C", "a full-width comma (\uFF0C)", ","},
                                                          {"\uFF1A", "a full-width colon (\uFF1A)", ":"},
                                                          {"\uFF1B", "a full-width semicolon (\uFF1B)", ";"}}};
  for (; !text.empty(); text.remove_prefix(1)) {
    if ((text[0] & 0xC0) != 0xC0) continue;
    for (const Lookalike& each : kLookalikes) {
      if (text.starts_with(each.bytes)) return &each;
    }
  }
  return nullptr;
}

}  // namespace etl
