#pragma once

#include <string>
#include <string_view>

namespace etl {

// Every byte is a character in it, so any file survives the trip to UTF-8 and back.
inline constexpr const char* kBytewiseEncoding = "iso-8859-1";

struct Converted {
  std::string text;  // up to the first byte that could not be converted
  bool whole = false;
};

// Throws a UsageError if there is no such encoding.
Converted convert_text(std::string_view bytes, const std::string& from, const std::string& to);

struct Decoded {
  std::string text;
  std::string encoding;
};

// As UTF-8 if it is that, else in the home's encoding, else bytewise.
Decoded decode_text(std::string_view bytes, const std::string& home_encoding);

}  // namespace etl
