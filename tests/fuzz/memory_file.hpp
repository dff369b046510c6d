#pragma once

#include <sys/mman.h>

#include "base/error.hpp"
#include "base/files.hpp"

namespace etl::fuzz {

// For readers that want a path.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes = {}) : file_(::memfd_create("input", MFD_CLOEXEC)) {
    write_all(file_.get(), bytes, path());
  }
  fs::path path() const { return fmt::format("/proc/self/fd/{}", file_.get()); }

 private:
  Fd file_;
};

}  // namespace etl::fuzz
