#pragma once

#include <algorithm>
#include <string_view>

namespace etl {

// Whether it can go into SMTP commands and headers as it is.
inline bool is_bare_address(std::string_view address) {
  return std::ranges::all_of(address, [](char c) { return c > ' ' && c < 127; }) &&
         std::ranges::count(address, '@') == 1 && address.find_first_of("<>,;\"()") == std::string_view::npos;
}

}  // namespace etl
