#pragma once

#include <map>
#include <memory>
#include <string>

#include "base/parameters.hpp"
#include "base/time.hpp"
#include "home/cluster_settings.hpp"
#include "home/connection_settings.hpp"
#include "home/home.hpp"
#include "home/retention.hpp"

namespace etl {

struct AlertSettings;
struct KettleSettings;
struct LineageSettings;
struct NetworkSettings;

// On a cluster's node this names the file that holds the master's settings, which count in place of etc/etl.json.
inline constexpr const char* kNodeSettingsVariable = "ETL_NODE_SETTINGS";

// etc/etl.json, with the defaults filled in.
struct Settings {
  int slots = 16;
  std::map<std::string, int> pools;
  std::string encoding = "utf-8";
  std::string timezone;  // empty is the machine's
  Millis settle = 2 * kSecond;
  Millis grace = 30 * kMinute;
  Retention keep{.data = 0, .logs = 90, .history = 400};
  std::shared_ptr<const NetworkSettings> network;  // these four are set by `load`
  std::shared_ptr<const AlertSettings> alerts;
  std::shared_ptr<const KettleSettings> kettle;
  std::shared_ptr<const LineageSettings> lineage;
  ParameterMap params;
  std::map<std::string, ConnectionSettings> connections;  // has "warehouse", unless that is embedded and this a node
  int keep_daemon_logs = keep.logs;
  int keep_unknown = keep.data;
  ClusterSettings cluster;
  std::map<std::string, Placement> pool_placements;
  std::string for_nodes;  // JSON: the keys that steps need

  static Settings load(const Home& home);
  // Throws with the nearest name if there is no such connection.
  const ConnectionSettings& connection(const std::string& name) const;
};

}  // namespace etl
