#include "legacy/old_site.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "model/job_reader.hpp"
#include "schedule/date_set.hpp"

namespace etl::legacy {
namespace {

bool can_be_a_name(const std::string& text) try { return read_name(text, "") == text; } catch (const Error&) {
  return false;
}

void read_systems(OldSite& site) {
  constexpr int kMostDays = 36500;
  for (Query row = site.copy.query(
           "SELECT ETL_System, Description, DataKeepPeriod, LogKeepPeriod, RecordKeepPeriod FROM ETL_Sys ORDER BY 1");
       row.next();) {
    const auto days = [&](int column) {
      return row.integer(column) > kMostDays ? 0 : std::max(0, row.small_integer(column));
    };
    if (can_be_a_name(row.text(0))) site.systems[row.text(0)] = {row.text(1), {days(2), days(3), days(4)}};
  }
}

OldJob read_job_row(const Query& row, Report& report) {
  OldJob job{.system = row.text(0),
             .short_name = row.text(1),
             .name = row.text(0) + "." + row.text(1),
             .description = row.text(2),
             .server = row.text(3),
             .type = row.text(4),
             .priority = static_cast<int>(std::clamp<std::int64_t>(row.integer(5), 0, 99)),
             .enabled = row.text(6) == "1",
             .auto_off = row.text(7) == "Y",
             .failure_holds = row.text(8) != "N",
             .by_calendar = row.text(9) == "Y",
             .by_clock = row.text(10) == "Y",
             .frequency_codes = row.text(11),
             .status = to_upper(row.text(12)),
             .last_date = row.date(13),
             .last_start = row.text(14),
             .last_end = row.text(15),
             .session = row.integer(16),
             .has_had_files = row.integer(17) > 0};
  if (job.priority != row.integer(5))
    report.add("bad_value", job.name, "priority " + row.text(5) + " is outside 0 to 99");
  if (!row.is_null(13) && (job.last_date < kEarliestDate + 1 || job.last_date > kLatestDate)) {
    report.add("bad_value", job.name, "its last date, " + row.text(13));
    job.last_date.reset();
  }
  if (row.integer(18) > 0) report.add("record_counts", job.name);
  return job;
}

void read_jobs(OldSite& site) {
  for (Query row = site.copy.query(
           "SELECT ETL_System, ETL_Job, Description, ETL_Server, JobType, coalesce(Job_Priority, Priority, 30), "
           "Enable, "
           "AutoOff, CheckLastStatus, CheckCalendar, TimeTrigger, Frequency, Last_JobStatus, Last_TXDate, "
           "Last_StartTime, Last_EndTime, JobSessionID, Last_FileCnt, ExpectedRecord FROM ETL_Job "
           "ORDER BY 1, 2, Last_TXDate DESC");
       row.next();) {
    const std::string name = row.text(0) + "." + row.text(1);
    if (!can_be_a_name(row.text(0)) || !can_be_a_name(row.text(1)) || site.places.contains(name)) {
      site.report.add("bad_name", name, "a job");
      site.left_out.insert(name);
      continue;
    }
    site.places[name] = site.jobs.size();
    site.systems.try_emplace(site.jobs.emplace_back(read_job_row(row, site.report)).system);
  }
  if (site.jobs.empty()) fail("ETL_Job has no job to import");
}

std::string late_alert_time(const Query& row, const OldJob& job, Report& report) {
  const std::int64_t hour = row.integer(6);
  const std::int64_t minute = row.integer(7);
  const std::int64_t days = row.integer(8);
  if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || std::abs(days) > 366) {
    report.add("bad_value", job.name, "the time of the late-file alert of " + row.text(2));
    return "";
  }
  return fmt::format("{:02}:{:02}", hour, minute) + (days == 0 ? "" : fmt::format("{:+}", days));
}

void read_old_sources(OldSite& site) {
  std::set<std::string> seen;
  for (Query row = site.copy.query("SELECT ETL_System, ETL_Job, Source, coalesce(Conv_File_Head, ETL_Job), AutoFilter, "
                                   "Alert, BeforeHour, BeforeMin, OffsetDay FROM ETL_Job_Source ORDER BY 3, 1, 2");
       row.next();) {
    OldJob* job = site.job_in(row, 0, "ETL_Job_Source");
    if (job == nullptr) continue;
    OldSource source{row.text(2), row.text(3), row.text(5) == "1" ? late_alert_time(row, *job, site.report) : ""};
    if (!can_be_a_name(source.name) || !seen.insert(source.name).second) {
      site.report.add("bad_name", job->name, "its source " + source.name);
      continue;
    }
    if (!can_be_a_name(source.head)) {
      site.report.add("bad_name", job->name,
                      fmt::format("its Conv_File_Head {}; the source's name stands in", source.head));
      source.head = source.name;
    }
    if (row.text(4) == "1") site.report.add("auto_filter", job->name, "source " + source.name);
    job->sources.push_back(std::move(source));
  }
}

void read_delivery_habits(OldSite& site) {
  const auto job_of = [&](const Query& row) {
    const auto found = site.places.find(row.text(0) + "." + row.text(1));
    return found == site.places.end() ? nullptr : &site.jobs[found->second];
  };
  for (Query row = site.copy.query("SELECT DISTINCT ETL_System, ETL_Job FROM ETL_Received_File"); row.next();) {
    if (OldJob* job = job_of(row)) job->has_had_files = true;
  }
  for (Query row = site.copy.query(
           "SELECT s.ETL_System, s.ETL_Job, s.TXDate, count(*) FROM (SELECT DISTINCT ETL_System, ETL_Job, JobSessionID "
           "FROM ETL_Received_File) f CROSS JOIN ETL_Job_Status s USING (ETL_System, ETL_Job, JobSessionID) "
           "WHERE upper(s.JobStatus) = 'DONE' GROUP BY 1, 2, 3");
       row.next();) {
    OldJob* job = job_of(row);
    if (job == nullptr) continue;
    const int count = row.small_integer(3);
    job->most_deliveries = std::max(job->most_deliveries, count);
    // More may be on their way for the last date.
    if (row.date(2) < job->last_date && (job->fewest_deliveries == 0 || count < job->fewest_deliveries))
      job->fewest_deliveries = count;
  }
}

void report_servers(OldSite& site) {
  std::map<std::string, std::int64_t> counts;
  for (const OldJob& job : site.jobs) {
    if (!job.server.empty()) ++counts[job.server];
  }
  if (counts.size() < 2) return;
  for (const auto& [server, count] : counts) {
    Query row = site.copy.query("SELECT IPAddress FROM ETL_Server WHERE upper(ETL_Server) = upper(?)", server);
    site.report.add("servers", server,
                    counted(count, "job") + (row.next() && !row.is_null(0) ? " on " + row.text(0) : ""));
  }
}

}  // namespace

