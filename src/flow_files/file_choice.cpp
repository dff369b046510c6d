#include "flow_files/file_choice.hpp"

#include <glob.h>

#include "host/step_context.hpp"

namespace etl::flow {

std::vector<fs::path> choose_files(const Context& context, const std::vector<std::string>& patterns) {
  std::vector<fs::path> files;
  for (const std::string& pattern : patterns) {
    const fs::path path = context.path(pattern);
    if (pattern == "delivery") {
      for (const InputFile& file : context.session.step.request.files) files.push_back(file.path);
    } else if (fs::exists(path)) {
      files.push_back(path);
    } else {
      glob_t found{};
      const std::unique_ptr<glob_t, void (*)(glob_t*)> guard(&found, ::globfree);
      if (::glob(path.c_str(), 0, nullptr, &found) != 0) fail("there is no file {}", path.native());
      files.insert(files.end(), found.gl_pathv, found.gl_pathv + found.gl_pathc);
    }
  }
  return files;
}

data::Compression compression_for(const fs::path& path) {
  if (path.extension() == ".gz") return data::Compression::Gzip;
  return path.extension() == ".zst" ? data::Compression::Zstd : data::Compression::None;
}

}  // namespace etl::flow
