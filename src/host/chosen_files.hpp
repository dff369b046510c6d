#pragma once

#include <fnmatch.h>

#include <algorithm>

#include "base/text.hpp"
#include "host/step_context.hpp"

namespace etl::data {

// The delivery's files that match one of the patterns, or all if there is none. Throws if that leaves no file.
inline std::vector<InputFile> chosen_files(const StepContext& context, const std::vector<std::string>& patterns,
                                           const std::string& table) {
  std::vector<InputFile> files = context.request.files;
  if (files.empty()) fail("there is no data file to load, so {} is left as it is", table);
  const auto matches = [&](const InputFile& file) {
    return std::ranges::any_of(patterns, [&](const std::string& pattern) {
      return ::fnmatch(context.parameters.expand(pattern).c_str(), file.path.filename().c_str(), FNM_CASEFOLD) == 0;
    });
  };
  if (!patterns.empty()) std::erase_if(files, std::not_fn(matches));
  if (files.empty()) fail("no file of the delivery matches {}, so {} is left as it is", join(patterns, " or "), table);
  return files;
}

}  // namespace etl::data
