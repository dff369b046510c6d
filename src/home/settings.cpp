#include "home/settings.hpp"

#include <iconv.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/object_reader.hpp"
#include "base/text.hpp"
#include "home/alert_settings.hpp"
#include "home/network_settings.hpp"

namespace etl {
namespace {

constexpr int kMostSlots = 10000;

std::string read_encoding(const ObjectReader& reader, const std::string& fallback) {
  if (!reader.has("encoding")) return fallback;
  std::string name = reader.required_text("encoding");
  iconv_t converter = ::iconv_open("UTF-8", name.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    reader.reject("encoding", fmt::format("cannot be \"{}\"; `iconv -l` lists the known names", name));
  }
  ::iconv_close(converter);
  return name;
}

}  // namespace

Settings Settings::load(const Home& home) {
  const fs::path file = home.settings_file();
  const Json document = fs::exists(file) ? parse_user_json(read_file(file), file) : Json::object();
  const ObjectReader reader(document, file,
                            {"$schema", "slots", "pools", "encoding", "timezone", "settle", "grace", "keep", "agent",
                             "console", "access", "alerts", "params", "connections"});
  Settings settings;
  settings.slots = reader.small_integer("slots", settings.slots, 1, kMostSlots);
  for (const auto& [name, size] : reader.members("pools")) {
    const Json entry{{name, *size}};
    settings.pools[name] = ObjectReader(entry, reader.where("pools"), {name}).small_integer(name, 1, 1, kMostSlots);
  }
  settings.encoding = read_encoding(reader, settings.encoding);
  settings.timezone = reader.text("timezone");
  settings.settle = reader.duration("settle", settings.settle);
  settings.grace = reader.duration("grace", settings.grace);
  settings.keep = read_retention(reader, settings.keep);
  settings.network = std::make_shared<NetworkSettings>(NetworkSettings::read(reader, home.root()));
  settings.alerts = std::make_shared<AlertSettings>(AlertSettings::read(reader, home.root()));
  settings.params = read_parameters(reader);
  settings.connections[kDefaultConnection].embedded_file = home.warehouse_file();
  for (const auto& [name, entry] : reader.members("connections")) {
    settings.connections[name] =
        read_connection_settings(*entry, fmt::format("{}: connection \"{}\"", file.native(), name), home.root());
  }
  return settings;
}

const ConnectionSettings& Settings::connection(const std::string& name) const {
  if (const auto found = connections.find(name); found != connections.end()) return found->second;
  std::vector<std::string> names;
  names.reserve(connections.size());
  for (const auto& entry : connections) names.push_back(entry.first);
  fail("etc/etl.json has no connection \"{}\"{}", name, suggestion(name, names));
}

}  // namespace etl
