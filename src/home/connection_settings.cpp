#include "home/connection_settings.hpp"

#include "base/object_reader.hpp"
#include "base/text.hpp"

namespace etl {
namespace {

bool holds_password(std::string_view odbc) {
  for (const std::string_view attribute : split(odbc, ';')) {
    const std::size_t equals = attribute.find('=');
    const std::string key = to_lower(trim(attribute.substr(0, equals)));
    if ((key == "pwd" || key == "password") && !trim(attribute.substr(equals + 1)).empty()) return true;
  }
  return false;
}

}  // namespace

ConnectionSettings read_connection_settings(const Json& object, const std::string& where, const fs::path& home) {
  const ObjectReader reader(object, where,
                            {"odbc", "user", "password_file", "password_env", "password_credential", "path", "inserts",
                             "dialect", "lock_timeout"});
  ConnectionSettings settings{.odbc = reader.required_text("odbc"), .user = reader.text("user")};
  if (holds_password(settings.odbc)) {
    reader.reject("odbc", R"(must not hold a password; use "password_file", "password_credential" or "password_env")");
  }
  int sources = 0;
  for (const std::string_view key : {"password_file", "password_env", "password_credential"}) {
    if (reader.has(key) && ++sources > 1) reader.reject(key, "is a second source for the password; give one");
  }
  if (reader.has("password_file")) settings.password_file = home / reader.required_text("password_file");
  settings.password_env = reader.text("password_env");
  settings.password_credential = reader.text("password_credential");
  settings.generic = reader.choice("path", {"fast", "generic"}) == 1;
  settings.inserts = static_cast<InsertStyle>(reader.choice("inserts", {"auto", "arrays", "multi_row"}));
  const std::size_t dialect = reader.choice(
      "dialect", {"auto", "sqlite", "postgresql", "mariadb", "teradata", "oracle", "sqlserver", "db2", "standard"});
  if (dialect != 0) settings.dialect = reader.text("dialect");
  settings.lock_timeout = reader.duration("lock_timeout", 0);
  return settings;
}

}  // namespace etl
