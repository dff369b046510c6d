#include "legacy/standing.hpp"

#include <fmt/core.h>

#include "api/secrets.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "schedule/date_set.hpp"

namespace etl::legacy {
namespace {

using Runs = std::map<Date, Json>;

Json delivery_object(const Delivery& delivery) {
  return {{"source", delivery.source},
          {"listing", escape_bytes(delivery.listing)},
          {"area", delivery.area},
          {"folder", escape_bytes(delivery.folder.native())},
          {"note", escape_bytes(delivery.note.native())},
          {"files", delivery.files}};
}

void add_last_run(const OldJob& job, bool damaged, Runs& runs, Report& report) {
  const Date date = *job.last_date;
  if (job.has_failed()) {
    const bool running = job.status == "RUNNING";
    runs[date]["failure"] =
        running ? "it was running under ETL Automation; its effect is unknown" : "it failed under ETL Automation";
    report.add(running ? "interrupted" : "failed", job.name, date.iso());
  } else if (job.status == "PENDING" && !runs.contains(date)) {
    const bool needs_no_files = (job.triggered || job.schedule) && !job.has_had_files && !damaged;
    report.add("pending_without_files", job.name,
               date.iso() + (needs_no_files ? " needs no files, and will run" : " needs its delivery again"));
    // A run of a job whose sources are optional would not wait.
    if (needs_no_files || (!job.optional_sources && !job.sources.empty())) runs[date] = Json::object();
  }
}

std::map<std::size_t, Runs> unfinished_runs(OldSite& site, const FoundDeliveries& found) {
  std::map<std::size_t, Runs> runs;
  for (const auto& [key, deliveries] : found.adopted) {
    for (const Delivery& delivery : deliveries)
      runs[key.first][key.second]["deliveries"].push_back(delivery_object(delivery));
  }
  for (const OldJob& job : site.jobs) {
    const std::size_t place = site.place_of(job);
    if (job.last_date) add_last_run(job, found.damaged.contains({place, *job.last_date}), runs[place], site.report);
  }
  for (Query row = site.copy.query("SELECT DISTINCT ETL_System, ETL_Job, TXDate FROM ETL_Job_Queue ORDER BY 1, 2, 3");
       row.next();) {
    const OldJob* job = site.job_in(row, 0, "ETL_Job_Queue");
    const std::optional<Date> date = row.date(2);
    if (job == nullptr) continue;
    if (date < kEarliestDate || date > kLatestDate || date <= job->done_through()) {
      site.report.add("stale_request", job->name, row.text(2));
    } else {
      runs[site.place_of(*job)].try_emplace(*date, Json{{"as_is", true}});
    }
  }
  return runs;
}

// The business date of the last firing. A trigger that has never fired does so today, even if its time has passed.
Date fired_through(const OldSite& site, const OldJob& job, Date today) {
  const OldSchedule& schedule = *job.schedule;
  const Date yesterday = today - 1 + schedule.offset;
  Date fired =
      schedule.last_fired >= kEarliestDate ? std::min(*schedule.last_fired, today) + schedule.offset : yesterday;
  if (job.status == "DONE" && job.last_date) fired = std::max(fired, std::min(*job.last_date, yesterday + 1));
  for (Date date = fired + 1; date <= yesterday; ++date) {
    if (!site.is_due(job, date)) continue;
    site.report.add("catch_up", job.name, "from " + date.iso());
    break;
  }
  return fired;
}

}  // namespace

Json describe_standing(OldSite& site, const FoundDeliveries& found, Date today) {
  std::map<std::size_t, Runs> runs = unfinished_runs(site, found);
  Json jobs = Json::array();
  for (const OldJob& job : site.jobs) {
    Json& entry = jobs.emplace_back(Json{{"job", job.name}, {"type", job.type}, {"session", job.session}});
    if (job.last_date) {
      entry["done_through"] = *job.done_through();
      entry["last"] = {
          {"date", *job.last_date}, {"status", job.status}, {"start", job.last_start}, {"end", job.last_end}};
    }
    if (!job.hold_reason.empty()) {
      entry["hold"] = job.hold_reason;
      site.report.add("held", job.name, job.hold_reason);
    }
    if (job.schedule) entry["fired_through"] = fired_through(site, job, today);
    for (auto& [date, run] : runs[site.place_of(job)]) {
      run["date"] = date;
      entry["runs"].push_back(std::move(run));
    }
  }
  return jobs;
}

std::string fingerprint_of(const OldSite& site) {
  std::string text;
  for (const OldJob& job : site.jobs)
    text += fmt::format("{} {} {} {}\n", job.name, job.status, job.last_date.value_or(Date{}).days, job.session);
  return digest_of(text);
}

}  // namespace etl::legacy
