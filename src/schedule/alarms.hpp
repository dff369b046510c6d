#pragma once

#include <optional>
#include <set>
#include <unordered_map>

#include "model/catalog.hpp"

namespace etl {

// At most one future moment for each job.
class Alarms {
 public:
  void set(JobId id, std::optional<Instant> when) {
    if (const auto old = by_job_.find(id); old != by_job_.end()) {
      by_time_.erase({old->second, id});
      by_job_.erase(old);
    }
    if (!when) return;
    by_job_[id] = *when;
    by_time_.emplace(*when, id);
  }

  std::optional<Instant> next() const {
    return by_time_.empty() ? std::nullopt : std::optional(by_time_.begin()->first);
  }

  std::optional<JobId> take_due(Instant now) {
    if (by_time_.empty() || by_time_.begin()->first > now) return std::nullopt;
    const JobId id = by_time_.begin()->second;
    set(id, std::nullopt);
    return id;
  }

 private:
  std::set<std::pair<Instant, JobId>> by_time_;
  std::unordered_map<JobId, Instant> by_job_;
};

inline std::optional<Instant> earlier(std::optional<Instant> a, std::optional<Instant> b) {
  return a && (!b || *a < *b) ? a : b;
}

}  // namespace etl
