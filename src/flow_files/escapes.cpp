#include "flow_files/escapes.hpp"

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <cctype>

#include "base/error.hpp"
#include "rows/values.hpp"

namespace etl::flow {

void append_xml_text(std::string& out, std::string_view text, bool in_attribute) {
  const char* plain = text.begin();
  for (const char* at = plain; at != text.end(); ++at) {
    const auto byte = static_cast<unsigned char>(*at);
    if (byte > '>' && byte != 0xEF) continue;
    const std::string_view three = std::string_view(at, text.end()).substr(0, 3);
    std::string_view entity;
    if (byte == '<' || byte == '>' || byte == '&') {
      entity = byte == '<' ? "&lt;" : byte == '>' ? "&gt;" : "&amp;";
    } else if (byte == '\r') {
      entity = "&#13;";
    } else if (byte == '"' || byte == '\n' || byte == '\t') {
      if (in_attribute) entity = byte == '"' ? "&quot;" : byte == '\n' ? "&#10;" : "&#9;";
    } else if (byte < ' ' || (byte == 0xEF && (three == "\xEF\xBF\xBE" || three == "\xEF\xBF\xBF"))) {
      fail("{} holds a control character, which XML does not allow", data::shown(text));
    }
    if (entity.empty()) continue;
    out.append(plain, at).append(entity);
    plain = at + 1;
  }
  out.append(plain, text.end());
}

bool is_xml_name(std::string_view name) {
  const auto starts = [](unsigned char c) { return std::isalpha(c) != 0 || c == '_' || c >= 0x80; };
  const auto follows = [&](char c) { return starts(c) || data::is_digit(c) || c == '-' || c == '.' || c == ':'; };
  return !name.empty() && starts(name[0]) && std::ranges::all_of(name, follows);
}

void append_utf8(std::string& out, char32_t point) {
  boost::locale::utf::utf_traits<char>::encode(point, std::back_inserter(out));
}

std::string from_utf16(std::u16string_view units) {
  namespace conv = boost::locale::conv;
  try {
    return conv::utf_to_utf<char>(units.begin(), units.end(), conv::stop);
  } catch (const conv::conversion_error&) {
    fail("a text holds half of a character");
  }
}

std::u16string to_utf16(std::string_view text) {
  return boost::locale::conv::utf_to_utf<char16_t>(text.begin(), text.end(), boost::locale::conv::stop);
}

}  // namespace etl::flow
