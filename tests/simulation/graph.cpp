#include "simulation/graph.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace etl::simulation {
namespace {

using Texts = std::vector<std::string>;

constexpr std::size_t kMostJobs = 10;

std::string link_json(const LinkSpec& link) {
  std::string more;
  if (link.dates != "same") more += fmt::format(R"(, "dates": "{}")", link.dates);
  if (link.days_back > 0) more += fmt::format(R"(, "offset": -{})", link.days_back);
  if (link.on != "success") more += fmt::format(R"(, "on": "{}")", link.on);
  if (!link.only.empty()) more += fmt::format(R"(, "only": "{}")", link.only);
  if (link.keeps_dates) more += R"(, "keeps_dates": true)";
  const std::string name = '"' + job_name(link.upstream) + '"';
  return more.empty() ? name : R"({"job": )" + name + more + "}";
}

std::string job_json(int id, const JobSpec& job) {
  std::string text = fmt::format(R"({{"name": "{}")", job_name(id));
  const auto add = [&](bool wanted, std::string_view key, const std::string& value) {
    if (wanted) text += fmt::format(R"(, "{}": {})", key, value);
  };
  const auto add_list = [&](std::string_view key, const Texts& items) {
    add(!items.empty(), key, "[" + join(items, ", ") + "]");
  };
  Texts sources, all, any, groups;
  for (const int parts : job.parts) {
    const std::string name = source_name(id, static_cast<int>(sources.size()));
    sources.push_back(fmt::format(R"({{"name": "{}", "parts": {}}})", name, parts));
  }
  if (job.optional_source) {
    const std::string name = source_name(id, static_cast<int>(sources.size()));
    sources.push_back(fmt::format(R"({{"name": "{}", "optional": true}})", name));
  }
  for (const LinkSpec& link : job.links) (link.any ? any : all).push_back(link_json(link));
  for (const char group : job.groups) groups.push_back({'"', group, '"'});
  add(job.is_virtual, "virtual", "true");
  add_list("source", sources);
  if (job.clock) {
    add(true, "schedule",
        fmt::format(R"({{"at": "{:02}:00", "offset": {}, "catch_up": {}}})", job.clock->hour, job.clock->offset,
                    job.clock->catch_up));
  }
  add_list("after", all);
  add_list("after_any", any);
  add(!job.frequency.empty(), "frequency", '"' + job.frequency + '"');
  add(job.has_calendar, "calendar", R"("bank")");
  add(!job.order.empty(), "order", '"' + job.order + '"');
  add(job.keeps_dates, "keeps_dates", "true");
  add(job.allow_gaps, "allow_gaps", "true");
  add(!job.failure_holds, "failure_holds", "false");
  add(job.auto_hold, "auto_hold", "true");
  add(job.upserts, "steps", R"([{"plugin": "load", "table": "t", "mode": "upsert", "key": "id"}])");
  if (job.window) add(true, "window", fmt::format(R"("{:02}:00-{:02}:00")", job.window->first, job.window->second));
  add(job.priority != JobSpec().priority, "priority", std::to_string(job.priority));
  add(job.pooled, "pool", R"("p")");
  add_list("exclusive", groups);
  add(job.retries > 0, "retries", fmt::format(R"({}, "retry_delay": "{}m")", job.retries, kRetryDelayMinutes));
  return text + "}";
}

std::string random_frequency(Dice& dice) {
  if (dice.percent(50)) return "";
  if (dice.percent(65)) return dice.pick<std::string>({"daily", "daily", "weekdays", "working_days", "mon,thu"});
  return dice.pick<std::string>({"fri", "sun", "month_end", "2", "last_working_day", "working_day:1"});
}

std::string random_order(Dice& dice) {
  return dice.percent(70) ? "" : dice.pick<std::string>({"strict", "ascending", "any"});
}

bool has_own_trigger(const JobSpec& job) { return !job.parts.empty() || job.clock; }

// `upstream` may be the job itself or a later one; the link then looks back and only holds.
void add_link(Dice& dice, JobSpec& job, int id, int upstream, bool any) {
  if (std::ranges::count(job.links, upstream, &LinkSpec::upstream) > 0) return;
  LinkSpec link{.upstream = upstream, .any = any, .keeps_dates = dice.percent(10)};
  if (upstream >= id || dice.percent(8)) {
    link.days_back = dice.between(1, 2);
  } else if (dice.percent(15)) {
    link.dates = dice.pick<std::string>({"week", "week", "month", "month", "previous_week", "previous_month"});
  }
  if (dice.percent(12)) link.on = link.same_date() && dice.percent(50) ? "failure" : "either";
  if (!job.links.empty() && dice.percent(15)) link.only = has_own_trigger(job) || dice.percent(50) ? "hold" : "trigger";
  if (upstream >= id) link.only = "hold";
  job.links.push_back(link);
}

JobSpec random_job(Dice& dice, int id, int clock_offset, bool self_running) {
  JobSpec job{.frequency = random_frequency(dice),
              .has_calendar = dice.percent(12),
              .order = random_order(dice),
              .keeps_dates = dice.percent(25),
              .priority = dice.percent(70) ? 30 : dice.below(100),
              .pooled = dice.percent(25),
              .retries = dice.percent(60) ? 0 : dice.between(1, 2)};
  const bool root = id == 0 || dice.percent(id < 3 ? 45 : 10);
  const bool manual = root && !self_running && dice.percent(10);
  if (!manual && (root || dice.percent(15))) {
    if (dice.percent(70)) {
      job.parts = dice.pick<std::vector<int>>({{1}, {1}, {1}, {1}, {2}, {1, 1}});
    } else {
      job.clock = {dice.between(1, 23), self_running ? clock_offset : -dice.below(2), self_running ? 30 : 2};
    }
  }
  job.is_virtual = dice.percent(root ? 5 : 20);
  // A virtual job leaves no trace of a single part for the model to see.
  if (job.is_virtual && !job.parts.empty()) job.parts = {1};
  const bool any = dice.percent(15);
  for (int count = root ? 0 : dice.between(any ? 2 : 1, 3); count > 0; --count) {
    add_link(dice, job, id, dice.below(id), any && count <= 2);
  }
  if (dice.percent(10)) {
    const int from = dice.below(24);
    job.window = {from, (from + dice.between(2, 20)) % 24};
  }
  for (const char group : {'x', 'y'}) {
    if (dice.percent(15)) job.groups.insert(group);
  }
  return job;
}

}  // namespace

