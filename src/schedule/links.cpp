#include "schedule/links.hpp"

#include <algorithm>
#include <set>

namespace etl {
namespace {

using Dates = Link::Dates;

// Nothing is looked for further ahead than this.
constexpr int kHorizonDays = 400;

bool counts(const World& world, RunKey key) {
  const Status status = world.status(key);
  return status == Status::Absent ? world.due(key) : status != Status::Skipped;
}

std::pair<Date, Date> period_of(Dates kind, Date date) {
  if (kind == Dates::Week || kind == Dates::PreviousWeek) return {date.week_start(), date.week_start() + 6};
  return {date.month_start(), date.month_end()};
}

// Where a job's past begins, as seen from `date`. One that has only ever been skipped, as a job that follows failures
// may be, has begun too.
std::optional<Date> beginning(const JobState& state, Date date) {
  if (state.first || state.skipped.empty()) return state.first;
  return state.skipped.first() <= date ? state.skipped.first() : std::nullopt;
}

std::vector<Date> dates_in_period(const World& world, const Edge& edge, Date date) {
  const Link& link = *edge.link;
  const Date own_start = period_of(link.dates, date).first;
  const auto [from, to] = link.includes_own_date() ? std::pair(own_start, date) : period_of(link.dates, own_start - 1);
  const std::optional<Date> first = beginning(world.states[edge.upstream], date);
  std::vector<Date> dates;
  std::optional<Date> last_due;
  for (Date day = from; day <= to; ++day) {
    if (!world.due({edge.upstream, day}) && world.status({edge.upstream, day}) == Status::Absent) continue;
    last_due = day;
    if (first && day >= *first) dates.push_back(day);
  }
  // An upstream that has yet to run at all must not meet the link by default.
  if (dates.empty() && last_due && (!first || link.includes_own_date())) dates.push_back(*last_due);
  return dates;
}

bool descends_from(const World& world, JobId id, JobId ancestor) {
  std::set<JobId> seen{id};
  for (std::vector<JobId> pending{id}; !pending.empty() && !seen.contains(ancestor);) {
    const JobNode& node = world.node(pending.back());
    pending.pop_back();
    for (const Edge& edge : node.upstreams) {
      if (seen.insert(edge.upstream).second) pending.push_back(edge.upstream);
    }
  }
  return seen.contains(ancestor);
}

// A link to earlier dates of a job that has never run waits to learn where that job begins. If that job in turn
// follows this one, neither would ever begin, so the dates before this one's first are not asked for.
bool begins_loop(const World& world, const Edge& edge, Date date) {
  const Link& link = *edge.link;
  if (link.includes_own_date() || world.states[edge.upstream].first) return false;
  const Date newest_read = link.days_back > 0 ? date - link.days_back : period_of(link.dates, date).first - 1;
  const std::optional<Date> first = world.states[edge.dependant].first;
  return (!first || newest_read < *first) && descends_from(world, edge.upstream, edge.dependant);
}

// Whether a link that allows gaps can do without this run, which is absent or failed, as its job has gone on. A later
// run that itself waits for other jobs counts too: it may be waiting for the job that asks.
bool is_passed_over(const World& world, RunKey key) {
  const JobState& state = world.states[key.job];
  const Job& job = world.job(key.job);
  if (world.status(key) == Status::Failed) return !job.failure_holds && state.done.last() > key.date;
  if (state.done.last() > key.date) return true;
  const auto later = state.open.upper_bound(key.date);
  if (later == state.open.end() || later->second.status != Status::Waiting) return false;
  if (state.hold_reason || job.order == Order::Strict) return false;
  return std::ranges::any_of(world.node(key.job).upstreams, [&](const Edge& edge) {
    return edge.link->holds && std::ranges::any_of(dates_read(world, edge, later->first), [&](Date date) {
             return world.status({edge.upstream, date}) != Status::Done;
           });
  });
}

// A date that a job never got cannot have reached the jobs that follow it.
bool both_lack(const World& world, const Edge& edge, Date date) {
  const std::optional<Date> first = world.states[edge.dependant].first;
  return first && date > *first && world.due({edge.dependant, date}) &&
         world.status({edge.dependant, date}) == Status::Absent &&
         world.status({edge.upstream, date}) == Status::Absent;
}

}  // namespace

std::optional<Date> standing_date(const World& world, RunKey key) {
  if (world.status(key) != Status::Absent || world.due(key)) return key.date;
  const std::optional<Date> first = world.states[key.job].first;
  for (Date day = key.date - 1; first && day >= *first; day = day - 1) {
    if (counts(world, {key.job, day})) return day;
  }
  return std::nullopt;
}

Date stands_until(const World& world, RunKey key) {
  Date day = key.date + 1;
  while (day - key.date < kHorizonDays && !counts(world, {key.job, day})) ++day;
  return day;
}

std::vector<Date> dates_read(const World& world, const Edge& edge, Date date) {
  const Link& link = *edge.link;
  if (link.on == Link::Outcome::Failure) return {date};
  if (begins_loop(world, edge, date)) return {};
  if (!link.same_date() && link.dates != Dates::Earlier) return dates_in_period(world, edge, date);
  const std::optional<Date> first = beginning(world.states[edge.upstream], date);
  const Date target = date - link.days_back;
  if (link.days_back > 0 && first && target < *first) return {};
  auto standing = standing_date(world, {edge.upstream, target});
  while (link.days_back > 0 && world.job(edge.dependant).allow_gaps && standing && both_lack(world, edge, *standing))
    standing = standing_date(world, {edge.upstream, *standing - 1});
  return standing ? std::vector{*standing} : std::vector<Date>{};
}

std::vector<Date> dates_reading(const World& world, const Edge& edge, Date date) {
  const Link& link = *edge.link;
  std::pair<Date, Date> range{date, date};
  if (link.same_date() || link.dates == Dates::Earlier) {
    const Date last = link.on == Link::Outcome::Failure ? date : stands_until(world, {edge.upstream, date}) - 1;
    range = {date + link.days_back, last + link.days_back};
  } else if (link.includes_own_date()) {
    range.second = period_of(link.dates, date).second;
  } else {
    range = period_of(link.dates, period_of(link.dates, date).second + 1);
  }
  std::vector<Date> dates;
  for (Date day = range.first; day <= std::min(range.second, kLatestDate); ++day) dates.push_back(day);
  return dates;
}

std::optional<Date> first_unmet(const World& world, const Edge& edge, const Run& run) {
  const Link& link = *edge.link;
  const auto& starts = world.states[edge.dependant].link_starts;
  const auto start = starts.find(edge.upstream);
  const bool before_link = start != starts.end() && run.date < start->second.holds_from;
  const auto is_gap = [&](Date date) {
    return world.job(edge.dependant).allow_gaps && link.on != Link::Outcome::Failure &&
           is_passed_over(world, {edge.upstream, date});
  };
  for (const Date date : dates_read(world, edge, run.date)) {
    switch (world.status({edge.upstream, date})) {
      case Status::Done:
        if (link.on == Link::Outcome::Failure && !run.again) return date;
        break;
      case Status::Failed:
        if (link.on == Link::Outcome::Success && !is_gap(date)) return date;
        break;
      case Status::Skipped:
        if (link.same_date()) return date;
        break;
      case Status::Absent:
        if (!before_link && !is_gap(date)) return date;
        break;
      case Status::Waiting:
      case Status::Running:
        return date;
    }
  }
  return std::nullopt;
}

bool link_is_dead(const World& world, const Edge& edge, Date date) {
  if (!edge.link->same_date()) return false;
  const RunKey upstream{edge.upstream, date};
  const Status status = world.status(upstream);
  if (status == Status::Skipped) return true;
  return edge.link->on == Link::Outcome::Failure &&
         (status == Status::Done || (status == Status::Absent && !world.due(upstream)));
}

const Edge* ruling_out(const World& world, RunKey key) {
  // Of alternatives, and of the links that could still create the run, one live link is enough.
  struct Alternatives {
    const Edge* dead = nullptr;
    bool alive = false;
  } several, creators;
  const bool absent = world.run(key) == nullptr;
  for (const Edge& edge : world.node(key.job).upstreams) {
    const bool dead = link_is_dead(world, edge, key.date);
    if (dead && edge.link->holds && !edge.link->one_of_several) return &edge;
    if (edge.link->holds && edge.link->one_of_several) {
      several = {dead ? &edge : several.dead, several.alive || !dead};
    }
    if (absent && edge.creates &&
        (dead || world.due({edge.upstream, key.date}) || counts(world, {edge.upstream, key.date}))) {
      creators = {dead ? &edge : creators.dead, creators.alive || !dead};
    }
  }
  if (several.dead != nullptr && !several.alive) return several.dead;
  return creators.alive ? nullptr : creators.dead;
}

bool has_creator_on_date(const World& world, RunKey key) {
  return std::ranges::any_of(world.node(key.job).upstreams, [&](const Edge& edge) {
    const RunKey upstream{edge.upstream, key.date};
    return edge.creates && edge.link->includes_own_date() &&
           (world.status(upstream) != Status::Absent || world.due(upstream));
  });
}

bool lives_on_deliveries(const Job& job) {
  return !job.sources.empty() && !job.needs_delivery() && !job.schedule &&
         std::ranges::none_of(job.links, &Link::triggers);
}

bool still_expected(const World& world, RunKey key) {
  const JobState& state = world.states[key.job];
  const Job& job = world.job(key.job);
  if (!world.node(key.job).automatic() || !world.due(key)) return false;
  const bool strict = job.order == Order::Strict && (!state.complete_through || key.date > *state.complete_through);
  if (strict) return true;
  if (job.schedule && state.fired_through && key.date <= *state.fired_through) return false;
  // A job that allows gaps has passed the date over once it has a later one.
  const bool has_later = state.done.last() > key.date || state.open.upper_bound(key.date) != state.open.end();
  return !has_later;
}

}  // namespace etl
