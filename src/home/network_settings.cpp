#include "home/network_settings.hpp"

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/object_reader.hpp"
#include "base/text.hpp"

namespace etl {
namespace {

const Json& object_under(const ObjectReader& parent, std::string_view key) {
  static const Json kEmpty = Json::object();
  return parent.has(key) ? *parent.find(key) : kEmpty;
}

Endpoint read_endpoint(const ObjectReader& reader, std::string_view fallback) {
  const std::string text = reader.text("listen", fallback);
  const auto endpoint = Endpoint::try_parse(text);
  if (!endpoint)
    reader.reject("listen", fmt::format(R"(must be an address and a port such as "{}", not "{}")", fallback, text));
  return *endpoint;
}

PortSettings read_port(const ObjectReader& reader, std::string_view usual_address, const fs::path& home) {
  PortSettings port{.listeners = {{read_endpoint(reader, usual_address)}}};
  if (reader.has("tls")) {
    const ObjectReader tls(*reader.find("tls"), reader.where("tls"), {"certificate", "key", "listen"});
    if (tls.has("listen")) port.listeners.push_back({read_endpoint(tls, usual_address)});
    port.listeners.back().tls = Certificate{home / tls.required_text("certificate"), home / tls.required_text("key")};
  }
  port.idle_timeout = reader.duration("idle_timeout", port.idle_timeout);
  if (port.idle_timeout <= 0) reader.reject("idle_timeout", "must be more than nothing");
  port.max_connections = reader.small_integer("max_connections", port.max_connections, 1, 100'000);
  port.max_upload = reader.integer("max_upload", port.max_upload, 1024, 512 << 20);
  return port;
}

Grant read_grant(const ObjectReader& reader) {
  if (reader.has("systems") && reader.texts("systems").empty())
    reader.reject("systems", "is empty; leave it out to grant every system");
  try {
    return Grant::of(reader.required_text("role"), reader.texts("systems"));
  } catch (const UsageError& error) {
    fail("{}: {}", reader.where(), error.what());
  }
}

void read_access(const ObjectReader& access, NetworkSettings& settings) {
  settings.max_rate = access.small_integer("max_rate", settings.max_rate, 1, 1'000'000);
  for (const Json* item : access.items("addresses")) {
    const ObjectReader reader(*item, access.where("addresses"), {"address", "role", "systems"});
    const auto block = AddressBlock::try_parse(reader.required_text("address"));
    if (!block) reader.reject("address", R"(must be an address or a block, such as "10.1.2.3" or "10.1.0.0/16")");
    settings.trusted.push_back({*block, read_grant(reader)});
  }
  for (const Json* item : access.items("local")) {
    const ObjectReader reader(*item, access.where("local"), {"user", "group", "role", "systems"});
    if (reader.text("user").empty() == reader.text("group").empty())
      fail(R"({}: each entry has either "user" or "group")", reader.where());
    settings.local.push_back({reader.text("user"), reader.text("group"), read_grant(reader)});
  }
}

}  // namespace

NetworkSettings NetworkSettings::read(const ObjectReader& settings, const fs::path& home) {
  std::vector<std::string_view> keys{"listen", "tls", "idle_timeout", "max_connections", "max_upload"};
  const ObjectReader agent(object_under(settings, "agent"), settings.where("agent"), keys);
  keys.emplace_back("names");
  const ObjectReader console(object_under(settings, "console"), settings.where("console"), keys);
  NetworkSettings network{read_port(agent, "127.0.0.1:6346", home), read_port(console, "127.0.0.1:6347", home)};
  for (const std::string& name : console.texts("names")) network.console_names.push_back(to_lower(name));
  read_access({object_under(settings, "access"), settings.where("access"), {"addresses", "local", "max_rate"}},
              network);
  return network;
}

}  // namespace etl
