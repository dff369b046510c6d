#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "teradata_script/script_reader.hpp"

namespace etl::data {

// iconv's name for a session character set of Teradata. ASCII passes any bytes through, so it gives "", which stands
// for the home's encoding. Nothing if it is unknown.
std::optional<std::string> encoding_of_charset(std::string_view charset);
// Reads the name after SESSION CHARSET, and throws if it is unknown.
void take_charset(ScriptReader& in);
// The encoding that a line of the script sets, or "". It is asked before the script can be decoded.
std::string declared_encoding(std::string_view bytes);
// As UTF-8. Throws with the first line that is not in the encoding.
std::string decode_script(std::string_view bytes, const std::string& encoding);

}  // namespace etl::data
