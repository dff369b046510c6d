#include "model/catalog.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <ranges>

#include "base/error.hpp"
#include "base/text.hpp"
#include "home/settings.hpp"

namespace etl {
namespace {

template <typename Map>
std::string nearest_key(std::string_view word, const Map& map) {
  std::vector<std::string> names;
  names.reserve(map.size());
  for (const auto& entry : map) names.emplace_back(entry.first);
  return suggestion(word, names);
}

// These take long and write no table, so they must not keep others from the embedded warehouse.
bool spares_embedded(const Step& step) {
  return step.plugin == "get" || step.plugin == "put" || step.plugin == "mail" || step.plugin == "wait";
}

}  // namespace

struct Catalog::Ids : boost::unordered_flat_map<std::string, JobId> {};

class CatalogBuilder {
 public:
  CatalogBuilder(Catalog& catalog, const Settings& settings, const std::map<std::string, std::string>& files)
      : catalog_(catalog), nodes_(catalog.nodes_), settings_(settings), files_(files) {}

  void build(const Catalog::IdOf& id_of) {
    catalog_.ids_->reserve(catalog_.definitions_.jobs.size());
    nodes_.reserve(catalog_.definitions_.jobs.size());
    for (const auto& [name, job] : catalog_.definitions_.jobs) add_job(id_of(name), *job);
    traits_.resize(nodes_.size());
    for (const JobId id : ids_) {
      add_links(id);
      add_own_rule(id);
    }
    sort();
    for (const JobId id : catalog_.order_) inherit_due_rule(id);
    mark_staging();
  }

 private:
  // What the passes in the graph's order need of a job. They jump about, and a large site's jobs fit in no cache.
  struct Traits {
    bool is_virtual = false;
    bool keeps_dates = false;
    bool has_stand_in = false;
  };

  [[noreturn]] void reject(const Job& job, std::string_view key, const std::string& problem) const {
    const auto file = files_.find(job.name);
    fail("{}job {}: \"{}\" {}", file == files_.end() ? "" : file->second + ": ", job.name, key, problem);
  }

  void add_job(JobId id, const Job& job) {
    if (nodes_.size() <= static_cast<std::size_t>(id)) nodes_.resize(id + 1);
    nodes_[id].job = &job;
    ids_.push_back(id);
    (*catalog_.ids_)[job.name] = id;
    for (const Source& source : job.sources) {
      const auto [other, added] = catalog_.sources_.emplace(source.name, id);
      if (!added) {
        reject(job, "source",
               fmt::format("{} already feeds {}; a source belongs to one job, so let this one run \"after\" it",
                           source.name, catalog_.job(other->second).name));
      }
    }
    nodes_[id].placement = place(job);
    catalog_.has_remote_jobs_ = catalog_.has_remote_jobs_ || nodes_[id].placement;
    add_resources(job, nodes_[id].placement.has_value(), nodes_[id].resources);
  }

  // The nearest level that speaks decides whether the job is remote, and each of its keys.
  std::optional<Placement> place(const Job& job) const {
    std::optional<Placement> placement = job.placement;
    const auto consult = [&](const Placement& level) {
      placement ? placement->inherit(level) : void(placement = level);
    };
    const auto look_up = [&](const std::map<std::string, Placement>& levels, const std::string& name) {
      if (const auto found = levels.find(name); found != levels.end()) consult(found->second);
    };
    look_up(settings_.cluster.servers, job.server);
    for (const std::string& pool : job.pools) look_up(settings_.pool_placements, pool);
    const auto system = catalog_.definitions_.systems.find(job.system);
    if (system != catalog_.definitions_.systems.end() && system->second.placement) consult(*system->second.placement);
    if (!placement || !placement->remote || job.is_virtual) return std::nullopt;
    placement->inherit(settings_.cluster.defaults);
    return placement;
  }

