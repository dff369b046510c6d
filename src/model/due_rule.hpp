#pragma once

#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/job.hpp"

namespace etl {

// The dates on which a job is due. A job that other jobs create is due only when one of them is, so rules refer to
// rules; equal ones are shared, which keeps a look-up from walking the graph.
class DueRule {
 public:
  DueRule(const Job* job, const Calendar* calendar, std::vector<const DueRule*> upstream)
      : job_(job), calendar_(calendar), upstream_(std::move(upstream)) {}

  bool operator()(Date date) const { return (job_ == nullptr && upstream_.empty()) || look_up(date); }

 private:
  friend class DueRules;
  bool look_up(Date date) const;

  const Job* job_;  // whose frequency, calendar and schedule filter the dates; null for no filter
  const Calendar* calendar_;
  std::vector<const DueRule*> upstream_;
  mutable std::unordered_map<std::int32_t, bool> known_;
};

class DueRules {
 public:
  DueRules() { rules_.emplace_back(nullptr, nullptr, std::vector<const DueRule*>{}); }

  // The dates that the job's own frequency, calendar and schedule allow.
  const DueRule* own(const Job& job, const Calendar* calendar);
  // Those of `own` on which any of `upstream` is due.
  const DueRule* inherited(const DueRule* own, std::vector<const DueRule*> upstream);

 private:
  const DueRule* always() const { return &rules_.front(); }

  std::deque<DueRule> rules_;
  std::map<std::pair<std::string, const Calendar*>, const DueRule*> own_;
  std::map<std::pair<const DueRule*, std::vector<const DueRule*>>, const DueRule*> inherited_;
};

}  // namespace etl
