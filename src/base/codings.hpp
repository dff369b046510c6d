#pragma once

#include <string>
#include <string_view>

namespace etl {

std::string to_base64(std::string_view bytes);
// Stops at the first character that is not of the alphabet.
std::string from_base64(std::string_view text);
// Undoes each %XX of a URL. Any other % stays.
std::string percent_decoded(std::string_view text);

}  // namespace etl
