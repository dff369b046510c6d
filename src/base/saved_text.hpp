#pragma once

// Text files as editors and Windows tools save them.

#include <optional>
#include <string>
#include <string_view>

namespace etl {

// How DOS tools end a file.
inline constexpr char kCtrlZ = '\x1A';

// A file's own declaration of its encoding, which wins over any other.
struct ByteOrderMark {
  std::string_view bytes;
  const char* encoding;
};

std::optional<ByteOrderMark> byte_order_mark(std::string_view start);

// A whole file with LF for its line ends, and no byte order marks or closing Ctrl-Z. A file that starts with a mark
// comes as UTF-8; the bytes of any other are not interpreted. Throws an Error that names `origin` and the line.
std::string saved_text(std::string_view bytes, std::string_view origin);
// The same, but always as UTF-8 without NULs: a file with no mark must be in `encoding`. `remedy` ends the message.
std::string decode_saved_text(std::string_view bytes, const std::string& encoding, std::string_view origin,
                              std::string_view remedy);

// A character that word processors, web pages and input methods put where an ASCII one was meant.
struct Lookalike {
  std::string_view bytes;
  std::string_view name;
  std::string_view meant;  // empty if nothing was

  // Such as "a no-break space (U+00A0); write a plain space".
  std::string advice() const;
};

// The first in a UTF-8 text, or null.
const Lookalike* find_lookalike(std::string_view text);

}  // namespace etl
