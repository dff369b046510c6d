#pragma once

#include <string>
#include <string_view>

#include "formats/json_text.hpp"

namespace etl::flow {

using data::append_json_text;

// Fit for an element, or for an attribute in double quotes. A character that XML cannot hold is an Error.
void append_xml_text(std::string& out, std::string_view text, bool in_attribute = false);
bool is_xml_name(std::string_view name);

void append_utf8(std::string& out, char32_t point);
// An Error if half of a pair stands alone.
std::string from_utf16(std::u16string_view units);
std::u16string to_utf16(std::string_view text);

}  // namespace etl::flow