std::optional<Date> OldJob::done_through() const {
  if (!last_date) return std::nullopt;
  // Release 2.5 shows a delivery that it turned away as the status, so only the history says what is done.
  const bool through = status == "DONE" || status.ends_with("MISMATCH") || status == "WAITING RELATED JOB";
  return through ? *last_date : *last_date - 1;
}

OldSite::OldSite(const Database& repository, Report& findings) : copy(repository), report(findings) {
  constexpr int kDaysBack = 60;
  for (Query row = copy.query("SELECT * FROM remarks"); row.next();) report.add(row.text(0), row.text(1), row.text(2));
  read_systems(*this);
  read_jobs(*this);
  read_old_sources(*this);
  read_delivery_habits(*this);
  report_servers(*this);
  // The median, because one job with a wild date must not move it.
  std::vector<Date> dates;
  for (const OldJob& job : jobs) {
    if (job.last_date) dates.push_back(*job.last_date);
  }
  std::ranges::sort(dates);
  first_day = (dates.empty() ? Date::parse("2024-01-01") : dates[dates.size() / 2]) - kDaysBack;
}

OldJob* OldSite::job_in(const Query& row, int column, std::string_view table) {
  const std::string name = row.text(column) + "." + row.text(column + 1);
  if (const auto found = places.find(name); found != places.end()) return &jobs[found->second];
  report.add("unknown_job", name, fmt::format("in {}", table));
  return nullptr;
}

bool OldSite::is_due(const OldJob& job, Date date) const {
  const auto day = static_cast<std::size_t>(date - first_day);
  return day >= job.due.size() || job.due[day];
}

}  // namespace etl::legacy
