// A line that says "properties" or "json", and then one of Kettle's properties files or etc/etl.json.

#include "fuzz/target.hpp"
#include "home/home.hpp"
#include "home/settings.hpp"
#include "kettle_base/variables.hpp"
#include "support/temp_folder.hpp"

namespace etl::fuzz {
namespace {

std::string escaped_for_properties(std::string_view text) {
  std::string escaped;
  for (const char c : text) escaped += (c & 0x80) != 0 ? std::string(1, c) : fmt::format("\\u{:04x}", int{c});
  return escaped;
}

void check_properties(std::string_view text) {
  const ParameterMap read = kettle::parse_properties(text, "kettle.properties");
  std::string written = "# first\r\n";
  for (const auto& [name, value] : read)
    written += fmt::format("{}={}\r\n", escaped_for_properties(name), escaped_for_properties(value));
  try {
    require(kettle::parse_properties(written, "again") == read, "escapes give the same properties", written);
  } catch (const Error& error) {
    require(false, "escaped properties are read", error.what());
  }
}

Settings settings_from(std::string_view text) {
  static const test::TempFolder kFolder;
  kFolder.write("etc/etl.json", text);
  return Settings::load(Home(kFolder.path()));
}

void check_settings(std::string_view text) {
  const Settings master = settings_from(text);
  try {
    const Settings node = settings_from(master.for_nodes);
    require(node.connections == master.connections && node.params == master.params && node.encoding == master.encoding,
            "a node has the master's settings", master.for_nodes);
  } catch (const Error& error) {
    require(false, "a node takes what the master took", error.what());
  }
}

bool fuzz_settings_file(std::string_view input) {
  take_line(input) == "properties" ? check_properties(input) : check_settings(input);
  return true;
}

const bool kSettingsFileAdded = add_target("settings_file", fuzz_settings_file);

}  // namespace
}  // namespace etl::fuzz
