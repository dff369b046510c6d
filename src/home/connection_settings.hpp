#pragma once

#include <string>

#include "base/files.hpp"
#include "base/json_fwd.hpp"

namespace etl {

inline constexpr const char* kDefaultConnection = "warehouse";

// One entry of "connections" in etc/etl.json.
struct ConnectionSettings {
  std::string odbc;
  fs::path embedded_file;  // set in place of `odbc` for the embedded SQLite warehouse
  std::string user;
  fs::path password_file;

  bool embedded() const { return !embedded_file.empty(); }
};

ConnectionSettings read_connection_settings(const Json& object, const std::string& where, const fs::path& home);

}  // namespace etl
