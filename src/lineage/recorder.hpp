#pragma once

// The master's writes to the lineage tables.

#include <set>

#include "lineage/graph.hpp"

namespace etl::lineage {

struct StepVersion {
  Id job = 0;
  int step = 0;
  std::string source;  // of the delivery, as a job may run one step for several
  std::string name;
  Instant at = 0;
  std::int64_t definition = 0;
  bool failed = false;  // so it tells only how the tables are now
};

struct Alarm {
  std::string kind;  // table_changed or mapping_changed
  Id job = 0;        // whose run showed it
  std::string subject;
  std::string change;
  std::set<std::pair<Id, std::string>> affected;  // a job, and a column that it writes or nothing
  std::set<Id> concerned;                         // the jobs that touch the subject themselves
};

// Makes this the step's mapping unless it already is, and notes the objects' columns. Returns what has changed.
std::vector<Alarm> record_mapping(Database& store, const StepVersion& step, const Mapping& mapping);
// Ends the step's mappings, and forgets what it has reported.
void retire_step(Database& store, Id job, int step, Instant at);

// What has changed in an object since it was recorded, and all that is built on that.
std::optional<Alarm> compare_columns(const Database& store, const DataObject& object);
// Adds what is built on these columns, up to a limit.
void add_affected(const Database& store, std::vector<Node> changed, Alarm& alarm);

// Reads a job's "lineage". Throws for what is wrong in it.
Mapping read_declared(const Json& declared, const std::string& where);

}  // namespace etl::lineage
