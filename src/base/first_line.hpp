#pragma once

#include "base/saved_text.hpp"

namespace etl {

// What a file that holds one password, token or URL says, however an editor saved it.
inline std::string first_line(std::string_view content, std::string_view origin) {
  const std::string text = saved_text(content, origin);
  return text.substr(0, text.find('\n'));
}

}  // namespace etl
