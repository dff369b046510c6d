#include "master/lineage_inbox.hpp"

#include <fcntl.h>

#include "api/lineage_commands.hpp"
#include "base/json.hpp"
#include "base/process.hpp"
#include "daemon/log.hpp"
#include "home/alert_settings.hpp"
#include "home/lineage_settings.hpp"

namespace etl {
namespace {

// Long enough for a burst of short jobs to share one etllineage.
constexpr Millis kBeforeDeriving = 2 * kSecond;

}  // namespace

LineageInbox::LineageInbox(Site& site, EventLoop& loop) : site_(site), timer_(loop, [this] { start_deriving(); }) {
  timer_.ring_within(kBeforeDeriving);
}

void LineageInbox::started(std::int64_t attempt, RunKey key) {
  const Job& job = site_.world().job(key.job);
  ParameterMap parameters = site_.world().run(key)->options.params;
  for (const ParameterMap* level : {&job.params, &site_.catalog().definitions().systems.at(job.system).params})
    parameters.insert(level->begin(), level->end());
  if (!parameters.empty())
    site_.store->write("INSERT OR REPLACE INTO lineage_parameters VALUES (?, ?)", attempt, dump_json(parameters));
  queue_event("run_started", attempt, key);
}

void LineageInbox::ended(std::int64_t attempt, RunKey key, Json& steps) {
  for (Json& step : steps) {
    if (step.contains("facts") && step["facts"].contains("fingerprint")) take(attempt, key, step);
    step.erase("facts");
  }
  queue_event("run_ended", attempt, key);
}

void LineageInbox::take(std::int64_t attempt, RunKey key, const Json& step) {
  Database& store = *site_.store;
  const Part* part = site_.world().run(key)->next_part();
  const std::string source = part != nullptr && site_.world().job(key.job).sources.size() > 1 ? part->source : "";
  const int number = step["number"];
  const std::string fingerprint = step["facts"]["fingerprint"];
  if (store.number("SELECT fingerprint = ? FROM lineage_fingerprints WHERE job_id = ? AND step = ? AND source = ?",
                   fingerprint, key.job, number, source) != 0)
    return;
  store.write("INSERT OR REPLACE INTO lineage_fingerprints VALUES (?, ?, ?, ?)", key.job, number, source, fingerprint);
  store.write(
      "INSERT INTO lineage_pending SELECT NULL, job_id, ?, ?, ?, date, started, version, ? FROM attempts WHERE id = ?",
      number, source, step.value("name", ""), dump_json(step["facts"]), attempt);
  timer_.ring_within(kBeforeDeriving);
}

// etlagent makes the event when it sends it.
void LineageInbox::queue_event(const char* kind, std::int64_t attempt, RunKey key) {
  if (site_.settings.lineage->url.empty()) return;
  site_.enqueue({{kOpenLineage, kOpenLineage}}, kind, site_.world().job(key.job).name, key.date,
                std::to_string(attempt));
}

void LineageInbox::start_deriving() {
  if (site_.store->number("SELECT min(id) FROM lineage_pending") == 0) return;
  try {
    const Fd nothing = open_file("/dev/null", O_RDWR);
    spawn({.argv = {etllineage_program(), "background", site_.home.root()},
           .descriptors = {{0, nothing.get()}, {1, nothing.get()}, {2, nothing.get()}}});
    timer_.ring_within(5 * kBeforeDeriving);
  } catch (const Error& error) {
    log_warning("lineage must wait: {}", error.what());
    timer_.ring_within(10 * kMinute);
  }
}

}  // namespace etl
