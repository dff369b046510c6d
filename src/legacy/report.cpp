#include "legacy/report.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/json.hpp"
#include "cli/table.hpp"

namespace etl::legacy {
namespace {

struct Topic {
  std::string_view kind;
  std::string_view name;
  std::string_view message;
};

constexpr std::string_view kAttend = "needs_attention";
constexpr std::string_view kLost = "not_carried";
constexpr std::string_view kDiffers = "differs";

constexpr auto kTopics = std::to_array<Topic>({
    {kAttend, "no_home", "No home is given, so only files are written. Import with --home to carry the state over."},
    {kAttend, "interrupted", "These were running. They arrive failed: see what they did, then rerun or mark them."},
    {kAttend, "failed", "These arrive failed. Rerun, mark or skip them."},
    {kAttend, "held", "These arrive held, and hold no upstream job. `etlctl release` lets one run."},
    {kAttend, "pending_without_files", "These were pending with nothing in this home's queue."},
    {kAttend, "no_scripts", "These have no script in this home's APP/<SYS>/<JOB>/bin, and will fail."},
    {kAttend, "catch_up", "These time triggers have missed days, which run when the daemons start."},
    {kAttend, "calendar_ends", "These calendars have no date after the one shown."},
    {kAttend, "servers", "Jobs of these servers run on this machine, unless \"cluster\" in etc/etl.json maps them."},
    {kAttend, "alerts_not_installed", "etc/etl.json has alerts or comments of its own. Copy \"alerts\" into it from:"},

    {kLost, "missing_table", "The repository lacks these tables. Release 2.5 has none for time triggers."},
    {kLost, "extra_columns", "These columns are not ETL Automation's, and what the site does with them is lost."},
    {kLost, "encoding", "Text that does not decode is kept as \\xNN. Name its encoding with --encoding."},
    {kLost, "bad_name",
     "A name has up to 80 letters, digits and _, and no two differ only in case. These are left out."},
    {kLost, "bad_value", "These values cannot be used."},
    {kLost, "unknown_job", "These rows name a job that is not defined or not carried."},
    {kLost, "disabled_link", "Disabled links are left out. Jobs of a disabled dependency still never run at once."},
    {kLost, "no_source", "These triggers never fired, because their target has no source."},
    {kLost, "ignored_by_virtual", "A virtual job that is triggered ignored these, so they are left out."},
    {kLost, "cycle", "These links are left out, because they close a cycle."},
    {kLost, "scheduled_target", "These run at their time trigger alone, once a date. The stream is left out."},
    {kLost, "idle_consumer", "These would wait for a job that cannot run or was left behind, so the link is left out."},
    {kLost, "other_scripts", "Only .pl and .sh scripts run. Give these jobs \"steps\"."},
    {kLost, "left_in_place", "These files are not adopted, and stay where they are."},
    {kLost, "stale_request", "These rows of ETL_Job_Queue ask for a date that is done or past."},
    {kLost, "recipient", "These recipients get no alerts."},
    {kLost, "message_text", "Alerts have their own subject and text, and no log. These notifications set theirs."},
    {kLost, "auto_filter", "AutoFilter: a delivery is taken or set aside whole."},
    {kLost, "events", "ETL_Event, ETL_Job_Trace, cube flags and the descriptions of links stay in the old repository."},

    {kDiffers, "staging", "These loads take no new date until their readers are done. \"keeps_dates\" turns that off."},
    {kDiffers, "out_of_step", "These are behind the load they read, which therefore does not wait for them."},
    {kDiffers, "several_triggers", "These run once a date, not once for each stream or group that fires."},
    {kDiffers, "group", "A head waits until each child has done the head's date, whatever else triggers it."},
    {kDiffers, "rarer_dependency", "On a date when the dependency is not due, its last date counts, not its next."},
    {kDiffers, "related", "A related job holds the run, not the delivery, and does so also while it is not done."},
    {kDiffers, "auto_off", "AutoOff became a wait for the group's head to do the date before, or else \"auto_hold\"."},
    {kDiffers, "all_sources", "These are done for a date when each source has delivered, as their history shows."},
    {kDiffers, "calendar_order", "After a missing date of the calendar, later deliveries wait and are not bypassed."},
    {kDiffers, "scheduled_delivery",
     "These take deliveries for the dates of their time trigger, not of their frequency."},
    {kDiffers, "one_deadline", "A job has one \"expected_by\", the earliest of its sources' alerts."},
    {kDiffers, "no_window",
     "These had no time window, which forbade hour 0. Remove their \"window\" if that is unwanted."},
    {kDiffers, "record_counts", "A stated record count is now checked. The senders of these state one."},
    {kDiffers, "corrections", "New files for a done date go to fail/duplicate, unless the source is \"optional\"."},
    {kDiffers, "reruns", "A rerun fires no stream or group, unless it is given --downstream."},
    {kDiffers, "duplicates",
     "A file is a duplicate by its content, or by name and size if the old system received it."},
});

std::string_view heading_of(std::string_view kind) {
  return kind == kAttend ? "NEEDS ATTENTION" : kind == kLost ? "NOT CARRIED" : "BEHAVES DIFFERENTLY";
}

}  // namespace

void Report::add(std::string_view topic, std::string subject, std::string detail) {
  const auto* found = std::ranges::find(kTopics, topic, &Topic::name);
  if (found == kTopics.end()) fail("the report has no topic {}", topic);
  findings_[found - kTopics.begin()].push_back({std::move(subject), std::move(detail)});
}

Json Report::json() const {
  Json list = Json::array();
  for (const auto& [place, findings] : findings_) {
    const Topic& topic = kTopics.at(place);
    for (const Finding& finding : findings) {
      list.push_back({{"kind", topic.kind},
                      {"topic", topic.name},
                      {"subject", finding.subject},
                      {"detail", finding.detail},
                      {"message", topic.message}});
    }
  }
  return list;
}

std::string Report::text() const {
  std::string text;
  std::string_view kind;
  for (const auto& [place, findings] : findings_) {
    const Topic& topic = kTopics.at(place);
    if (std::exchange(kind, topic.kind) != topic.kind) text += fmt::format("\n{}\n", heading_of(kind));
    text += fmt::format("\n{}\n", topic.message);
    for (const auto& [subject, detail] : findings) {
      if (!subject.empty()) text += "  " + printable(subject + (detail.empty() ? "" : ": ") + detail) + "\n";
    }
  }
  return text;
}

}  // namespace etl::legacy