  void check_reach_from_nodes(const Job& job, const std::string& name, const ConnectionSettings& connection) const {
    if (connection.embedded()) reject(job, "cluster", fmt::format("cannot go with {}", kWhyNotEmbedded));
    const bool passed_on = std::ranges::count(settings_.cluster.environment, connection.password_env) > 0;
    if (!connection.password_credential.empty() || (!connection.password_env.empty() && !passed_on)) {
      reject(job, "cluster",
             fmt::format(R"(cannot go with connection {}, whose password only the master has; give it a )"
                         R"("password_file" that the nodes can read)",
                         name));
    }
  }

  void add_resources(const Job& job, bool remote, std::vector<Resource>& resources) const {
    const auto add = [&](std::string name, int capacity) {
      if (std::ranges::count(resources, name, &Resource::name) == 0) resources.push_back({std::move(name), capacity});
    };
    for (const std::string& pool : job.pools) {
      const auto size = settings_.pools.find(pool);
      if (size == settings_.pools.end()) {
        reject(job, "pool",
               fmt::format(R"({} is not among the "pools" that etc/etl.json had when the master started{})", pool,
                           nearest_key(pool, settings_.pools)));
      }
      add("pool " + pool, size->second);
    }
    if (remote) add("a place on the cluster", settings_.cluster.slots);
    for (const std::string& group : job.exclusive) add("exclusive group " + group, 1);
    for (const Step& step : job.steps) {
      for (const std::string& name : {step.connection, step.from_connection}) {
        if (name.empty()) continue;
        const auto connection = settings_.connections.find(name);
        if (connection == settings_.connections.end()) {
          reject(job, "connection",
                 fmt::format("{} was not in etc/etl.json when the master started{}", name,
                             nearest_key(name, settings_.connections)));
        }
        if (connection->second.embedded() && spares_embedded(step)) continue;
        if (remote) check_reach_from_nodes(job, name, connection->second);
        if (connection->second.embedded()) add("the embedded warehouse", 1);
      }
    }
  }

  void add_links(JobId id) {
    JobNode& node = nodes_[id];
    const Job& job = *node.job;
    // A link to earlier dates creates runs only for a job that has no other way to get them.
    const bool has_current =
        std::ranges::any_of(job.links, [](auto& l) { return l.triggers && l.includes_own_date(); });
    node.upstreams.reserve(job.links.size());
    for (const Link& link : job.links) {
      const auto upstream = catalog_.ids_->find(link.job);
      if (upstream == catalog_.ids_->end()) {
        reject(job, link.one_of_several ? "after_any" : "after",
               fmt::format("names {}, which is not defined{}", link.job, nearest_key(link.job, *catalog_.ids_)));
      }
      const bool creates = link.triggers && !job.needs_delivery() && !job.schedule && upstream->second != id &&
                           link.includes_own_date() == has_current;
      node.follows_upstreams = node.follows_upstreams || creates;
      // Its date would be replayed each day of the period, and put old values back.
      const bool old_upsert =
          job.is_virtual && job.closes_periods() && catalog_.job(upstream->second).only_accumulates();
      const bool may_be_staging =
          link.same_date() && link.holds && link.on == Link::Outcome::Success && !link.keeps_dates && !old_upsert;
      nodes_[upstream->second].dependants.push_back(&node.upstreams.emplace_back(
          Edge{upstream->second, id, &link, creates, may_be_staging, link.includes_own_date()}));
    }
    // An earlier run stands in at the end of a period, but an earlier failure does not.
    const bool has_stand_in = job.closes_periods() && std::ranges::any_of(node.upstreams, [](const Edge& edge) {
                                return edge.creates && edge.link->on != Link::Outcome::Failure;
                              });
    traits_[id] = {job.is_virtual, job.keeps_dates, has_stand_in};
  }

  void sort() {
    std::vector<int> unsorted_above(nodes_.size());
    std::vector<JobId>& order = catalog_.order_;
    for (const JobId id : ids_) {
      unsorted_above[id] = static_cast<int>(std::ranges::count_if(nodes_[id].upstreams, &Edge::includes_own_date));
      if (unsorted_above[id] == 0) order.push_back(id);
    }
    for (std::size_t i = 0; i < order.size(); ++i) {
      for (const Edge* edge : nodes_[order[i]].dependants) {
        if (edge->includes_own_date && --unsorted_above[edge->dependant] == 0) order.push_back(edge->dependant);
      }
    }
    if (order.size() < ids_.size()) reject_cycle(unsorted_above);
  }

