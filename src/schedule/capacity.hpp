#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "schedule/state.hpp"

namespace etl {

// All that a run's next attempt takes besides a slot: pools, groups, its backfill's cap, and names in `process`.
std::vector<Resource> resources_for(const World& world, JobId id, const Run& run);

// Who holds the slots and the resources.
class Capacity {
 public:
  explicit Capacity(int slots) : slots_(slots) {}

  int slots() const { return slots_; }
  bool has_free_slot() const { return static_cast<int>(taken_.size() - remote_.size()) < slots_; }
  // What local jobs are parked beside while the queue is searched for those that run on the cluster.
  Resource slot() const { return {kSlot, slots_}; }
  bool available(const Resource& resource, JobId asker) const;
  // Those that hold the resource, or for whom it is kept.
  std::vector<JobId> holders(const std::string& resource) const;
  std::vector<JobId> slot_holders() const;
  std::size_t running() const { return taken_.size(); }

  void take(JobId id, std::vector<Resource> resources, bool remote);
  // Returns what has come free.
  std::vector<Resource> release(JobId id);

  // Keeps a share of each resource for a job that needs several and is always beaten to one of them. Only one job at a
  // time has this right, so reservations cannot block each other.
  void reserve(JobId id, std::vector<Resource> resources);
  std::vector<Resource> cancel_reservation(JobId id);

 private:
  static constexpr const char* kSlot = "a slot";

  bool reserved_against(const std::string& resource, JobId asker) const;

  int slots_;
  std::map<JobId, std::vector<Resource>> taken_;
  std::set<JobId> remote_;  // those of them that take no slot
  std::unordered_map<std::string, std::set<JobId>> holders_;
  std::optional<JobId> reserver_;
  std::vector<Resource> reserved_;
};

}  // namespace etl
