#include "legacy/job_files.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/json.hpp"
#include "base/text.hpp"

namespace etl::legacy {
namespace {

constexpr std::size_t kLineWidth = 116;

using Pieces = std::vector<std::string>;

std::string in_quotes(const std::string& text) { return dump_json(text); }

Pieces each_in_quotes(const auto& texts) {
  Pieces pieces;
  pieces.reserve(texts.size());
  for (const std::string& text : texts) pieces.push_back(in_quotes(text));
  return pieces;
}

// Separated by commas, as many to a line as fit after the indent.
std::string flow(const Pieces& pieces, std::size_t indent) {
  std::string text;
  std::size_t column = indent;
  for (const std::string& piece : pieces) {
    if (!text.empty()) {
      const bool wraps = column + piece.size() + 2 > kLineWidth;
      text += wraps ? ",\n" + std::string(indent, ' ') : ", ";
      column = wraps ? indent : column + 2;
    }
    text += piece;
    column += piece.size();
  }
  return text;
}

std::string list_member(std::string_view key, const Pieces& items) {
  constexpr std::size_t kBeforeKey = 6;
  const std::string opening = fmt::format("\"{}\": [", key);
  return opening + flow(items, kBeforeKey + opening.size()) + "]";
}

std::string one_or_list(std::string_view key, const Pieces& items) {
  return items.size() == 1 ? fmt::format("\"{}\": {}", key, items[0]) : list_member(key, items);
}

std::string source_text(const OldJob& job, const OldSource& source) {
  const bool own_head = source.head != (job.sources.size() == 1 ? job.short_name : source.name);
  if (!own_head && !job.optional_sources) return in_quotes(source.name);
  return fmt::format(R"({{"name": "{}"{}{}}})", source.name, own_head ? ", \"head\": " + in_quotes(source.head) : "",
                     job.optional_sources ? R"(, "optional": true)" : "");
}

std::string link_text(const OldJob& upstream, const NewLink& link) {
  std::string options;
  if (link.offset != 0) options += fmt::format(R"(, "offset": {})", link.offset);
  if (link.triggers != link.holds) options += link.holds ? R"(, "only": "hold")" : R"(, "only": "trigger")";
  if (link.keeps_dates) options += R"(, "keeps_dates": true)";
  return options.empty() ? in_quotes(upstream.name) : fmt::format(R"({{"job": "{}"{}}})", upstream.name, options);
}

std::string schedule_text(const OldSchedule& schedule) {
  Pieces members{"\"at\": " + in_quotes(schedule.at)};
  if (!schedule.days.empty()) members.push_back(one_or_list("days", each_in_quotes(schedule.days)));
  if (schedule.offset != 0) members.push_back(fmt::format("\"offset\": {}", schedule.offset));
  members.emplace_back("\"catch_up\": 366");
  return "\"schedule\": {" + join(members, ", ") + "}";
}

Pieces date_ranges(const std::set<Date>& dates) {
  constexpr int kLongestRange = 366;
  Pieces ranges;
  for (auto each = dates.begin(); each != dates.end();) {
    const Date first = *each;
    Date last = first;
    for (++each; each != dates.end() && *each == last + 1 && *each - first < kLongestRange; ++each) last = *each;
    ranges.push_back(in_quotes(first == last ? first.iso() : first.iso() + ".." + last.iso()));
  }
  return ranges;
}

class JobFileWriter {
 public:
  explicit JobFileWriter(const OldSite& site) : site_(site) {}

  Texts write() {
    std::map<std::string, Pieces> jobs;
    for (const OldJob& job : site_.jobs) jobs[job.system].push_back(job_text(job));
    Texts files;
    for (const auto& [name, system] : site_.systems)
      files[fs::path(name) / "jobs.json"] = system_text(name, system, jobs[name]);
    if (!calendars_.empty()) files["calendars.json"] = "{ \"calendars\": {\n" + join(calendars_, ",\n") + " } }\n";
    return files;
  }

 private:
  static std::string system_text(const std::string& name, const OldSystem& system, const Pieces& jobs) {
    std::string text = "{ \"system\": " + in_quotes(name) + ",\n";
    if (!system.description.empty()) text += "  \"description\": " + in_quotes(system.description) + ",\n";
    text += fmt::format("  \"keep\": {{\"data\": {}, \"logs\": {}, \"history\": {}}},\n", system.keep.data,
                        system.keep.logs, system.keep.history);
    return text + "  \"jobs\": [\n" + join(jobs, ",\n\n") + "\n  ] }\n";
  }

