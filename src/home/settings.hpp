#pragma once

#include <map>
#include <memory>
#include <string>

#include "base/parameters.hpp"
#include "base/time.hpp"
#include "home/connection_settings.hpp"
#include "home/home.hpp"
#include "home/retention.hpp"

namespace etl {

struct AlertSettings;
struct NetworkSettings;

// etc/etl.json, with the defaults filled in.
struct Settings {
  int slots = 16;
  std::map<std::string, int> pools;
  std::string encoding = "utf-8";
  std::string timezone;  // empty is the machine's
  Millis settle = 2 * kSecond;
  Millis grace = 30 * kMinute;
  Retention keep{.data = 0, .logs = 90, .history = 400};
  std::shared_ptr<const NetworkSettings> network;  // these two are set by `load`
  std::shared_ptr<const AlertSettings> alerts;
  ParameterMap params;
  std::map<std::string, ConnectionSettings> connections;  // always has "warehouse"

  static Settings load(const Home& home);
  // Throws with the nearest name if there is no such connection.
  const ConnectionSettings& connection(const std::string& name) const;
};

}  // namespace etl
