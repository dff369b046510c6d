#include "home/kettle_settings.hpp"

#include "base/json.hpp"
#include "base/object_reader.hpp"

namespace etl {
namespace {

std::map<std::string, std::string> read_name_map(const ObjectReader& reader, std::string_view key) {
  std::map<std::string, std::string> names;
  for (const auto& [name, value] : reader.members(key)) {
    if (name.empty()) reader.reject(key, "has an empty name");
    const Json entry{{name, *value}};
    names[name] = ObjectReader(entry, reader.where(key), {name}).required_text(name);
  }
  return names;
}

}  // namespace

KettleSettings KettleSettings::read(const ObjectReader& settings, const fs::path& home) {
  KettleSettings kettle;
  const Json* object = settings.find("kettle");
  if (object == nullptr) return kettle;
  const ObjectReader reader(*object, settings.where("kettle"),
                            {"properties", "repository", "ca_file", "paths", "connections", "own_connections"});
  if (reader.has("properties")) kettle.properties = home / reader.required_text("properties");
  if (reader.has("repository")) kettle.repository = home / reader.required_text("repository");
  if (reader.has("ca_file")) kettle.ca_file = home / reader.required_text("ca_file");
  for (const auto& [start, folder] : read_name_map(reader, "paths")) kettle.paths[start] = home / folder;
  kettle.connections = read_name_map(reader, "connections");
  kettle.own_connections = reader.flag("own_connections");
  return kettle;
}

}  // namespace etl
