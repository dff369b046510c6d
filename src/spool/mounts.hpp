#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include "base/error.hpp"
#include "base/files.hpp"

namespace etl {

// A file can be renamed only between folders for which this is the same.
inline std::uint64_t mount_of(const fs::path& path) {
  struct statx status{};
  if (::statx(AT_FDCWD, path.c_str(), 0, STATX_MNT_ID, &status) != 0) fail_errno("cannot look at {}", path.native());
  return status.stx_mnt_id;
}

}  // namespace etl
