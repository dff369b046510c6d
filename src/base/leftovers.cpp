#include "base/leftovers.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace etl {

bool is_leftover_name(const std::string& name, std::string_view pattern) {
  struct Kind {
    const char* names;
    std::string_view sign;
  };
  // A table may well be called "part", so that counts only after another extension.
  constexpr std::array<Kind, 9> kKinds{{{"~$*", "~"},
                                        {"*~", "~"},
                                        {"#*#", "#"},
                                        {"*.*.part", ".part"},
                                        {"*.*.partial", ".part"},
                                        {"*.filepart", "filepart"},
                                        {"*.crdownload", "crdownload"},
                                        {"thumbs.db", "thumbs"},
                                        {"desktop.ini", "desktop"}}};
  return std::ranges::any_of(kKinds, [&](const Kind& kind) {
    return ::fnmatch(kind.names, name.c_str(), FNM_CASEFOLD) == 0 &&
           to_lower(pattern).find(kind.sign) == std::string::npos;
  });
}

bool is_leftover(const fs::path& file, std::string_view pattern) {
  const std::string ending = to_lower(file.extension().native());
  std::error_code absent;
  return is_leftover_name(file.filename(), pattern) ||
         ((ending == ".bak" || ending == ".orig") && !to_lower(pattern).ends_with(ending) &&
          fs::is_regular_file(file.parent_path() / file.stem(), absent));
}

}  // namespace etl
