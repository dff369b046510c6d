#pragma once

#include <cstdint>
#include <string>

#include "base/files.hpp"

namespace etl {

struct Digest {
  std::string hash;        // XXH3, 128 bits
  std::int64_t lines = 0;  // a last one without a newline counts
  bool compressed = false;
  std::string problem;  // why the file could not be read
};

// One pass over the file. It also starts writing the file to disk, and with `sync` waits for that.
// If `stated_records` is given and the lines are more, blank ones are left out of the count.
Digest digest_file(const fs::path& path, std::int64_t stated_records, bool sync);

}  // namespace etl
