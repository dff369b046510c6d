#include "schedule/timetable.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "base/text.hpp"
#include "schedule/forecast.hpp"
#include "schedule/links.hpp"
#include "schedule/successors.hpp"

namespace etl {
namespace {

constexpr Millis kRiskCheckInterval = kMinute;
constexpr int kLookAheadDays = 40;

// Without "expected_by", a delivery is late when the day after its business date has ended.
std::optional<DayTime> arrival_time(const Job& job) {
  if (job.expected_by || !job.needs_delivery() || job.allow_gaps) return job.expected_by;
  return job.frequency.declared() || !job.calendar.empty() ? std::optional(DayTime{0, 2}) : std::nullopt;
}

bool finished(Status status) { return status == Status::Done || status == Status::Skipped; }

}  // namespace

std::vector<const Source*> lacking_sources(const Job& job, const Run* run) {
  std::vector<const Source*> lacking;
  for (const Source& source : job.sources) {
    if (source.optional && (run != nullptr || !lives_on_deliveries(job))) continue;
    if (run == nullptr || std::ranges::count(run->parts, source.name, &Part::source) < source.parts) {
      lacking.push_back(&source);
    }
  }
  return lacking;
}

void Timetable::rebuild() {
  alarms_ = {};
  with_deadline_.clear();
  for (JobId id = 0; static_cast<std::size_t>(id) < world_.states.size(); ++id) {
    visit(id);
    if (world_.catalog->has(id) && world_.job(id).deadline) with_deadline_.push_back(id);
  }
  next_risk_check_ = with_deadline_.empty() ? std::nullopt : std::optional(world_.now);
}

void Timetable::fire_due() {
  while (const auto id = alarms_.take_due(world_.now)) visit(*id);
  if (next_risk_check_ && *next_risk_check_ <= world_.now) {
    check_risks();
    next_risk_check_ = world_.now + kRiskCheckInterval;
  }
}

void Timetable::visit(JobId id) {
  std::optional<Instant> next;
  // Moves a mark up to now and returns the due dates that it passed. With no `time_of` the mark is dropped.
  const auto advance = [&](std::optional<Date> JobState::* mark, const std::function<Instant(Date)>& time_of) {
    std::vector<Date> passed;
    const std::optional<Date> before = world_.states[id].*mark;
    std::optional<Date> through;
    if (time_of) {
      through = before.value_or(world_.today());
      while (!before && time_of(*through) > world_.now) through = *through - 1;
      for (; time_of(*through + 1) <= world_.now; ++*through) {
        if (before && world_.due({id, *through + 1})) passed.push_back(*through + 1);
      }
      Date coming = *through + 1;
      while (coming - *through < kLookAheadDays && !world_.due({id, coming})) ++coming;
      next = earlier(next, time_of(coming));
    }
    if (through != before) book_.change(id).*mark = through;
    return passed;
  };
  const auto daily_at = [&](std::optional<DayTime> time) -> std::function<Instant(Date)> {
    if (!time) return nullptr;
    return [this, time](Date date) { return world_.zone.at(date, *time); };
  };

  static const Job kRemoved;
  const Job& job = world_.catalog->has(id) ? world_.job(id) : kRemoved;
  std::function<Instant(Date)> clock;
  if (job.schedule) clock = [&](Date date) { return job.schedule->time_for(date, world_.zone); };
  const std::vector<Date> fired = advance(&JobState::fired_through, clock);
  if (!fired.empty()) fire_clock(id, fired);
  for (const Date date : advance(&JobState::late_through, daily_at(arrival_time(job)))) check_arrival({id, date});
  for (const Date date : advance(&JobState::deadline_through, daily_at(job.deadline))) check_deadline({id, date});
  alarms_.set(id, next);
}

void Timetable::fire_clock(JobId id, const std::vector<Date>& dates) {
  const std::size_t limit = world_.job(id).schedule->catch_up;
  const std::size_t dropped = dates.size() - std::min(dates.size(), limit);
  if (dropped > 0) {
    book_.notice("clock_missed", {id, dates.front()},
                 fmt::format("{} missed {} while the master was down and catches up on the last {}; backfill or skip "
                             "{} to {}",
                             world_.job(id).name, counted(static_cast<std::int64_t>(dates.size()), "date"), limit,
                             dates.front().iso(), dates[dropped - 1].iso()));
  }
  for (std::size_t i = dropped; i < dates.size(); ++i) {
    const RunKey key{id, dates[i]};
    if (!can_be_created(world_, key)) continue;
    book_.open(key, "clock");
    skip_if_ruled_out(book_, key);
  }
  book_.wake_around(id);
}

void Timetable::check_arrival(RunKey key) {
  const Run* run = world_.run(key);
  if (finished(world_.status(key)) || (run != nullptr && run->as_is)) return;
  const Job& job = world_.job(key.job);
  std::vector<std::string> names;
  for (const Source* source : lacking_sources(job, run)) names.push_back(source->name);
  if (names.empty() && run == nullptr) names.push_back(job.sources.front().name);
  if (names.empty()) return;
  book_.notice("late", key,
               fmt::format("source {} has not delivered {}, which {} expected by {}", join(names, ", "), key.date.iso(),
                           job.name, world_.zone.format(world_.zone.at(key.date, *arrival_time(job)))));
}

void Timetable::check_deadline(RunKey key) {
  const Status status = world_.status(key);
  if (finished(status) || (status == Status::Absent && !world_.node(key.job).automatic())) return;
  book_.notice("deadline_missed", key,
               fmt::format("{} was not done by its deadline, {}", world_.label(key),
                           world_.zone.format(world_.zone.at(key.date, *world_.job(key.job).deadline))));
}

void Timetable::check_risks() {
  std::map<Date, std::map<JobId, Instant>> deadlines;
  for (const JobId id : with_deadline_) {
    const JobState& state = world_.states[id];
    for (Date date = *std::max(state.deadline_through, state.warned_through) + 1;; ++date) {
      const Instant deadline = world_.zone.at(date, *world_.job(id).deadline);
      if (deadline > world_.now + kDay) break;
      if (is_to_come(world_, {id, date})) deadlines[date][id] = deadline;
    }
  }
  for (const auto& [date, by_job] : deadlines) {
    for (const Prediction& run : forecast(world_, capacity_.slots(), date)) {
      const auto deadline = by_job.find(run.key.job);
      if (run.key.date != date || deadline == by_job.end()) continue;
      // A run that is held up gets later with every check, so the next one would come too late.
      if (run.finish + (run.held_up ? kRiskCheckInterval : 0) <= deadline->second) continue;
      book_.change(run.key.job).warned_through = date;
      book_.notice("deadline_at_risk", run.key,
                   fmt::format("{} cannot be expected before {}; its deadline is {}", world_.label(run.key),
                               world_.zone.format(run.finish), world_.zone.format(deadline->second)));
    }
  }
}

}  // namespace etl
