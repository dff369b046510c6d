#pragma once

#include <fcntl.h>

#include "base/files.hpp"

namespace etl {

// Opening a folder makes an NFS client check what it remembers of the names in it, and of those that were absent.
inline void look_afresh(const fs::path& folder) { const Fd opened(::open(folder.c_str(), O_RDONLY | O_CLOEXEC)); }

}  // namespace etl
