#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/definitions.hpp"
#include "model/due_rule.hpp"

namespace etl {

// Belongs to a job's name for good, also after the job is removed.
using JobId = std::int32_t;

struct Edge {
  JobId upstream = 0;
  JobId dependant = 0;
  const Link* link = nullptr;
  bool creates = false;  // the upstream's runs create the dependant's
  bool staging = false;  // the dependant reads what the upstream's last run left, perhaps through virtual jobs
  bool includes_own_date = false;  // as its link does
};

// Something of which only so many runs may have a share at once.
struct Resource {
  std::string name;  // as shown to operators: "pool heavy"
  int capacity = 1;
};

struct JobNode {
  const Job* job = nullptr;  // null where the id is not in use
  std::vector<Edge> upstreams;
  std::vector<const Edge*> dependants;
  const DueRule* allowed = nullptr;  // by its own frequency, calendar and schedule
  const DueRule* due = nullptr;      // allowed, and with an upstream job due to create it if it needs one
  bool follows_upstreams = false;
  std::vector<Resource> resources;
  std::optional<Placement> placement;  // set if it runs on the cluster, where it takes no local slot

  // Its runs come without an operator asking.
  bool automatic() const { return follows_upstreams || !job->sources.empty() || job->schedule.has_value(); }
};

// The definitions joined into a graph, checked as a whole. Immutable.
class Catalog {
 public:
  using IdOf = std::function<JobId(const std::string&)>;

  // `file_of_job` improves the error messages.
  Catalog(Definitions definitions, const Settings& settings, const IdOf& id_of,
          const std::map<std::string, std::string>& file_of_job = {});
  ~Catalog();
  Catalog(const Catalog&) = delete;
  Catalog& operator=(const Catalog&) = delete;

  const Definitions& definitions() const { return definitions_; }
  // Each job comes after those whose same date it waits for.
  const std::vector<JobId>& in_order() const { return order_; }
  std::size_t id_limit() const { return nodes_.size(); }
  bool has(JobId id) const { return static_cast<std::size_t>(id) < nodes_.size() && nodes_[id].job != nullptr; }
  const JobNode& node(JobId id) const { return nodes_[id]; }
  const Job& job(JobId id) const { return *nodes_[id].job; }
  bool due(JobId id, Date date) const { return (*nodes_[id].due)(date); }

  bool has_remote_jobs() const { return has_remote_jobs_; }

  // Takes any letter case. Throws with the nearest name.
  JobId id(std::string_view name) const;
  std::optional<JobId> job_of_source(const std::string& source) const;

 private:
  friend class CatalogBuilder;
  struct Ids;

  Definitions definitions_;
  std::vector<JobNode> nodes_;
  std::vector<JobId> order_;
  std::unique_ptr<Ids> ids_;
  std::unordered_map<std::string_view, JobId> sources_;
  DueRules due_rules_;
  bool has_remote_jobs_ = false;
};

}  // namespace etl
