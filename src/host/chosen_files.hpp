#pragma once

#include <fnmatch.h>

#include <algorithm>

#include "base/text.hpp"
#include "host/step_context.hpp"

namespace etl::data {

// Those whose names match one of the patterns in any letter case, or all if there is none.
template <typename Expander>
std::vector<InputFile> files_matching(std::vector<InputFile> files, const std::vector<std::string>& patterns,
                                      const Expander& parameters) {
  const auto matches = [&](const InputFile& file) {
    return std::ranges::any_of(patterns, [&](const std::string& pattern) {
      return ::fnmatch(parameters.expand(pattern).c_str(), file.path.filename().c_str(), FNM_CASEFOLD) == 0;
    });
  };
  if (!patterns.empty()) std::erase_if(files, std::not_fn(matches));
  return files;
}

// The same of the step's delivery. Throws if that leaves no file.
inline std::vector<InputFile> chosen_files(const StepContext& context, const std::vector<std::string>& patterns,
                                           const std::string& table) {
  if (context.request.files.empty()) fail("there is no data file to load, so {} is left as it is", table);
  std::vector<InputFile> files = files_matching(context.request.files, patterns, context.parameters);
  if (files.empty()) fail("no file of the delivery matches {}, so {} is left as it is", join(patterns, " or "), table);
  return files;
}

}  // namespace etl::data
