#include "home/settings.hpp"

#include <cstdlib>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/object_reader.hpp"
#include "base/text.hpp"
#include "base/transcoder.hpp"
#include "home/alert_settings.hpp"
#include "home/kettle_settings.hpp"
#include "home/lineage_settings.hpp"
#include "home/network_settings.hpp"

namespace etl {
namespace {

constexpr int kMostSlots = 10000;

std::string read_encoding(const ObjectReader& reader, const std::string& fallback) {
  if (!reader.has("encoding")) return fallback;
  std::string name = reader.required_text("encoding");
  if (!Transcoder::open(name, "UTF-8")) {
    reader.reject("encoding", fmt::format("cannot be \"{}\"; `iconv -l` lists the known names", name));
  }
  return name;
}

void read_pools(const ObjectReader& reader, Settings& settings) {
  for (const auto& [name, value] : reader.members("pools")) {
    const Json entry{{name, *value}};
    const ObjectReader outer(entry, reader.where("pools"), {name});
    if (!value->is_object()) {
      settings.pools[name] = outer.small_integer(name, 1, 1, kMostSlots);
      continue;
    }
    const ObjectReader pool(*value, outer.where(name), {"size", "cluster"});
    if (!pool.has("size")) pool.reject("size", "is required");
    settings.pools[name] = pool.small_integer("size", 1, 1, kMostSlots);
    if (const auto placement = read_placement(pool)) settings.pool_placements[name] = *placement;
  }
}

// ETL Automation's variables stand in for the keys that the file leaves out.
void add_variables(const Home& home, Json& document) {
  const auto offer = [&](const char* path, const Json& value) {
    Json* place = &document;
    for (const std::string_view key : split(path, '/')) {
      if (!place->is_object() && !place->is_null()) return;
      place = &(*place)[std::string(key)];
    }
    if (place->is_null()) *place = value;
  };
  if (const auto slots = home.number_variable("AUTO_JOB_COUNT", 1, kMostSlots)) offer("slots", *slots);
  const std::string host = home.variable("AUTO_SERVER_IP");
  const auto port = home.number_variable("AUTO_AGENT_PORT", 0, 65535);
  if (!host.empty() || port) {
    const bool usual = host.empty() || to_lower(host) == "localhost";
    offer("agent/listen", Endpoint{usual ? "127.0.0.1" : host, static_cast<std::uint16_t>(port.value_or(6346))}.text());
  }
  if (const std::string server = home.variable("AUTO_SMTP_SERVER"); !server.empty()) {
    const std::string sender = home.variable("AUTO_SENDER");
    offer("alerts/smtp/server", Endpoint::try_parse(server) ? server : server + ":25");
    offer("alerts/smtp/from", sender.empty() ? "Automation@Server" : sender);
  }
}

void read_keep(const ObjectReader& reader, const Home& home, Settings& settings) {
  const std::optional<int> days = home.number_variable("AUTO_KEEP_PERIOD", 0, 36500);
  settings.keep = read_retention(reader, settings.keep);
  const Retention loose = days ? read_retention(reader, {.data = *days, .logs = *days}) : settings.keep;
  settings.keep_daemon_logs = loose.logs;
  settings.keep_unknown = loose.data;
}

// Not the alerts' users, whose webhooks may be secret.
std::string settings_for_nodes(const Json& document) {
  Json part = Json::object();
  for (const char* key : {"encoding", "timezone", "params", "connections", "kettle"}) {
    if (document.contains(key)) part[key] = document[key];
  }
  for (const char* key : {"smtp", "ca_file", "timeout"}) {
    if (document.contains("alerts") && document["alerts"].contains(key)) part["alerts"][key] = document["alerts"][key];
  }
  return dump_json(part);
}

}  // namespace

Settings Settings::load(const Home& home) {
  const char* on_node = std::getenv(kNodeSettingsVariable);
  const fs::path file = on_node != nullptr ? on_node : home.settings_file();
  Json document = on_node != nullptr || fs::exists(file) ? parse_user_json(read_file(file), file) : Json::object();
  add_variables(home, document);
  const ObjectReader reader(document, file,
                            {"$schema", "slots", "pools", "encoding", "timezone", "settle", "grace", "keep", "agent",
                             "console", "access", "alerts", "params", "connections", "cluster", "kettle", "lineage"});
  Settings settings;
  settings.slots = reader.small_integer("slots", settings.slots, 1, kMostSlots);
  read_pools(reader, settings);
  settings.encoding = read_encoding(reader, settings.encoding);
  settings.timezone = reader.text("timezone");
  settings.settle = reader.duration("settle", settings.settle);
  settings.grace = reader.duration("grace", settings.grace);
  read_keep(reader, home, settings);
  settings.network = std::make_shared<NetworkSettings>(NetworkSettings::read(reader, home.root()));
  settings.alerts = std::make_shared<AlertSettings>(AlertSettings::read(reader, home.root()));
  settings.kettle = std::make_shared<KettleSettings>(KettleSettings::read(reader, home.root()));
  settings.lineage = std::make_shared<LineageSettings>(LineageSettings::read(reader, home.root()));
  settings.cluster = ClusterSettings::read(reader, home.root());
  settings.for_nodes = settings_for_nodes(document);
  settings.params = read_parameters(reader);
  if (on_node == nullptr) settings.connections[kDefaultConnection].embedded_file = home.warehouse_file();
  for (const auto& [name, entry] : reader.members("connections")) {
    settings.connections[name] =
        read_connection_settings(*entry, fmt::format("{}: connection \"{}\"", file.native(), name), home.root());
  }
  for (auto& [name, connection] : settings.connections) connection.name = name;
  return settings;
}

const ConnectionSettings& Settings::connection(const std::string& name) const {
  if (const auto found = connections.find(name); found != connections.end()) return found->second;
  if (name == kDefaultConnection) fail("a job on the cluster cannot use {}", kWhyNotEmbedded);
  std::vector<std::string> names;
  names.reserve(connections.size());
  for (const auto& entry : connections) names.push_back(entry.first);
  fail("etc/etl.json has no connection \"{}\"{}", name, suggestion(name, names));
}

}  // namespace etl
