#pragma once

#include <map>
#include <string>

#include "base/transcoder.hpp"

namespace etl::test {

inline std::string with_line_end(std::string_view text, std::string_view line_end) {
  std::string changed;
  for (const char& c : text) changed += c == '\n' ? line_end : std::string_view(&c, 1);
  return changed;
}

inline std::string in_encoding(const std::string& text, const std::string& encoding) {
  std::string bytes;
  std::size_t used = 0;
  std::string_view left = text;
  Transcoder::open("UTF-8", encoding).value().convert(left, bytes, used);
  return bytes.substr(0, used);
}

// As PowerShell's > writes it.
inline std::string as_utf16(std::string_view text) {
  return in_encoding("\uFEFF" + with_line_end(text, "\r\n"), "UTF-16LE");
}

// A UTF-8 text that ends with a line feed, in each way of saving it that must change nothing.
inline std::map<std::string, std::string> saved_forms(const std::string& text) {
  const std::string windows = with_line_end(text, "\r\n");
  const std::size_t second = text.find('\n') + 1;
  return {{"clean", text},
          {"CRLF", windows},
          {"CRLF twice converted", with_line_end(text, "\r\r\n")},
          {"CR", with_line_end(text, "\r")},
          {"LF and CRLF", text.substr(0, second) + with_line_end(text.substr(second), "\r\n")},
          {"Ctrl-Z", windows + "\x1A"},
          {"Ctrl-Z on the last line", text.substr(0, text.size() - 1) + "\x1A"},
          {"UTF-8 with a mark", "\uFEFF" + windows},
          {"two files joined", "\uFEFF" + text.substr(0, second) + "\uFEFF" + text.substr(second)},
          {"UTF-16", as_utf16(text)},
          {"UTF-16 with CR", in_encoding("\uFEFF" + with_line_end(text, "\r"), "UTF-16LE")},
          {"UTF-16 big-endian", in_encoding("\uFEFF" + windows + "\x1A", "UTF-16BE")},
          {"UTF-32", in_encoding("\uFEFF" + windows, "UTF-32LE")}};
}

}  // namespace etl::test
