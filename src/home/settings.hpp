#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "base/parameters.hpp"
#include "base/time.hpp"
#include "home/connection_settings.hpp"
#include "home/home.hpp"
#include "home/retention.hpp"

namespace etl {

struct Endpoint {
  std::string host;
  std::uint16_t port = 0;
};

// etc/etl.json, with the defaults filled in.
struct Settings {
  int slots = 16;
  std::map<std::string, int> pools;
  std::string encoding = "utf-8";
  std::string timezone;  // empty is the machine's
  Millis settle = 2 * kSecond;
  Millis grace = 30 * kMinute;
  Retention keep{.data = 0, .logs = 90, .history = 400};
  Endpoint agent{"127.0.0.1", 6346};
  Endpoint console{"127.0.0.1", 6347};
  ParameterMap params;
  std::map<std::string, ConnectionSettings> connections;  // always has "warehouse"

  static Settings load(const Home& home);
  // Throws with the nearest name if there is no such connection.
  const ConnectionSettings& connection(const std::string& name) const;
};

}  // namespace etl
