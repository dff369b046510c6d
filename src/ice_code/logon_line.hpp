#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/saved_text.hpp"
#include "base/text.hpp"

namespace etl {

// The one line of a logon file.
struct LogonLine {
  std::string user;  // perhaps after "system/"
  std::string code;

  static LogonLine parse(std::string_view bytes) {
    const std::string text = saved_text(bytes, "the logon file");
    std::string_view line = trim(text);
    if (line.starts_with('.')) line.remove_prefix(1);
    if (line.ends_with(';')) line.remove_suffix(1);
    const std::size_t blank = line.find_first_of(" \t");
    const std::size_t comma = line.find(',');
    if (comma == std::string_view::npos || blank > comma || to_upper(line.substr(0, blank)) != "LOGON")
      fail("a logon file has the one line .LOGON user,CODE;");
    return {std::string(trim(line.substr(blank, comma - blank))), std::string(trim(line.substr(comma + 1)))};
  }
};

}  // namespace etl
