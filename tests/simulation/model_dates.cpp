// The model's calendar: when a job is due, and which dates a run reads.

#include <algorithm>

#include "simulation/model.hpp"

namespace etl::simulation {

bool Model::works(int job, Date date) const {
  if (!spec(job).has_calendar) return date.weekday() <= 5;
  return graph_.extra_working_days.contains(date) || (date.weekday() <= 5 && !graph_.holidays.contains(date));
}

bool Model::allows(Key key) const {
  const auto [date, job] = key;
  const std::string& frequency = spec(job).frequency;
  const auto only_working_day_in = [&](Date first, Date last) {
    for (Date day = first; day <= last; ++day) {
      if (works(key.job, day) != (day == key.date)) return false;
    }
    return true;
  };
  if (spec(job).has_calendar && !works(job, date)) return false;
  if (frequency.empty() || frequency == "daily") return true;
  if (frequency == "weekdays") return date.weekday() <= 5;
  if (frequency == "working_days") return works(job, date);
  if (frequency == "mon,thu") return date.weekday() == 1 || date.weekday() == 4;
  if (frequency == "fri") return date.weekday() == 5;
  if (frequency == "sun") return date.weekday() == 7;
  if (frequency == "month_end") return date == date.month_end();
  if (frequency == "2") return date.day() == 2;
  if (frequency == "last_working_day") return only_working_day_in(date, date.month_end());
  return only_working_day_in(date.month_start(), date);
}

bool Model::periodic(int job) const {
  static const std::set<std::string> kOrdinary{"", "daily", "weekdays", "working_days", "mon,thu"};
  return !kOrdinary.contains(spec(job).frequency) && !spec(job).allow_gaps;
}

bool Model::strict(int job) const {
  const JobSpec& own = spec(job);
  return own.order.empty() ? (!own.frequency.empty() || own.has_calendar) && !own.allow_gaps : own.order == "strict";
}

bool Model::creates(int job, const LinkSpec& link) const {
  const JobSpec& own = spec(job);
  if (!own.parts.empty() || own.clock || link.only == "hold") return false;
  const auto current = [](const LinkSpec& each) { return each.only != "hold" && !each.looks_back(); };
  return current(link) || std::ranges::none_of(own.links, current);
}

bool Model::automatic(int job) const {
  const JobSpec& own = spec(job);
  return own.takes_files() || own.clock ||
         std::ranges::any_of(own.links, [&](const LinkSpec& link) { return creates(job, link); });
}

bool Model::descends_from(int job, int ancestor) const {
  unsigned above = 1U << job;
  for (unsigned before = 0; before != above;) {
    before = above;
    for (int each = 0; each < std::ssize(jobs_); ++each) {
      for (const LinkSpec& link : spec(each).links) above |= (above >> each & 1U) << link.upstream;
    }
  }
  return (above >> ancestor & 1U) != 0;
}

bool Model::due(Key key) const {
  if (!allows(key)) return false;
  bool follows = false;
  for (const LinkSpec& link : spec(key.job).links) {
    if (!creates(key.job, link) || link.looks_back()) continue;
    if ((periodic(key.job) && link.on != "failure") || due({key.date, link.upstream})) return true;
    follows = true;
  }
  return !follows;
}

Instant Model::clock_time(Key key) const {
  const ClockSpec& clock = *spec(key.job).clock;
  return (key.date - clock.offset).days * kDay + clock.hour * kHour;
}

std::optional<Date> Model::newest_done(int job) const {
  std::optional<Date> newest;
  for (const auto& [date, run] : jobs_[job].runs) newest = run.state == State::Done ? date : newest;
  return newest;
}

// On that very date; otherwise an earlier run stands in at a period's end.
bool Model::has_creator(Key key) const {
  return std::ranges::any_of(spec(key.job).links, [&](const LinkSpec& link) {
    const Key upstream{key.date, link.upstream};
    return creates(key.job, link) && !link.looks_back() && (due(upstream) || state(upstream) != State::Absent);
  });
}

// "Where the upstream is not due, its latest earlier due date counts, and with none the link is met."
std::optional<Date> Model::standing(Key key) const {
  if (state(key) != State::Absent || due(key)) return key.date;
  const std::optional<Date> oldest = jobs_[key.job].oldest;
  for (Key earlier{key.date - 1, key.job}; oldest && earlier.date >= *oldest; earlier.date = earlier.date - 1) {
    if (state(earlier) == State::Absent ? due(earlier) : state(earlier) != State::Skipped) return earlier.date;
  }
  return std::nullopt;
}

std::vector<Date> Model::dates_read(Key key, const LinkSpec& link, Asking asking) const {
  if (link.on == "failure") return {key.date};
  const JobRecord& upstream = jobs_[link.upstream];
  std::optional<Date> oldest = upstream.oldest;
  if (!oldest && !upstream.runs.empty() && upstream.runs.begin()->first <= key.date)
    oldest = upstream.runs.begin()->first;
  // A loop through earlier dates has to begin somewhere.
  if (link.looks_back() && !upstream.oldest && asking == Asking::Least && descends_from(link.upstream, key.job))
    return {};
  if (link.dates == "same") {
    const Date wanted = key.date - link.days_back;
    if (link.days_back > 0 && wanted < oldest) return {};
    std::optional<Date> date = standing({wanted, link.upstream});
    const auto neither_had = [&](Date day) {
      return day > jobs_[key.job].oldest.value_or(day) && due({day, key.job}) &&
             state({day, key.job}) == State::Absent && state({day, link.upstream}) == State::Absent;
    };
    while (link.days_back > 0 && spec(key.job).allow_gaps && date && neither_had(*date))
      date = standing({*date - 1, link.upstream});
    return date ? std::vector{*date} : std::vector<Date>{};
  }
  const auto start_of = [&](Date date) {
    return link.dates.ends_with("week") ? date.week_start() : date.month_start();
  };
  const Date last = link.looks_back() ? start_of(key.date) - 1 : key.date;
  const bool has_begun = oldest && (*oldest <= last || link.looks_back());
  std::vector<Date> dates;
  for (Key each{start_of(last), link.upstream}; each.date <= last; ++each.date) {
    if (state(each) == State::Absent && !due(each)) continue;
    if (each.date >= oldest.value_or(last + 1) || (asking == Asking::Most && !has_begun)) dates.push_back(each.date);
  }
  return dates;
}

bool Model::stages(int job, const LinkSpec& link) const {
  const JobSpec& upstream = spec(link.upstream);
  if (accumulates(link.upstream) && spec(job).is_virtual && periodic(job)) return false;
  return link.same_date() && link.holds() && link.on == "success" && !link.keeps_dates && !upstream.keeps_dates;
}

// The real runs whose staging tables a run reads.
std::vector<Model::Input> Model::all_inputs(Key key) const {
  std::vector<Input> found;
  for (const LinkSpec& link : spec(key.job).links) {
    const JobSpec& upstream = spec(link.upstream);
    if (!stages(key.job, link)) continue;
    const std::optional<Date> date = standing({key.date, link.upstream});
    if (!date) continue;
    const Key read{*date, link.upstream};
    if (!upstream.is_virtual) {
      found.push_back({read, link.any});
      continue;
    }
    const bool has_run = state(read) != State::Absent && state(read) != State::Skipped;
    for (const Input& input : all_inputs(read)) {
      found.push_back({input.key, input.optional || link.any, input.certain && has_run});
    }
  }
  return found;
}

// A table holds one date, so of two that a run could claim to read, the newer counts.
std::vector<Model::Input> Model::inputs(Key key) const {
  const std::vector<Input> all = all_inputs(key);
  std::vector<Input> found = all;
  std::erase_if(found, [&](const Input& input) {
    return std::ranges::any_of(
        all, [&](const Input& other) { return other.key.job == input.key.job && other.key > input.key; });
  });
  return found;
}

}  // namespace etl::simulation
