#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>
#include <random>

#include "base/codings.hpp"
#include "base/text.hpp"
#include "transfer/mail.hpp"

namespace etl::transfer {
namespace {

bool is_printable(unsigned char c) { return c >= ' ' && c < 127; }
std::string escaped(unsigned char c) { return fmt::format("={:02X}", c); }

// RFC 2047. A word ends only between characters.
std::string encoded_words(const std::string& text) {
  constexpr std::size_t kLongestWord = 40;
  std::vector<std::string> words(1);
  for (const unsigned char c : text) {
    if (words.back().size() > kLongestWord && (c & 0xC0) != 0x80) words.emplace_back();
    words.back() += c < 128 && std::isalnum(c) != 0 ? std::string(1, static_cast<char>(c)) : escaped(c);
  }
  return "=?utf-8?Q?" + join(words, "?=\r\n =?utf-8?Q?") + "?=";
}

std::string header_text(const std::string& text) {
  constexpr std::size_t kLongestPlain = 900;
  const bool plain = std::ranges::all_of(text, is_printable) && text.find("=?") == std::string::npos;
  return plain && text.size() < kLongestPlain ? text : encoded_words(text);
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

std::string attachment_part(const Attachment& attachment) {
  constexpr std::size_t kLineLength = 76;
  std::string part = fmt::format(
      "Content-Type: application/octet-stream\r\nContent-Disposition: attachment;\r\n filename*=utf-8''{}\r\n"
      "Content-Transfer-Encoding: base64\r\n\r\n",
      url_escape(attachment.name));
  const std::string text = to_base64(attachment.bytes);
  for (std::size_t at = 0; at < text.size(); at += kLineLength) part.append(text, at, kLineLength) += "\r\n";
  return part;
}

std::string content_of(const Mail& mail) {
  std::string text =
      fmt::format("Content-Type: text/{}; charset=utf-8\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n{}",
                  mail.html ? "html" : "plain", body_text(mail.text));
  if (mail.attachments.empty()) return text;
  // Neither encoding can produce =_.
  std::string parts = "Content-Type: multipart/mixed; boundary=\"=_part\"\r\n\r\n--=_part\r\n" + text;
  for (const Attachment& attachment : mail.attachments) parts += "\r\n--=_part\r\n" + attachment_part(attachment);
  return parts += "\r\n--=_part--\r\n";
}

}  // namespace

std::string mail_text(const Mail& mail) {
  std::string head = fmt::format("Date: {:%a, %d %b %Y %H:%M:%S} +0000\r\n", fmt::gmtime(std::time(nullptr)));
  const auto add = [&](std::string_view name, const std::string& value) {
    if (!value.empty()) head += fmt::format("{}: {}\r\n", name, value);
  };
  add("From", mail.from_name.empty() ? mail.from : fmt::format("{} <{}>", encoded_words(mail.from_name), mail.from));
  add("To", join(mail.to, ",\r\n "));
  add("Cc", join(mail.cc, ",\r\n "));
  add("Reply-To", join(mail.reply_to, ",\r\n "));
  add("Subject", header_text(mail.subject));
  const std::string id = mail.id.empty() ? fmt::format("{}.{:x}", wall_clock(), std::random_device()()) : mail.id;
  add("Message-ID", fmt::format("<{}{}>", id, mail.from.substr(mail.from.find('@'))));
  add("Auto-Submitted", "auto-generated");
  for (const auto& [name, value] : mail.headers) add(name, header_text(value));
  add("MIME-Version", "1.0");
  return head + content_of(mail);
}

}  // namespace etl::transfer
