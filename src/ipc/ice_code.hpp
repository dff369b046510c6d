#pragma once

#include "base/process.hpp"
#include "home/home.hpp"

namespace etl {

inline fs::path ice_code_program() { return install_prefix() / "lib/etlauto/IceCode.exe"; }

// Gives the home the bin/IceCode.exe that old scripts call, unless it has one: a site's own may encode differently.
inline void provide_ice_code(const Home& home) {
  const fs::path path = home.root() / "bin/IceCode.exe";
  if (fs::exists(fs::symlink_status(path))) return;
  make_folders_durably(path.parent_path());
  fs::create_symlink(ice_code_program(), path);
}

}  // namespace etl
