#pragma once

#include "base/files.hpp"

namespace etl {

// Throws if the file is a script saved as Windows does, which a shell would misread and the kernel not start. Says
// nothing of a program, or of a file that cannot be read.
void require_unix_script(const fs::path& file);

}  // namespace etl
