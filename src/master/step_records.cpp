#include "master/step_records.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace etl {
namespace {

void record_script(Database& store, std::int64_t attempt, const Json& step) {
  const Instant started = step["started"];
  const Instant ended = started + step["millis"].get<Millis>();
  store.write("INSERT INTO script_runs VALUES (?, ?, ?, ?, ?, ?, ?)", attempt, step["number"].get<std::int64_t>(),
              step["name"].get<std::string>(), started, ended,
              step.contains("exit_code") ? std::optional(step["exit_code"].get<std::int64_t>()) : std::nullopt,
              step["log"].get<std::string>());
  if (!step.contains("records")) return;
  const auto of = [&](const char* name) { return step["records"].value(name, std::int64_t{0}); };
  // A job may have both a Perl and a shell script that load.
  store.write(
      "INSERT INTO record_logs VALUES (?1, ?2, ?3, ?4, ?5, ?6, 0, ?7, ?8, ?9, ?10) ON CONFLICT DO UPDATE SET at = ?2, "
      "inserted = inserted + ?3, updated = updated + ?4, deleted = deleted + ?5, duplicate = duplicate + ?6, "
      "et = et + ?7, uv = uv + ?8, er1 = er1 + ?9, er2 = er2 + ?10",
      attempt, ended, of("inserted"), of("updated"), of("deleted"), of("duplicate"), of("et"), of("uv"), of("er1"),
      of("er2"));
}

void announce_lost_rows(Site& site, RunKey key, const Json& step) {
  const Json counts = step.value("counts", Json::object());
  std::vector<std::string> losses;
  if (const std::int64_t rows = counts.value("rejected", std::int64_t{0}); rows > 0)
    losses.push_back("rejected " + counted(rows, "row"));
  // A loader drops them unasked.
  if (const std::int64_t rows = counts.value("duplicate", std::int64_t{0}); rows > 0 && step.contains("records"))
    losses.push_back("dropped " + counted(rows, "duplicate row"));
  if (!losses.empty())
    site.announce("rejects", key.job, key.date, site.world().label(key) + " " + join(losses, " and "));
}

}  // namespace

Json record_steps(Site& site, RunKey key, std::int64_t attempt, const Journal& journal, Instant ended) {
  Json steps = journal.steps;
  if (journal.current.is_object()) {
    Json& cut_short = steps.emplace_back(journal.current);
    cut_short["outcome"] = "interrupted";
    cut_short["millis"] = std::max<Millis>(0, ended - cut_short["started"].get<Instant>());
  }
  for (const Json& step : steps) {
    if (step.contains("log")) record_script(*site.store, attempt, step);
    for (const std::string& warning : step.value("warnings", std::vector<std::string>{}))
      site.record_event("warning", key.job, key.date, site.world().label(key) + ": " + warning);
    announce_lost_rows(site, key, step);
  }
  return steps;
}

}  // namespace etl
