#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "home/connection_settings.hpp"

namespace etl::data {

enum class Driver : std::uint8_t { Other, Sqlite, Postgres, Mariadb };

// The text of a file that holds a password. With `check_mode`, a file that others can open is an error.
std::string read_secret(const fs::path& path, bool check_mode);
// From wherever the settings say it is; empty if nowhere.
std::string read_password(const ConnectionSettings& settings);

// A connection string with its password, and behind it the DSN that it names.
class DataSource {
 public:
  explicit DataSource(const ConnectionSettings& settings);

  Driver driver() const { return driver_; }
  // The value of the first of these keys that the string has, or else the DSN.
  std::string find(std::initializer_list<const char*> keys) const;
  void set(const std::string& key, const std::string& value);
  // Adds a key, unless the string has it.
  void suggest(const std::string& key, const std::string& value);

  bool states_password() const { return attribute("PWD") != nullptr || attribute("Password") != nullptr; }
  // For SQLDriverConnect, and never to be shown.
  std::string connection_string() const;
  // Takes the password out of a driver's message.
  std::string scrub(std::string message) const;

 private:
  struct Attribute {
    std::string key;
    std::string value;
    std::string written;  // the value with its braces
  };

  void parse(std::string_view text);
  const Attribute* attribute(std::string_view key) const;

  std::vector<Attribute> attributes_;
  Driver driver_ = Driver::Other;
};

}  // namespace etl::data
