#pragma once

#include <string>
#include <string_view>

namespace etl::kettle {

std::u32string code_points(std::string_view utf8);
std::string utf8_text(std::u32string_view points);

// The expression for an edit that the Calculator and the string operations share, by either one's code for it in any
// letter case, such as MASK_XML or escapexml. Empty if there is no such edit.
std::string edited_text(std::string_view code, const std::string& text);

}  // namespace etl::kettle
