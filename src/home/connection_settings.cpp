#include "home/connection_settings.hpp"

#include "base/object_reader.hpp"

namespace etl {

ConnectionSettings read_connection_settings(const Json& object, const std::string& where, const fs::path& home) {
  const ObjectReader reader(object, where, {"odbc", "user", "password_file"});
  ConnectionSettings settings{.odbc = reader.required_text("odbc"), .user = reader.text("user")};
  if (reader.has("password_file")) settings.password_file = home / reader.required_text("password_file");
  return settings;
}

}  // namespace etl
