#include "expression/unicode.hpp"

#include <utf8proc.h>

#include <array>

namespace etl::flow {
namespace {

template <char kFirst, char kLast>
std::string_view change_case(std::string_view text, std::string& scratch,
                             utf8proc_int32_t (*change)(utf8proc_int32_t)) {
  std::string changed;
  changed.reserve(text.size());
  while (!text.empty()) {
    const char byte = text[0];
    utf8proc_int32_t point = -1;
    const auto* units = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
    const auto size = (byte & 0x80) == 0 ? 0 : utf8proc_iterate(units, std::ssize(text), &point);
    if (size > 0) {
      std::array<char, 4> made;
      changed.append(made.data(),
                     utf8proc_encode_char(change(point), reinterpret_cast<utf8proc_uint8_t*>(made.data())));
    } else {
      changed += byte >= kFirst && byte <= kLast ? static_cast<char>(byte ^ 0x20) : byte;
    }
    text.remove_prefix(size > 0 ? size : 1);
  }
  return scratch = std::move(changed);
}

std::size_t bytes_of_characters(std::string_view text, std::size_t count) {
  if (count >= text.size()) return text.size();
  std::size_t at = 0;
  for (; count > 0 && at < text.size(); --count) {
    ++at;
    while (at < text.size() && (text[at] & 0xC0) == 0x80) ++at;
  }
  return at;
}

// The library gives the capital sharp s, which no one writes.
utf8proc_int32_t upper_point(utf8proc_int32_t point) { return point == U'ß' ? point : utf8proc_toupper(point); }

}  // namespace

std::string_view upper_case(std::string_view text, std::string& scratch) {
  return change_case<'a', 'z'>(text, scratch, upper_point);
}

std::string_view lower_case(std::string_view text, std::string& scratch) {
  return change_case<'A', 'Z'>(text, scratch, utf8proc_tolower);
}

std::string_view characters(std::string_view text, std::size_t skip, std::size_t count) {
  text.remove_prefix(bytes_of_characters(text, skip));
  return text.substr(0, bytes_of_characters(text, count));
}

}  // namespace etl::flow
