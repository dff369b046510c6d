#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/time.hpp"
#include "home/grant.hpp"
#include "mapping/mapping.hpp"
#include "store/database.hpp"

namespace etl::lineage {

using Id = std::int64_t;

// A row of lineage_writes, with its step.
struct StoredWrite {
  Id id = 0;
  Id job_id = 0;
  std::string job;
  int step = 0;
  std::string step_name;
  Instant since = 0;  // 0 for a step's first mapping
  std::optional<Instant> until;
  Id target_id = 0;
  std::string target;
  std::string mode;
  std::string filters;
  std::string joins;
  std::string groups;
  std::string unknown;
  bool partial = false;
  bool shown = false;  // the caller may see it, and no declared map stands in for it
};

// A column, or with the name "*" an object's rows.
struct Node {
  Id object_id = 0;
  Id column_id = 0;
  std::string label;
};

// How one write makes one column. Without a target, the write only reads.
struct Arrow {
  const StoredWrite* write = nullptr;
  std::optional<Node> target;
  std::vector<Node> sources;
  std::string expression;
  std::string via;
  std::string lookups;
  std::string unknown;
  bool decides_rows = false;
};

// The stored maps, as far as one caller may see them.
class Graph {
 public:
  Graph(const Database& store, Grant grant) : store_(store), grant_(std::move(grant)) {}

  const Database& store() const { return store_; }
  const Grant& grant() const { return grant_; }
  const StoredWrite& write(Id id);
  // The writes of a job's mappings in force, in order.
  std::vector<const StoredWrite*> writes_of(Id job);
  std::vector<const StoredWrite*> writes_beside(Id write);
  std::vector<Node> reads_of(Id write) const;
  // All rules of a write, the one for its rows last.
  std::vector<Arrow> rules_of(const StoredWrite& write) const;

  // With `past`, also by mappings that are no longer in force.
  std::vector<Arrow> into(const Node& node, bool past);
  std::vector<Arrow> out_of(const Node& node, bool past);

  bool sees_object(Id object) const;
  // An SQL condition for the same.
  std::string visible_object(std::string_view id_column) const;
  std::string visible_system(std::string_view column) const;
  std::string description(const std::string& name) const;
  // {job, reason} for the jobs that may read and write what no map shows.
  Json opaque_jobs(std::int64_t most) const;

 private:
  std::vector<const StoredWrite*> writes_from(std::string_view sql, Id key, bool past);
  std::vector<Node> sources_of(Id rule) const;
  Arrow whole(const StoredWrite& write, std::vector<Node> sources) const;

  const Database& store_;
  Grant grant_;
  std::unordered_map<Id, StoredWrite> writes_;
};

std::vector<std::string> lines_of(const std::string& list);
Json describe_write(const StoredWrite& write);
Json describe_arrow(const Arrow& arrow);

}  // namespace etl::lineage
