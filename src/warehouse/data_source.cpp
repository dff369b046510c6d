#include "warehouse/data_source.hpp"

#include <fcntl.h>
#include <odbcinst.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <cstdlib>

#include "base/error.hpp"
#include "base/saved_text.hpp"
#include "base/text.hpp"

namespace etl::data {
namespace {

constexpr std::size_t kLongestPassword = 4096;

std::string profile_value(const std::string& section, const char* key, const char* file) {
  if (section.empty()) return {};
  std::array<char, 4096> value{};
  SQLGetPrivateProfileString(section.c_str(), key, "", value.data(), value.size(), file);
  return value.data();
}

std::string variable(const std::string& name, std::string_view purpose) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr) fail("the environment variable {} is not set; {}", name, purpose);
  return value;
}

// The SQLite driver has no way to escape a semicolon, but it takes a URI.
std::string file_uri(const fs::path& path) {
  std::string uri = "file:";
  for (const unsigned char c : path.native()) {
    const bool special = std::string_view(";%?#{}= ").find(static_cast<char>(c)) != std::string_view::npos;
    uri += special ? fmt::format("%{:02X}", c) : std::string(1, static_cast<char>(c));
  }
  return uri;
}

// Some drivers keep the braces as part of the value, so there are none but where ODBC asks for them. psqlODBC is one,
// but for a password, which it would otherwise decode as a URL.
bool needs_braces(Driver driver, std::string_view key, std::string_view value) {
  if (driver == Driver::Postgres) return key == "PWD" || value.find(';') != std::string_view::npos;
  return value.find_first_of("[]{}(),;?*=!@ \t\"'") != std::string_view::npos;
}

}  // namespace

std::string read_secret(const fs::path& path, bool check_mode) {
  const Fd file = open_file(path, O_RDONLY);
  struct stat status{};
  if (check_mode && (::fstat(file.get(), &status) != 0 || (status.st_mode & 077) != 0)) {
    fail("others can open the password file {0}; run: chmod 600 {0}", path.native());
  }
  const std::string text = saved_text(read_all(file.get(), path, kLongestPassword), path.native());
  return text.substr(0, text.find_last_not_of('\n') + 1);
}

std::string read_password(const ConnectionSettings& settings) {
  if (!settings.password_file.empty()) return read_secret(settings.password_file, true);
  if (!settings.password_env.empty()) return variable(settings.password_env, "it should hold the password");
  if (settings.password_credential.empty()) return {};
  const fs::path folder = variable("CREDENTIALS_DIRECTORY", "systemd sets it for a unit with LoadCredential=");
  return read_secret(folder / settings.password_credential, false);
}

DataSource::DataSource(const ConnectionSettings& settings) {
  parse(settings.embedded() ? "Driver=SQLite3;Database=" + file_uri(settings.embedded_file) : settings.odbc);
  const std::string name = find({"Driver"});
  const std::string library = to_lower(name + " " + profile_value(name, "Driver", "odbcinst.ini"));
  constexpr std::array<std::pair<std::string_view, Driver>, 3> kLibraries{
      {{"sqlite3odbc", Driver::Sqlite}, {"psqlodbc", Driver::Postgres}, {"maodbc", Driver::Mariadb}}};
  for (const auto& [part, driver] : kLibraries) {
    if (library.find(part) != std::string::npos) driver_ = driver;
  }
  if (!settings.user.empty()) set("UID", settings.user);
  if (const std::string password = read_password(settings); !password.empty()) set("PWD", password);
}

void DataSource::parse(std::string_view text) {
  while (!(text = trim(text)).empty()) {
    const std::size_t equals = text.find_first_of("=;");
    if (equals == 0 && text[0] == ';') {
      text.remove_prefix(1);
      continue;
    }
    if (equals == std::string_view::npos || text[equals] == ';') {
      fail("an ODBC connection string is made of KEY=value pairs between semicolons, as in DSN=dw");
    }
    Attribute& added = attributes_.emplace_back(Attribute{std::string(trim(text.substr(0, equals)))});
    text = trim(text.substr(equals + 1));
    std::size_t end = std::min(text.find(';'), text.size());
    if (text.starts_with('{')) {
      for (end = 1; end < text.size() && (text[end] != '}' || text.substr(end).starts_with("}}")); ++end) {
        if (text[end] == '}') ++end;
        added.value += text[end];
      }
      if (end++ == text.size()) fail("a {{ in the ODBC connection string is never closed");
    } else {
      added.value = trim(text.substr(0, end));
    }
    added.written = trim(text.substr(0, end));
    text.remove_prefix(end);
  }
}

const DataSource::Attribute* DataSource::attribute(std::string_view key) const {
  const auto found =
      std::ranges::find(attributes_, to_lower(key), [](const Attribute& each) { return to_lower(each.key); });
  return found == attributes_.end() ? nullptr : &*found;
}

void DataSource::set(const std::string& key, const std::string& value) {
  std::erase_if(attributes_, [&](const Attribute& each) { return to_lower(each.key) == to_lower(key); });
  std::string written;
  for (const char c : value) written.append(c == '}' ? 2 : 1, c);
  attributes_.push_back({key, value, needs_braces(driver_, key, value) ? "{" + written + "}" : value});
}

void DataSource::suggest(const std::string& key, const std::string& value) {
  if (attribute(key) == nullptr) set(key, value);
}

std::string DataSource::find(std::initializer_list<const char*> keys) const {
  for (const char* key : keys) {
    if (const Attribute* found = attribute(key)) return found->value;
  }
  const Attribute* dsn = attribute("DSN");
  for (const char* key : keys) {
    if (std::string value = profile_value(dsn != nullptr ? dsn->value : "", key, "odbc.ini"); !value.empty())
      return value;
  }
  return {};
}

std::string DataSource::connection_string() const {
  std::string text;
  for (const Attribute& each : attributes_) text += fmt::format("{}={};", each.key, each.written);
  return text;
}

std::string DataSource::scrub(std::string message) const {
  const std::string password = find({"PWD", "Password"});
  if (!password.empty()) boost::replace_all(message, password, "***");
  return message;
}

}  // namespace etl::data
