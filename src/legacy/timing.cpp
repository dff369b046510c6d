// Frequencies, calendars, time triggers and windows.

#include <algorithm>
#include <array>

#include "base/json.hpp"
#include "base/object_reader.hpp"
#include "base/text.hpp"
#include "legacy/old_site.hpp"
#include "model/frequency.hpp"
#include "schedule/date_set.hpp"

namespace etl::legacy {
namespace {

using Items = std::vector<std::string>;

constexpr std::array kWeekdays{"mon", "tue", "wed", "thu", "fri", "sat", "sun"};

// Empty for every day, and nothing for none.
std::optional<Items> frequency_items(const std::set<std::int64_t>& codes) {
  Items items;
  const auto weekdays = std::ranges::count_if(codes, [](std::int64_t code) { return code >= 41 && code <= 45; });
  if (codes.contains(0) || (weekdays == 5 && codes.contains(46) && codes.contains(47))) return items;
  if (weekdays == 5) items.emplace_back("weekdays");
  for (const std::int64_t code : codes) {
    if (code >= 1 && code <= 31) items.push_back(std::to_string(code));
    if (code >= (weekdays == 5 ? 46 : 41) && code <= 47) items.emplace_back(kWeekdays.at(code - 41));
  }
  if (codes.contains(-1)) items.emplace_back("month_end");
  return items.empty() ? std::nullopt : std::optional(items);
}

void read_frequency(OldJob& job, Report& report) {
  std::set<std::int64_t> codes;
  for (const std::string_view item : split(job.frequency_codes, ',')) {
    if (trim(item).empty()) continue;
    const std::optional<std::int64_t> code = parse_integer(trim(item));
    codes.insert(code.value_or(0));
    if (!code || !frequency_items({*code})) {
      report.add("bad_value", job.name,
                 fmt::format("\"{}\" in its frequency matches {} day, as before", trim(item), code ? "no" : "every"));
    }
  }
  const std::optional<Items> items = frequency_items(codes);
  job.frequency = items.value_or(Items{});
  if (!items) job.never_runs = "its frequency matches no day";
}

std::optional<Date> listed_date(const Query& row, const OldJob& job, Report& report) {
  const auto date = Date::from_parts(row.small_integer(2), row.small_integer(3), row.small_integer(4));
  if (date >= kEarliestDate && date <= kLatestDate) return date;
  report.add("bad_value", job.name, fmt::format("the date {}-{}-{}", row.text(2), row.text(3), row.text(4)));
  return std::nullopt;
}

void read_calendars(OldSite& site) {
  for (Query row = site.copy.query(
           "SELECT ETL_System, ETL_Job, CalendarYear, CalendarMonth, CalendarDay FROM DataCalendar ORDER BY 1, 2");
       row.next();) {
    OldJob* job = site.job_in(row, 0, "DataCalendar");
    if (job == nullptr || !job->by_calendar) continue;
    if (const auto date = listed_date(row, *job, site.report)) job->calendar.insert(*date);
  }
  for (OldJob& job : site.jobs) {
    if (job.by_calendar && job.calendar.empty()) job.never_runs = "its calendar has no date";
  }
}

// The days of each weekly, monthly and on-demand trigger, by job.
std::map<std::size_t, Items> read_trigger_days(OldSite& site) {
  std::map<std::size_t, Items> days;
  const auto read_masks = [&](const char* table, std::string_view type, const char* month_end, auto code_of) {
    for (Query row = site.copy.query(fmt::format("SELECT ETL_System, ETL_Job, Timing, {} FROM {}", month_end, table));
         row.next();) {
      const OldJob* job = site.job_in(row, 0, table);
      if (job == nullptr || job->type != type) continue;
      const std::string mask = row.text(2).substr(0, type == "W" ? 7 : 31);
      std::set<std::int64_t> codes;
      for (std::size_t i = 0; i < mask.size(); ++i) {
        if (mask[i] == 'Y') codes.insert(code_of(static_cast<int>(i)));
      }
      if (row.text(3) == "Y") codes.insert(-1);
      if (const auto items = frequency_items(codes)) days[site.place_of(*job)] = *items;
    }
  };
  read_masks("ETL_TimeTrigger_Weekly", "W", "'N'", [](int place) { return place == 0 ? 47 : 40 + place; });
  read_masks("ETL_TimeTrigger_Monthly", "M", "EndOfMonth", [](int place) { return place + 1; });
  for (Query row = site.copy.query("SELECT DISTINCT ETL_System, ETL_Job, YearNum, MonthNum, DayNum FROM "
                                   "ETL_TimeTrigger_Calendar ORDER BY 3, 4, 5");
       row.next();) {
    const OldJob* job = site.job_in(row, 0, "ETL_TimeTrigger_Calendar");
    if (job == nullptr || job->type != "9") continue;
    if (const auto date = listed_date(row, *job, site.report)) days[site.place_of(*job)].push_back(date->iso());
  }
  return days;
}

void read_schedules(OldSite& site) {
  std::map<std::size_t, Items> days = read_trigger_days(site);
  for (Query row = site.copy.query("SELECT ETL_System, ETL_Job, StartHour, StartMin, OffsetDay, LastRunDate FROM "
                                   "ETL_TimeTrigger ORDER BY 1, 2");
       row.next();) {
    OldJob* job = site.job_in(row, 0, "ETL_TimeTrigger");
    if (job == nullptr || !job->by_clock || job->is_virtual()) continue;
    const std::int64_t hour = row.integer(2);
    const std::int64_t minute = row.integer(3);
    if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || std::abs(row.integer(4)) > 366) {
      site.report.add("bad_value", job->name, "the time or offset of its time trigger");
    } else if (job->type != "D" && !days.contains(site.place_of(*job))) {
      site.report.add("bad_value", job->name, "its time trigger has no days for the type " + job->type);
    } else if (job->sources.empty()) {
      site.report.add("no_source", job->name, "its time trigger");
    } else {
      job->schedule = {fmt::format("{:02}:{:02}", hour, minute), days[site.place_of(*job)], -row.small_integer(4),
                       Date::try_parse(row.text(5))};
      // The clock's runs do not pass the receiver's checks.
      job->frequency.clear();
      job->calendar.clear();
      job->never_runs.clear();
    }
  }
}

void read_window(const Query& row, OldJob& job, Report& report) {
  const std::int64_t first = row.integer(3);
  const std::int64_t last = std::min<std::int64_t>(row.integer(4), 23);
  if (first < 0 || first > 23 || last < 0)
    return report.add("bad_value", job.name, fmt::format("its window from {} to {}", row.text(3), row.text(4)));
  const bool allow = row.text(2) == "Y";
  const std::int64_t after = (last + 1) % 24;
  if (after != first) {
    const auto [from, to] = allow ? std::pair(first, after) : std::pair(after, first);
    job.window = fmt::format("{:02}:00-{:02}:00", from, to == 0 ? 24 : to);
  } else if (!allow) {
    job.never_runs = "its window forbids every hour";
  }
}

void read_old_windows(OldSite& site) {
  if (site.copy.number(
          "SELECT count(*) FROM remarks WHERE topic = 'missing_table' AND subject = 'ETL_Job_TimeWindow'") > 0)
    return;
  std::vector<bool> has_row(site.jobs.size());
  for (Query row = site.copy.query(
           "SELECT ETL_System, ETL_Job, Allow, BeginHour, EndHour FROM ETL_Job_TimeWindow ORDER BY 1, 2");
       row.next();) {
    if (OldJob* job = site.job_in(row, 0, "ETL_Job_TimeWindow")) {
      has_row[site.place_of(*job)] = true;
      read_window(row, *job, site.report);
    }
  }
  for (OldJob& job : site.jobs) {
    if (has_row[site.place_of(job)] || job.is_virtual()) continue;
    job.window = "01:00-24:00";
    site.report.add("no_window", job.name);
  }
}

Days days_of(const Items& items, Date first) {
  if (items.empty()) return Days().set();
  const Json object{{"days", items}};
  const Frequency frequency = Frequency::read(ObjectReader(object, "", {"days"}), "days");
  const Calendar calendar;
  Days days;
  for (std::size_t i = 0; i < days.size(); ++i) days[i] = frequency.matches(first + static_cast<int>(i), calendar);
  return days;
}

void note_due_days(OldSite& site) {
  std::map<std::pair<Items, Date>, Days> known;
  for (OldJob& job : site.jobs) {
    const auto key = job.schedule ? std::pair(job.schedule->days, site.first_day - job.schedule->offset)
                                  : std::pair(job.frequency, site.first_day);
    if (!known.contains(key)) known[key] = days_of(key.first, key.second);
    job.due = known[key];
    for (std::size_t i = 0; !job.calendar.empty() && i < job.due.size(); ++i) {
      if (!job.calendar.contains(site.first_day + static_cast<int>(i))) job.due.reset(i);
    }
  }
}

}  // namespace

void read_timing(OldSite& site) {
  for (OldJob& job : site.jobs) read_frequency(job, site.report);
  read_calendars(site);
  read_schedules(site);
  read_old_windows(site);
  note_due_days(site);
}

}  // namespace etl::legacy
