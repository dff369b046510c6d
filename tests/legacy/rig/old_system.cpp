#include "legacy/rig/old_system.hpp"

#include <algorithm>
#include <tuple>

namespace etl::test {
namespace {

bool fits_frequency(const OldJobRow& job, Date date) {
  return std::ranges::any_of(job.frequency, [&](int code) {
    return code == 0 || code == date.day() || code == 40 + date.weekday() || (code == -1 && date == date.month_end());
  });
}

bool fits_calendar(const OldJobRow& job, Date date) {
  const auto entry = job.calendar.find(date);
  if (entry == job.calendar.end()) return job.calendar.empty();
  return entry == job.calendar.begin() || std::prev(entry)->first.year() != date.year() || std::prev(entry)->second;
}

bool fires_on(const OldJobRow& job, Date day) {
  if (job.type == 'W') return job.mask[day.weekday() % 7] == 'Y';
  if (job.type == 'M') return job.mask[day.day() - 1] == 'Y' || (job.end_of_month && day == day.month_end());
  return job.type == 'D' || job.listed_days.contains(day);
}

bool is_idle(const OldJobRow& job) { return job.status == "Ready" || job.status == "Done"; }

}  // namespace

void OldSystem::fire_time_triggers(Date day) {
  for (auto& [id, job] : jobs) {
    if (!job.by_clock || !job.enabled || !fires_on(job, day)) continue;
    job.last_fired = day;
    job_queue.push_back({id, day - 1});
  }
}

OldSystem::Check OldSystem::check(const OldRun& delivery) const {
  const OldJobRow& job = jobs.at(delivery.job);
  if (!job.enabled || !is_idle(job)) return Check::Wait;
  if (!fits_frequency(job, delivery.date) || !fits_calendar(job, delivery.date)) return Check::SetAside;
  for (const std::string& name : job.related) {
    const OldJobRow& related = jobs.at(name);
    if (related.status == "Done" && delivery.date - *related.last_date > 1) return Check::Wait;
  }
  const auto is_repeat = [&](const auto& file) { return job.received.contains(file.first); };
  return delivery.date < job.last_date || std::ranges::any_of(delivery.files, is_repeat) ? Check::SetAside
                                                                                         : Check::Accept;
}

void OldSystem::make_pending(OldRun run) {
  OldJobRow& job = jobs.at(run.job);
  job.status = "Pending";
  job.last_date = run.date;
  run.session = job.session;
  queue.push_back(std::move(run));
}

bool OldSystem::receiver_pass() {
  receive.sort([](const OldRun& a, const OldRun& b) { return a.date < b.date; });
  return receive.remove_if([&](const OldRun& delivery) {
    const Check outcome = check(delivery);
    if (outcome != Check::Accept) return outcome == Check::SetAside;
    OldJobRow& job = jobs.at(delivery.job);
    for (const auto& file : delivery.files) job.received.insert(file.first);
    if (!job.calendar.empty()) job.calendar[delivery.date] = true;
    make_pending(delivery);
    return true;
  }) > 0;
}

bool OldSystem::can_start(OldRun& run) const {
  const OldJobRow& job = jobs.at(run.job);
  const auto is_met = [&](const std::string& name) {
    return jobs.at(name).status == "Done" && jobs.at(name).last_date >= run.date;
  };
  if (!job.enabled || !std::ranges::all_of(job.dependencies, is_met)) return false;
  for (const std::string& name : job.dependencies) run.after.insert(*jobs.at(name).last_run);
  return true;
}

bool OldSystem::master_pass(std::size_t most_runs) {
  const auto rank = [&](const OldRun& each) { return std::tuple(-jobs.at(each.job).priority, each.date); };
  queue.sort([&](const OldRun& a, const OldRun& b) { return rank(a) < rank(b); });
  std::size_t started = 0;
  for (auto each = queue.begin(); each != queue.end();) {
    if (started == most_runs) return true;
    if (can_start(*each)) {
      ++started;
      run(*each);
      each = queue.erase(each);
    } else {
      ++each;
    }
  }
  return started + job_queue.remove_if([&](const OldRun& request) {
    if (!is_idle(jobs.at(request.job))) return false;
    make_pending(request);
    return true;
  }) > 0;
}

void OldSystem::run_to_rest() {
  for (bool busy = true; busy;) {
    busy = receiver_pass();
    busy = master_pass() || busy;
  }
}

void OldSystem::run(OldRun run) {
  OldJobRow& job = jobs.at(run.job);
  const std::size_t number = runs.size();
  const Date date = run.date;
  if (job.last_run) run.after.insert(*job.last_run);
  run.session = job.session++;
  runs.push_back(std::move(run));
  job.last_run = number;
  job.last_date = date;
  job.status = "Done";
  if (job.auto_off) job.enabled = false;
  for (auto& [child, flag] : job.children) {
    flag = false;
    if (jobs.at(child).auto_off) jobs.at(child).enabled = true;
  }
  for (const std::string& target : job.streams) trigger(target, date, number);
  for (const std::string& name : job.heads) {
    OldJobRow& head = jobs.at(name);
    head.children[job.id()] = true;
    if (std::ranges::all_of(head.children, [](const auto& child) { return child.second; })) trigger(name, date, number);
  }
}

void OldSystem::trigger(const std::string& target, Date date, std::size_t cause) {
  OldRun triggered{.job = target, .date = date, .after = {cause}};
  jobs.at(target).type == 'V' ? run(std::move(triggered)) : receive.push_back(std::move(triggered));
}

}  // namespace etl::test
