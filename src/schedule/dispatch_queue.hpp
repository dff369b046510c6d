#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "schedule/capacity.hpp"

namespace etl {

// The jobs that lack only a slot or a resource, best first. One that finds a resource taken is parked beside it, so it
// neither blocks those behind it nor is looked at again before that resource comes free.
class DispatchQueue {
 public:
  // A job that is already queued for the same date keeps its place.
  void push(JobId id, Date date, int priority);
  void remove(JobId id);
  // Returns how often the job has been parked.
  int park(JobId id, const Resource& resource);
  void loosen(const std::vector<Resource>& freed);
  // It stays first until it is removed or parked.
  std::optional<RunKey> best(const Capacity& capacity);

 private:
  struct Ticket {
    int negated_priority = 0;
    Date date;
    std::uint64_t number = 0;
    JobId job = 0;

    auto operator<=>(const Ticket&) const = default;
  };
  struct Entry {
    Ticket ticket;
    std::string parked_at;  // empty while it is in the main line
    int parkings = 0;
  };

  void leave_line(const Entry& entry);

  std::unordered_map<JobId, Entry> entries_;
  std::map<std::string, std::set<Ticket>> lines_;  // by resource; "" is the main line
  std::map<std::string, Resource> loosened_;
  std::uint64_t tickets_ = 0;
};

}  // namespace etl
