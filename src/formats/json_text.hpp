#pragma once

#include <string>
#include <string_view>

namespace etl::data {

// Adds valid UTF-8 as a JSON string, with its quotes.
void append_json_text(std::string& out, std::string_view text);

}  // namespace etl::data
