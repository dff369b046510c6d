#include "master/lineage_records.hpp"

#include <fmt/core.h>

#include "base/object_reader.hpp"
#include "base/text.hpp"
#include "lineage/recorder.hpp"
#include "model/job_reader.hpp"

namespace etl {
namespace {

std::string job_name_of(const Database& store, std::int64_t id) {
  Query row = store.query("SELECT name FROM jobs WHERE id = ?", id);
  return row.next() ? row.text(0) : "";
}

// Each system gets an event of its own, which tells of no other system's jobs or tables.
void raise_alarm(Site& site, const lineage::Alarm& alarm, std::optional<Date> date) {
  struct Notice {
    std::optional<JobId> job;
    bool concerned = false;
    std::map<std::string, std::vector<std::string>> columns;
  };
  Database& store = *site.store;
  const std::string finder = job_name_of(store, alarm.job);
  const std::string subject = alarm.kind == "table_changed" ? alarm.subject : finder + ", " + alarm.subject;
  const std::int64_t id = store.write("INSERT INTO lineage_alarms VALUES (NULL, ?, ?, ?, ?, ?, NULL)", site.world().now,
                                      alarm.kind, alarm.job, subject, alarm.change);
  std::map<std::string, Notice> notices{{finder.substr(0, finder.find('.')), {static_cast<JobId>(alarm.job), true}}};
  for (const auto& [job, column] : alarm.affected) {
    store.write("INSERT INTO lineage_affected VALUES (?, ?, ?)", id, job, column);
    const std::string name = job_name_of(store, job);
    Notice& notice = notices[name.substr(0, name.find('.'))];
    notice.job = notice.job.value_or(job);
    notice.concerned = notice.concerned || alarm.concerned.contains(job);
    lineage::add_once(notice.columns[name], column);
  }
  for (const auto& [system, notice] : notices) {
    std::vector<std::string> affected;
    for (const auto& [job, columns] : notice.columns)
      lineage::add_once(affected, columns.empty() ? job : fmt::format("{} ({})", job, join(columns, ", ")));
    const std::string what =
        notice.concerned ? fmt::format("{} has changed: {}", subject, alarm.change) : "something upstream has changed";
    site.record_event(
        alarm.kind, notice.job, date,
        fmt::format("{}{}{}; see alarm {}", what, affected.empty() ? "" : "; this affects ", join(affected, ", "), id));
  }
  store.write("UPDATE lineage_alarms SET event_id = (SELECT max(id) FROM events) WHERE id = ?", id);
}

}  // namespace

Json record_derived(const Request& request) {
  Database& store = *request.site.store;
  for (const Json& result : request.arguments.at("results")) {
    const std::int64_t id = result.at("id");
    const lineage::Mapping mapping = result.at("mapping");
    lineage::StepVersion step;
    std::optional<Date> date;
    if (Query row = store.query("SELECT job_id, step, source, name, at, definition, date, json_array_length(facts, "
                                "'$.actions') FROM lineage_pending WHERE id = ?",
                                id);
        row.next()) {
      step = {row.integer(0), row.small_integer(1), row.text(2),        row.text(3),
              row.integer(4), row.integer(5),       row.integer(7) == 0};
      date = row.date(6);
    }
    if (!date) continue;
    store.write("DELETE FROM lineage_pending WHERE id = ?", id);
    for (const lineage::Alarm& alarm : lineage::record_mapping(store, step, mapping))
      raise_alarm(request.site, alarm, date);
  }
  return nullptr;
}

bool LineageChanges::take_descriptions(const std::string& path, const Json& document) {
  if (!document.contains("descriptions")) return false;
  if (document.contains("jobs"))
    fail(R"({}: "descriptions" need a file of their own, with "system" and no "jobs")", path);
  const ObjectReader reader(document, path, {"$schema", "system", "descriptions"});
  auto& texts = descriptions_[read_name(reader.required_text("system"), reader.where("system"))];
  for (const auto& [name, text] : reader.members("descriptions")) {
    if (!text->is_string())
      reader.reject("descriptions",
                    fmt::format(R"(must map TABLE or TABLE.COLUMN to a text, and "{}" has none)", name));
    if (!texts.emplace(lineage::table_label({}, trim(name)), *text).second)
      reader.reject("descriptions", fmt::format("has {} a second time", name));
  }
  return true;
}

std::vector<std::string> LineageChanges::redescribed() const {
  std::vector<std::string> systems;
  for (const auto& [system, texts] : descriptions_) {
    std::map<std::string, std::string> applied;
    for (Query row = site_.store->query("SELECT name, text FROM lineage_descriptions WHERE system = ?", system);
         row.next();)
      applied[row.text(0)] = row.text(1);
    if (applied != texts) systems.push_back(system);
  }
  return systems;
}

void LineageChanges::take_job(const Definition& job, const std::string& file) {
  if (job.body.find("\"lineage\":") == std::string::npos) return;
  const Json body = Json::parse(job.body);
  if (body.contains("lineage"))
    declared_[job.name] =
        lineage::read_declared(body["lineage"], fmt::format("{}: job {}: \"lineage\"", file, job.name));
}

// A step that is still of its kind keeps its mapping until its next run shows another.
void LineageChanges::retire_steps(const std::string& name, const Job& old) {
  const JobId id = site_.job_ids.at(name);
  const Job* now = site_.catalog().has(id) ? &site_.catalog().job(id) : nullptr;
  std::vector<int> gone;
  for (Query row = site_.store->query("SELECT step FROM lineage_fingerprints WHERE job_id = ?1 UNION SELECT step FROM "
                                      "lineage_versions WHERE job_id = ?1 AND until IS NULL",
                                      id);
       row.next();) {
    const int step = row.small_integer(0);
    const auto plugin = [&](const Job& job) {
      return job.steps.empty() ? "scripts" : step <= std::ssize(job.steps) ? job.steps[step - 1].plugin : "";
    };
    if (step == 0 ? !declared_.contains(name) : now == nullptr || plugin(*now) != plugin(old)) gone.push_back(step);
  }
  for (const int step : gone) lineage::retire_step(*site_.store, id, step, site_.world().now);
}

void LineageChanges::commit(const Definitions& before, const std::vector<std::string>& retired, std::int64_t version) {
  Database& store = *site_.store;
  for (const std::string& system : redescribed()) {
    store.write("DELETE FROM lineage_descriptions WHERE system = ?", system);
    for (const auto& [name, text] : descriptions_[system])
      store.write("INSERT INTO lineage_descriptions VALUES (?, ?, ?)", name, system, text);
  }
  for (const std::string& name : retired) retire_steps(name, *before.jobs.at(name));
  for (const auto& [name, mapping] : declared_) {
    const lineage::StepVersion step{
        .job = site_.job_ids.at(name), .name = "declared", .at = site_.world().now, .definition = version};
    for (const lineage::Alarm& alarm : lineage::record_mapping(store, step, mapping))
      raise_alarm(site_, alarm, std::nullopt);
  }
}

}  // namespace etl
