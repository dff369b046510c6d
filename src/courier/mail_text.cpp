#include "courier/mail_text.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>

#include "base/text.hpp"

namespace etl {
namespace {

bool is_printable(unsigned char c) { return c >= ' ' && c < 127; }
std::string escaped(unsigned char c) { return fmt::format("={:02X}", c); }

// RFC 2047. A word ends only between characters.
std::string header_text(const std::string& text) {
  constexpr std::size_t kLongestWord = 40;
  if (std::ranges::all_of(text, is_printable) && text.find("=?") == std::string::npos) return text;
  std::vector<std::string> words(1);
  for (const unsigned char c : text) {
    if (words.back().size() > kLongestWord && (c & 0xC0) != 0x80) words.emplace_back();
    words.back() += c < 128 && std::isalnum(c) != 0 ? std::string(1, static_cast<char>(c)) : escaped(c);
  }
  return "=?utf-8?Q?" + join(words, "?=\r\n =?utf-8?Q?") + "?=";
}

// RFC 2045's quoted-printable.
std::string body_text(std::string_view text) {
  constexpr std::size_t kLongestLine = 75;
  if (text.ends_with('\n')) text.remove_suffix(1);
  std::string body;
  for (const std::string_view line : split(text, '\n')) {
    std::size_t width = 0;
    for (const char& c : line) {
      const bool plain = is_printable(c) && c != '=' && (c != ' ' || &c != &line.back());
      const std::string piece = plain ? std::string(1, c) : escaped(c);
      width += piece.size();
      if (width > kLongestLine) {
        body += "=\r\n";
        width = piece.size();
      }
      body += piece;
    }
    body += "\r\n";
  }
  return body;
}

}  // namespace

std::string mail_text(const Mail& mail) {
  return fmt::format(
      "Date: {:%a, %d %b %Y %H:%M:%S} +0000\r\nFrom: {}\r\nTo: {}\r\nSubject: {}\r\nMessage-ID: <{}{}>\r\n"
      "Auto-Submitted: auto-generated\r\nMIME-Version: 1.0\r\nContent-Type: text/plain; charset=utf-8\r\n"
      "Content-Transfer-Encoding: quoted-printable\r\n\r\n{}",
      fmt::gmtime(std::time(nullptr)), mail.from, join(mail.to, ",\r\n "), header_text(mail.subject), mail.id,
      mail.from.substr(mail.from.find('@')), body_text(mail.text));
}

}  // namespace etl