  [[noreturn]] void reject_cycle(const std::vector<int>& unsorted_above) const {
    std::vector<std::string> path;
    std::unordered_map<JobId, std::ptrdiff_t> place;
    JobId id = *std::ranges::find_if(ids_, [&](JobId each) { return unsorted_above[each] > 0; });
    while (place.emplace(id, path.size()).second) {
      path.push_back(catalog_.job(id).name);
      id = std::ranges::find_if(nodes_[id].upstreams, [&](const Edge& edge) {
             return edge.includes_own_date && unsorted_above[edge.upstream] > 0;
           })->upstream;
    }
    path.erase(path.begin(), path.begin() + place[id]);
    path.push_back(path.front());
    reject(catalog_.job(id), "after",
           fmt::format(R"(makes a cycle: {}; remove a link, or point one to the day before with "offset": -1)",
                       join(path, " -> ")));
  }

  void add_own_rule(JobId id) {
    JobNode& node = nodes_[id];
    const Job& job = *node.job;
    const auto& calendars = catalog_.definitions_.calendars;
    const auto calendar = calendars.find(job.calendar);
    if (!job.calendar.empty() && calendar == calendars.end()) {
      reject(job, "calendar", fmt::format("{} is not defined{}", job.calendar, nearest_key(job.calendar, calendars)));
    }
    node.allowed = catalog_.due_rules_.own(job, job.calendar.empty() ? nullptr : &calendar->second);
  }

  void inherit_due_rule(JobId id) {
    JobNode& node = nodes_[id];
    std::vector<const DueRule*> upstream;
    for (const Edge& edge : node.upstreams) {
      if (edge.creates && edge.includes_own_date && !traits_[id].has_stand_in)
        upstream.push_back(nodes_[edge.upstream].due);
    }
    node.due = catalog_.due_rules_.inherited(node.allowed, std::move(upstream));
  }

  // An edge is a staging edge if it lies on a path from a real job to a real job with only virtual ones between.
  void mark_staging() {
    std::vector<bool> has_output(nodes_.size());
    for (const JobId id : catalog_.order_) {
      for (Edge& edge : nodes_[id].upstreams) edge.staging = edge.staging && has_output[edge.upstream];
      has_output[id] = !traits_[id].keeps_dates &&
                       (!traits_[id].is_virtual || std::ranges::any_of(nodes_[id].upstreams, &Edge::staging));
    }
    for (const JobId id : std::views::reverse(catalog_.order_)) {
      JobNode& node = nodes_[id];
      if (traits_[id].is_virtual && std::ranges::none_of(node.dependants, &Edge::staging)) {
        for (Edge& edge : node.upstreams) edge.staging = false;
      }
    }
  }

  Catalog& catalog_;
  std::vector<JobNode>& nodes_;
  const Settings& settings_;
  const std::map<std::string, std::string>& files_;
  std::vector<JobId> ids_;
  std::vector<Traits> traits_;
};

Catalog::Catalog(Definitions definitions, const Settings& settings, const IdOf& id_of,
                 const std::map<std::string, std::string>& file_of_job)
    : definitions_(std::move(definitions)), ids_(std::make_unique<Ids>()) {
  CatalogBuilder(*this, settings, file_of_job).build(id_of);
}

Catalog::~Catalog() = default;

JobId Catalog::id(std::string_view name) const {
  const auto found = ids_->find(to_upper(name));
  if (found == ids_->end()) fail("there is no job {}{}", name, nearest_key(name, *ids_));
  return found->second;
}

std::optional<JobId> Catalog::job_of_source(const std::string& source) const {
  const auto found = sources_.find(source);
  return found == sources_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace etl
