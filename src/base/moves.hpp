#pragma once

#include <fcntl.h>

#include <cstdio>

#include "base/error.hpp"
#include "base/files.hpp"

namespace etl {

// Throws if the new name is taken.
inline void move_without_replacing(const fs::path& from, const fs::path& to) {
  if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) != 0) {
    fail_errno("cannot move {} to {}", from.native(), to.native());
  }
}

}  // namespace etl
