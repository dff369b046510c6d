#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/transcoder.hpp"

namespace etl::data {

// Stands in decoded text for a byte that the encoding does not allow, or a NUL. UTF-8 never contains it.
inline constexpr char kBadByte = '\xFF';
inline constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

bool is_known_encoding(const std::string& name);
bool is_utf8_name(std::string_view name);

// Converts between an encoding and UTF-8. It never substitutes a character.
class Encoding {
 public:
  explicit Encoding(std::string name);

  const std::string& name() const { return name_; }
  // The bytes of a line feed.
  const std::string& newline() const { return newline_; }

  // Decodes whole lines into `text`. Returns false if it holds any kBadByte.
  bool decode(std::string_view bytes, std::string& text);
  // Empty if the encoding lacks a character. Each result is whole, and only the first has a byte order mark.
  std::optional<std::string> encode(std::string_view text);

 private:
  std::string name_;
  std::optional<Transcoder> decoder_;  // none for UTF-8, which is only checked
  std::optional<Transcoder> encoder_;
  std::string newline_ = "\n";
};

bool is_valid_utf8(std::string_view text);

}  // namespace etl::data
