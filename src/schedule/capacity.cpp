#include "schedule/capacity.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace etl {

std::vector<Resource> resources_for(const World& world, JobId id, const Run& run) {
  std::vector<Resource> resources = world.node(id).resources;
  if (run.options.backfill != 0) {
    resources.push_back({"the cap of backfill " + std::to_string(run.options.backfill), run.options.backfill_cap});
  }
  if (const Part* part = run.next_part()) {
    for (const std::string& name : part->files)
      resources.push_back({"the name " + escape_bytes(name) + " in process", 1});
  }
  return resources;
}

bool Capacity::reserved_against(const std::string& resource, JobId asker) const {
  return reserver_ && *reserver_ != asker && std::ranges::count(reserved_, resource, &Resource::name) > 0;
}

bool Capacity::available(const Resource& resource, JobId asker) const {
  if (resource.name == kSlot) return has_free_slot();
  const auto found = holders_.find(resource.name);
  const int used = found == holders_.end() ? 0 : static_cast<int>(found->second.size());
  return used + (reserved_against(resource.name, asker) ? 1 : 0) < resource.capacity;
}

std::vector<JobId> Capacity::holders(const std::string& resource) const {
  std::vector<JobId> ids;
  if (const auto found = holders_.find(resource); found != holders_.end()) {
    ids.assign(found->second.begin(), found->second.end());
  }
  if (reserved_against(resource, -1)) ids.push_back(*reserver_);
  return ids;
}

std::vector<JobId> Capacity::slot_holders() const {
  std::vector<JobId> ids;
  ids.reserve(taken_.size());
  for (const auto& entry : taken_) {
    if (!remote_.contains(entry.first)) ids.push_back(entry.first);
  }
  return ids;
}

void Capacity::take(JobId id, std::vector<Resource> resources, bool remote) {
  if (remote) remote_.insert(id);
  for (const Resource& resource : resources) holders_[resource.name].insert(id);
  taken_[id] = std::move(resources);
}

std::vector<Resource> Capacity::release(JobId id) {
  auto entry = taken_.extract(id);
  if (entry.empty()) return {};
  for (const Resource& resource : entry.mapped()) {
    std::set<JobId>& holders = holders_[resource.name];
    holders.erase(id);
    if (holders.empty()) holders_.erase(resource.name);
  }
  if (remote_.erase(id) == 0) entry.mapped().push_back(slot());
  return std::move(entry.mapped());
}

void Capacity::reserve(JobId id, std::vector<Resource> resources) {
  if (reserver_) return;
  reserver_ = id;
  reserved_ = std::move(resources);
}

std::vector<Resource> Capacity::cancel_reservation(JobId id) {
  if (reserver_ != id) return {};
  reserver_.reset();
  return std::exchange(reserved_, {});
}

}  // namespace etl