  // Jobs with the same dates share a calendar, named for the first of them.
  const std::string& calendar_of(const OldJob& job) {
    const auto [entry, added] = calendar_names_.try_emplace(job.calendar, job.name);
    if (added) {
      calendars_.push_back(fmt::format("    \"{}\": {{\n      {},\n      {} }}", job.name,
                                       R"("weekend": ["mon", "tue", "wed", "thu", "fri", "sat", "sun"])",
                                       list_member("working_days", date_ranges(job.calendar))));
      site_.report.add("calendar_ends", job.name, job.calendar.rbegin()->iso());
    }
    site_.report.add("calendar_order", job.name);
    return entry->second;
  }

  void add_deadline(const OldJob& job, Pieces& members) const {
    std::map<std::pair<std::int64_t, std::string>, std::string> times;
    for (const OldSource& source : job.sources) {
      const std::string& time = source.expected_by;
      if (!time.empty()) times[{parse_integer(time.substr(5)).value_or(0), time}] = time;
    }
    if (times.empty() || !job.hold_reason.empty()) return;
    members.push_back("\"expected_by\": " + in_quotes(times.begin()->second));
    if (times.size() > 1) site_.report.add("one_deadline", job.name, times.begin()->second);
  }

  void add_creation(const OldJob& job, Pieces& members) {
    Pieces sources;
    Pieces links;
    sources.reserve(job.sources.size());
    links.reserve(job.links.size());
    for (const OldSource& source : job.sources) sources.push_back(source_text(job, source));
    for (const NewLink& link : job.links) links.push_back(link_text(site_.jobs[link.job], link));
    if (!sources.empty()) members.push_back(one_or_list("source", sources));
    if (job.schedule) members.push_back(schedule_text(*job.schedule));
    if (!links.empty()) members.push_back(list_member("after", links));
    if (!job.frequency.empty()) members.push_back(one_or_list("frequency", each_in_quotes(job.frequency)));
    if (!job.calendar.empty()) members.push_back("\"calendar\": " + in_quotes(calendar_of(job)));
    if (!job.calendar.empty()) {
      members.emplace_back(R"("order": "strict")");
    } else if (!job.frequency.empty()) {
      members.emplace_back(R"("order": "ascending")");
    }
    add_deadline(job, members);
  }

  std::string job_text(const OldJob& job) {
    constexpr std::size_t kIndent = 6;
    Pieces members{"\"name\": " + in_quotes(job.short_name)};
    if (!job.description.empty()) members.push_back("\"description\": " + in_quotes(job.description));
    if (job.is_virtual()) members.emplace_back(R"("virtual": true)");
    add_creation(job, members);
    if (!job.window.empty()) members.push_back("\"window\": " + in_quotes(job.window));
    if (job.priority != OldJob().priority) members.push_back(fmt::format("\"priority\": {}", job.priority));
    if (!job.exclusive.empty()) members.push_back(one_or_list("exclusive", each_in_quotes(job.exclusive)));
    members.emplace_back(R"("allow_gaps": true)");
    if (!job.staging) members.emplace_back(R"("keeps_dates": true)");
    if (!job.failure_holds) members.emplace_back(R"("failure_holds": false)");
    if (job.auto_hold) members.emplace_back(R"("auto_hold": true)");
    if (!job.server.empty()) members.push_back("\"server\": " + in_quotes(job.server));
    const std::string note =
        job.hold_reason.empty() ? "" : "    // Imported on hold: " + escape_bytes(job.hold_reason) + "\n";
    return note + "    { " + flow(members, kIndent) + " }";
  }

  const OldSite& site_;
  std::map<std::set<Date>, std::string> calendar_names_;
  Pieces calendars_;
};

}  // namespace

Texts make_job_files(const OldSite& site) { return JobFileWriter(site).write(); }

void check_scripts(const OldSite& site, const fs::path& app) {
  for (const OldJob& job : site.jobs) {
    if (job.is_virtual()) continue;
    bool has_script = false;
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(app / job.system / job.short_name / "bin", absent)) {
      const std::string name = entry.path().filename();
      if (!name.starts_with(to_lower(job.short_name))) continue;
      has_script = has_script || name.ends_with(".pl") || name.ends_with(".sh");
      if (name.ends_with(".py")) site.report.add("other_scripts", job.name, escape_bytes(name));
    }
    if (!has_script) site.report.add("no_scripts", job.name);
  }
}

}  // namespace etl::legacy
