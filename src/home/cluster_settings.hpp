#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/time.hpp"

namespace etl {

class ObjectReader;

inline constexpr const char* kWhyNotEmbedded =
    "the embedded warehouse: it is a SQLite file on the master's own disk, and SQLite's locks cannot be trusted "
    "across hosts. Define the connection in etc/etl.json, or run the job locally";

// Where a job runs, as a "cluster" key says. What is empty or 0 is left to the next level, and in the end to Slurm.
struct Placement {
  bool remote = true;
  std::string partition;
  std::string node;
  int cpus = 0;
  std::int64_t megabytes = 0;
  Millis time_limit = 0;

  void inherit(const Placement& farther);
  bool operator==(const Placement&) const = default;
};

// Nothing if the key is absent.
std::optional<Placement> read_placement(const ObjectReader& reader, std::string_view key = "cluster");

// "cluster" in etc/etl.json.
struct ClusterSettings {
  Placement defaults;
  std::map<std::string, Placement> servers;  // by name in upper case
  int slots = 2000;
  Millis poll = kSecond;
  Millis file_delay = kMinute;  // how long a node waits to see what the master wrote
  fs::path commands;            // the folder of sbatch; empty searches PATH
  std::vector<std::string> environment;

  static ClusterSettings read(const ObjectReader& settings, const fs::path& home);
};

}  // namespace etl