std::string job_name(int job) { return {static_cast<char>('A' + job)}; }
std::string source_name(int job, int source) { return job_name(job) + std::to_string(source); }

std::string Graph::jobs_json() const {
  Texts lines;
  for (const JobSpec& job : jobs) lines.push_back(job_json(static_cast<int>(lines.size()), job));
  return join(lines, ",\n");
}

std::string Graph::calendars_json() const {
  const auto list = [](const std::set<Date>& dates) {
    Texts texts;
    for (const Date date : dates) texts.push_back('"' + date.iso() + '"');
    return join(texts, ", ");
  };
  return fmt::format(R"({{"bank": {{"holidays": [{}], "working_days": [{}]}}}})", list(holidays),
                     list(extra_working_days));
}

Graph random_graph(Dice& dice, Date start, bool self_running) {
  Graph graph{.slots = dice.between(1, 4),
              .pool_size = dice.between(1, 2),
              .holidays = {start + dice.below(10), start + dice.below(10)},
              .extra_working_days = {start.week_start() + dice.between(5, 6)}};
  const int count = dice.between(2, 8);
  for (int id = 0; id < count; ++id) graph.jobs.push_back(random_job(dice, id, -1, self_running));
  if (dice.percent(15)) {
    const int id = dice.below(count);
    add_link(dice, graph.jobs[id], id, dice.between(id, count - 1), false);
  }
  return graph;
}

void loosen_graph(Dice& dice, Graph& graph) {
  for (JobSpec& job : graph.jobs) {
    job.optional_source = !job.is_virtual && dice.percent(25);
    job.allow_gaps = dice.percent(25);
    job.failure_holds = dice.percent(75);
    job.auto_hold = dice.percent(10);
    job.upserts = !job.parts.empty() && !job.is_virtual && dice.percent(30);
  }
}

void change_graph(Dice& dice, Graph& graph) {
  const int id = dice.below(graph.jobs.size());
  JobSpec& job = graph.jobs[id];
  switch (dice.below(7)) {
    case 0:
      if (graph.jobs.size() == kMostJobs) break;
      graph.jobs.push_back(random_job(dice, static_cast<int>(graph.jobs.size()), 0, false));
      break;
    case 1:
      if (id > 0) add_link(dice, job, id, dice.below(id), false);
      break;
    case 2:
      if (!job.links.empty()) job.links.erase(job.links.begin() + dice.below(job.links.size()));
      break;
    case 3:
      job.frequency = random_frequency(dice);
      break;
    case 4:
      job.order = random_order(dice);
      break;
    case 5:
      job.keeps_dates = !job.keeps_dates;
      break;
    default:
      job.has_calendar = !job.has_calendar;
  }
}

}  // namespace etl::simulation
