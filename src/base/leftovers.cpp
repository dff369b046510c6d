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
  // Data may well be called ACCT.20240601.part or ACCT.DAT.PART, so only the tools' own spelling counts.
  constexpr std::array<Kind, 8> kKinds{{{"~$*", "~"},
                                        {"*~", "~"},
                                        {"#*#", "#"},
                                        {"*.*[A-Za-z].part", ".part"},
                                        {"*.filepart", "filepart"},
                                        {"*.crdownload", "crdownload"},
                                        {"Thumbs.db", "thumbs"},
                                        {"[Dd]esktop.ini", "desktop"}}};
  return std::ranges::any_of(kKinds, [&](const Kind& kind) {
    return ::fnmatch(kind.names, name.c_str(), 0) == 0 && to_lower(pattern).find(kind.sign) == std::string::npos;
  });
}

bool is_leftover(const fs::path& file, std::string_view pattern) {
  const std::string ending = file.extension();
  std::error_code absent;
  return is_leftover_name(file.filename(), pattern) ||
         ((ending == ".bak" || ending == ".orig") && !to_lower(pattern).ends_with(ending) &&
          fs::is_regular_file(file.parent_path() / file.stem(), absent));
}

}  // namespace etl
