#pragma once

#include <string>

#include "base/files.hpp"

namespace etl {

// How a script was saved that a shell may misread. A program, or a file that cannot be read, has no flaw.
struct ScriptFlaw {
  std::string message;  // empty if there is none
  bool fatal = false;   // it cannot even start
};

ScriptFlaw script_flaw(const fs::path& file);
// For a script that has failed: throws its flaw, if it has one.
void require_unix_script(const fs::path& file);

}  // namespace etl
