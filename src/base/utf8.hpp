#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace etl {

inline bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; });
}

// As many whole characters as fit in so many bytes.
inline std::string_view leading_characters(std::string_view text, std::size_t most_bytes) {
  while (most_bytes > 0 && most_bytes < text.size() && (text[most_bytes] & 0xC0) == 0x80) --most_bytes;
  return text.substr(0, most_bytes);
}

// The same, followed by "..." if that is not all.
inline std::string shortened(std::string_view text, std::size_t most_bytes) {
  return std::string(leading_characters(text, most_bytes)).append(text.size() > most_bytes ? "..." : "");
}

// Control characters become spaces: text from senders and databases must not end a line or drive a terminal.
inline std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return text;
}

}  // namespace etl
