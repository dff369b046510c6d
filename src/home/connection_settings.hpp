#pragma once

#include <cstdint>
#include <string>

#include "base/files.hpp"
#include "base/json_fwd.hpp"
#include "base/time.hpp"

namespace etl {

inline constexpr const char* kDefaultConnection = "warehouse";

// How the generic path sends rows.
enum class InsertStyle : std::uint8_t { ByDatabase, Arrays, MultiRow };

// One entry of "connections" in etc/etl.json.
struct ConnectionSettings {
  std::string name;  // for messages
  std::string odbc;
  fs::path embedded_file;  // set in place of `odbc` for the embedded SQLite warehouse
  std::string user;
  // At most one of these three says where the password is. It is read only to connect.
  fs::path password_file;
  std::string password_env;
  std::string password_credential;
  bool generic = false;  // use only standard ODBC
  InsertStyle inserts = InsertStyle::ByDatabase;
  std::string dialect;      // empty follows the name that the database gives itself
  Millis lock_timeout = 0;  // 0 leaves it to the database

  bool embedded() const { return !embedded_file.empty(); }
  bool operator==(const ConnectionSettings&) const = default;
  bool same_but_for_name(ConnectionSettings other) const {
    other.name = name;
    return *this == other;
  }
};

ConnectionSettings read_connection_settings(const Json& object, const std::string& where, const fs::path& home);

}  // namespace etl
