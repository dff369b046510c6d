#pragma once

#include <optional>
#include <vector>

#include "schedule/alarms.hpp"
#include "schedule/capacity.hpp"
#include "schedule/run_book.hpp"

namespace etl {

// All that happens because a time has come: clock triggers, late deliveries, and deadlines missed or at risk.
// Each has a mark in the job's state, the last date dealt with, so none is repeated or lost over a restart.
class Timetable {
 public:
  Timetable(RunBook& book, const Capacity& capacity) : book_(book), world_(book.world()), capacity_(capacity) {}

  // Call after the catalog changed. What is new counts from now.
  void rebuild();
  void fire_due();
  std::optional<Instant> next_alarm() const { return earlier(alarms_.next(), next_risk_check_); }

 private:
  void visit(JobId id);
  void fire_clock(JobId id, const std::vector<Date>& dates);
  void check_arrival(RunKey key);
  void check_deadline(RunKey key);
  void check_risks();

  RunBook& book_;
  const World& world_;
  const Capacity& capacity_;
  Alarms alarms_;
  std::vector<JobId> with_deadline_;
  std::optional<Instant> next_risk_check_;
};

// The sources of which the run, if there is one, lacks a delivery.
std::vector<const Source*> lacking_sources(const Job& job, const Run* run);

}  // namespace etl
