#include "home/cluster_settings.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/object_reader.hpp"
#include "base/quantities.hpp"
#include "base/text.hpp"

namespace etl {
namespace {

const std::vector<std::string_view> kPlacementKeys{"partition", "node", "cpus", "memory", "time_limit"};

// sbatch would read a node with a slash as a file, and a list of nodes as the wish for all of them.
std::string read_slurm_name(const ObjectReader& reader, std::string_view key, std::string_view punctuation) {
  std::string name(trim(reader.text(key)));
  const auto allowed = [&](unsigned char c) {
    return std::isalnum(c) != 0 || punctuation.find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!std::ranges::all_of(name, allowed))
    reader.reject(key, fmt::format("must be a name of letters, digits and {}, not {}", punctuation, dump_json(name)));
  return name;
}

std::int64_t read_megabytes(const ObjectReader& reader) {
  if (!reader.has("memory")) return 0;
  const auto megabytes = parse_megabytes(reader.text("memory"));
  if (!megabytes) reader.reject("memory", R"(must be a size such as "512M" or "4G")");
  return *megabytes;
}

Placement read_placement_keys(const ObjectReader& reader) {
  return {.partition = read_slurm_name(reader, "partition", "_-.,"),
          .node = read_slurm_name(reader, "node", "_-."),
          .cpus = reader.small_integer("cpus", 0, 1, 65535),
          .megabytes = read_megabytes(reader),
          .time_limit = reader.duration("time_limit", 0)};
}

}  // namespace

void Placement::inherit(const Placement& farther) {
  if (partition.empty()) partition = farther.partition;
  if (node.empty()) node = farther.node;
  if (cpus == 0) cpus = farther.cpus;
  if (megabytes == 0) megabytes = farther.megabytes;
  if (time_limit == 0) time_limit = farther.time_limit;
}

std::optional<Placement> read_placement(const ObjectReader& reader, std::string_view key) {
  const Json* value = reader.find(key);
  if (value == nullptr) return std::nullopt;
  if (value->is_boolean()) return Placement{.remote = value->get<bool>()};
  if (!value->is_object()) reader.reject(key, R"(must be true, false or an object such as {"partition": "etl"})");
  return read_placement_keys({*value, reader.where(key), kPlacementKeys});
}

ClusterSettings ClusterSettings::read(const ObjectReader& settings, const fs::path& home) {
  ClusterSettings cluster;
  if (!settings.has("cluster")) return cluster;
  std::vector<std::string_view> keys{"servers", "slots", "poll", "file_delay", "commands", "environment"};
  keys.insert(keys.end(), kPlacementKeys.begin(), kPlacementKeys.end());
  const ObjectReader reader(*settings.find("cluster"), settings.where("cluster"), keys);
  cluster.defaults = read_placement_keys(reader);
  for (const auto& [name, value] : reader.members("servers")) {
    const Json entry{{name, *value}};
    const auto placement = read_placement({entry, reader.where("servers"), {name}}, name);
    if (placement && !cluster.servers.emplace(to_upper(trim(name)), *placement).second)
      reader.reject("servers", "names " + name + " twice");
  }
  cluster.slots = reader.small_integer("slots", cluster.slots, 1, 100'000);
  cluster.poll = reader.duration("poll", cluster.poll);
  if (cluster.poll <= 0) reader.reject("poll", "must be more than nothing");
  cluster.file_delay = reader.duration("file_delay", cluster.file_delay);
  if (reader.has("commands")) cluster.commands = home / reader.required_text("commands");
  cluster.environment = reader.texts("environment");
  return cluster;
}

}  // namespace etl
