#include "model/due_rule.hpp"

#include <algorithm>

namespace etl {
namespace {

constexpr std::size_t kMostRemembered = 2000;

bool own_rules_allow(const Job& job, const Calendar* named, Date date) {
  static const Calendar kMondayToFriday;
  const Calendar& calendar = named != nullptr ? *named : kMondayToFriday;
  return (named == nullptr || calendar.works(date)) && job.frequency.matches(date, calendar) &&
         (!job.schedule || job.schedule->fires_on(date - job.schedule->offset, calendar));
}

}  // namespace

bool DueRule::look_up(Date date) const {
  if (job_ != nullptr && !own_rules_allow(*job_, calendar_, date)) return false;
  if (upstream_.empty()) return true;
  if (const auto found = known_.find(date.days); found != known_.end()) return found->second;
  if (known_.size() > kMostRemembered) known_.clear();
  return known_[date.days] = std::ranges::any_of(upstream_, [&](const DueRule* rule) { return (*rule)(date); });
}

const DueRule* DueRules::own(const Job& job, const Calendar* calendar) {
  const auto make = [&] { return &rules_.emplace_back(&job, calendar, std::vector<const DueRule*>{}); };
  if (job.schedule) return make();
  if (job.frequency.every_day() && calendar == nullptr) return always();
  const DueRule*& rule = own_[{job.frequency.text(), calendar}];
  return rule != nullptr ? rule : rule = make();
}

const DueRule* DueRules::inherited(const DueRule* own, std::vector<const DueRule*> upstream) {
  std::ranges::sort(upstream);
  upstream.erase(std::unique(upstream.begin(), upstream.end()), upstream.end());
  const auto implies_own = [&](const DueRule* rule) { return rule == always() || rule == own; };
  if (upstream.empty() || std::ranges::any_of(upstream, implies_own)) return own;
  if (upstream.size() == 1 && (own == always() || upstream[0]->job_ == own->job_)) return upstream[0];
  const DueRule*& rule = inherited_[{own, upstream}];
  return rule != nullptr ? rule : rule = &rules_.emplace_back(own->job_, own->calendar_, std::move(upstream));
}

}  // namespace etl
