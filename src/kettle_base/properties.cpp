#include <charconv>

#include "base/error.hpp"
#include "base/saved_text.hpp"
#include "base/text.hpp"
#include "formats/encoding.hpp"
#include "kettle_base/variables.hpp"

namespace etl::kettle {
namespace {

// Takes a run of \uXXXX, which together are UTF-16, off the front of `text`.
std::string take_code_units(std::string_view& text) {
  std::string units;
  for (; text.starts_with("\\u"); text.remove_prefix(6)) {
    unsigned unit = 0;
    if (text.size() < 6 || std::from_chars(text.data() + 2, text.data() + 6, unit, 16).ptr != text.data() + 6)
      fail(R"(\u must be followed by four hexadecimal digits; write a backslash as \\)");
    units += {static_cast<char>(unit >> 8), static_cast<char>(unit & 0xFF)};
  }
  std::string decoded;
  if (!data::Encoding("UTF-16BE").decode(units, decoded)) fail(R"(a \u escape is not a character)");
  return decoded;
}

// Takes text off the front, up to one of `ends`. Blanks at its end are dropped unless they are escaped.
std::string take_unescaped(std::string_view& text, std::string_view ends) {
  std::string result;
  std::size_t kept = 0;
  while (!text.empty() && ends.find(text[0]) == std::string_view::npos) {
    const bool blank = trim(text.substr(0, 1)).empty();
    if (text.starts_with("\\u")) {
      result += take_code_units(text);
    } else if (text[0] == '\\' && text.size() > 1) {
      const std::size_t control = std::string_view("tnrf").find(text[1]);
      result += control == std::string_view::npos ? text[1] : "\t\n\r\f"[control];
      text.remove_prefix(2);
    } else {
      result += text[0];
      text.remove_prefix(1);
    }
    if (!blank) kept = result.size();
  }
  return result.substr(0, kept);
}

std::string_view without_indent(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\f"), text.size()));
}

void add_property(std::string_view line, ParameterMap& properties) {
  if (!data::is_valid_utf8(line) || line.find('\0') != std::string_view::npos)
    fail(R"(it is not UTF-8; save the file as UTF-8, or use \uXXXX)");
  const std::string name = take_unescaped(line, "=: \t\f");
  line = without_indent(line);
  if (line.starts_with('=') || line.starts_with(':')) line = without_indent(line.substr(1));
  properties[name] = take_unescaped(line, {});
}

}  // namespace

ParameterMap parse_properties(std::string_view text, const std::string& origin) {
  ParameterMap properties;
  std::string logical;
  const std::string plain = saved_text(text, origin);
  text = plain;
  for (int number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = without_indent(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
    if (logical.empty() && (line.empty() || line[0] == '#' || line[0] == '!')) continue;
    const bool continued = (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1;
    logical += line.substr(0, line.size() - (continued ? 1 : 0));
    if (continued && !text.empty()) continue;
    try {
      add_property(logical, properties);
    } catch (const Error& error) {
      fail("{}: line {}: {}", origin, number, error.what());
    }
    logical.clear();
  }
  return properties;
}

}  // namespace etl::kettle
