#include "formats/json_text.hpp"

#include <fmt/format.h>

namespace etl::data {

void append_json_text(std::string& out, std::string_view text) {
  constexpr std::string_view kMeant = "\"\\\n\r\t\b\f";
  constexpr std::string_view kWritten = "\"\\nrtbf";
  out += '"';
  const char* plain = text.begin();
  for (const char* at = plain; at != text.end(); ++at) {
    if (static_cast<unsigned char>(*at) >= ' ' && *at != '"' && *at != '\\') continue;
    out.append(plain, at).push_back('\\');
    const std::size_t known = kMeant.find(*at);
    out += known == kMeant.npos ? fmt::format("u{:04x}", static_cast<int>(*at)) : std::string{kWritten[known]};
    plain = at + 1;
  }
  out.append(plain, text.end()).push_back('"');
}

}  // namespace etl::data
