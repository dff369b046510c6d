#pragma once

#include <string>

#include "base/files.hpp"

namespace etl {

// Copies what is left of `input`, which may be a pipe, and syncs `output`. The paths are for messages.
inline void copy_durably(const Fd& input, const fs::path& from, const Fd& output, const fs::path& to) {
  std::string block(std::size_t{1} << 16, '\0');
  while (const std::size_t size = read_some(input.get(), block.data(), block.size(), from))
    write_all(output.get(), {block.data(), size}, to);
  sync_fd(output.get(), to);
}

}  // namespace etl
