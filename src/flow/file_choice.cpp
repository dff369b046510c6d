#include "flow/file_choice.hpp"

#include <glob.h>

#include <algorithm>

#include "base/json.hpp"
#include "base/leftovers.hpp"
#include "base/text.hpp"
#include "expression/expression.hpp"
#include "host/chosen_files.hpp"

namespace etl::flow {
namespace {

std::vector<fs::path> matching_paths(const Context& context, const std::string& pattern) {
  const fs::path& folder = context.folder;
  if (fs::exists(folder / pattern)) return {folder / pattern};
  // The folder's own name is no pattern.
  std::string literal;
  for (const char c : folder.native()) literal.append(std::strchr("*?[\\", c) != nullptr ? "\\" : "").push_back(c);
  glob_t found{};
  ::glob((fs::path(literal) / pattern).c_str(), 0, nullptr, &found);
  std::vector<fs::path> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  ::globfree(&found);
  std::erase_if(paths, [&](const fs::path& path) {
    const bool leftover = is_leftover(path, fs::path(pattern).filename().native());
    if (leftover && !context.checking())
      context.session.step.log("passing over {}: {}", escape_bytes(path.native()), kLeftover);
    return leftover || fs::is_directory(path);
  });
  return paths;
}

[[noreturn]] void lacks_files(const Context& context, const std::string& problem) {
  if (context.checking()) throw NotYetKnown(problem);
  throw Error(problem);
}

}  // namespace

FileChoice::FileChoice(const ObjectReader& options, std::string_view key)
    : delivery_(options.has(key) && *options.find(key) == true), patterns_(options.texts(delivery_ ? "files" : key)) {
  if (!delivery_ && patterns_.empty()) options.reject(key, "must name files, or be true for those of the delivery");
  if (!delivery_ && key != "files" && options.has("files")) options.reject("files", "chooses only among a delivery");
}

std::vector<ChosenFile> FileChoice::files(const Context& context) const {
  std::vector<ChosenFile> files;
  if (delivery_) {
    for (const InputFile& file : data::files_matching(context.session.step.request.files, patterns_, context))
      files.push_back({file.path, file.records});
    if (files.empty()) {
      lacks_files(context, patterns_.empty() ? "there is no delivered file to read; by hand, name them with --input"
                                             : "no file of the delivery matches " + join(patterns_, " or "));
    }
    return files;
  }
  for (const std::string& pattern : patterns_) {
    const std::vector<fs::path> paths = matching_paths(context, context.expand(pattern));
    if (paths.empty()) lacks_files(context, "there is no file " + context.path(pattern).native());
    for (const fs::path& path : paths) files.push_back({path});
  }
  return files;
}

data::Dataset FileChoice::dataset() const {
  return {delivery_ ? data::Dataset::Sort::Delivery : data::Dataset::Sort::File, {}, join(patterns_, ", ")};
}

}  // namespace etl::flow
