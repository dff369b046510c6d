#include "master/attempts.hpp"

#include <algorithm>
#include <csignal>

#include "attempt/journal.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "daemon/log.hpp"
#include "master/node_orders.hpp"
#include "master/step_records.hpp"
#include "master/work_orders.hpp"

namespace etl {
namespace {

using EndKind = AttemptEnd::Kind;

// Longer than a slave takes to stop its own processes.
constexpr Millis kTimeToStop = 8 * kSecond;

std::string_view outcome_name(EndKind kind) {
  return kind == EndKind::Done     ? "done"
         : kind == EndKind::Failed ? "failed"
         : kind == EndKind::Killed ? "killed"
                                   : "interrupted";
}

// The slave makes it for scripts that run without a delivery.
void remove_empty_listing(const Site& site, RunKey key) {
  const fs::path listing = site.home.area(Area::Process) / listing_name(site, key);
  if (std::error_code absent; fs::file_size(listing, absent) == 0) fs::remove(listing, absent);
}

}  // namespace

Attempts::Attempts(Site& site, const Spooler& spooler, EventLoop& loop, std::function<void()> changed)
    : site_(site),
      spooler_(spooler),
      changed_(std::move(changed)),
      lineage_(site, loop),
      local_(loop, site.home, site.home_id, [this](std::int64_t id) { end(id); }),
      cluster_(loop, site.home, site.home_id, site.settings,
               {.began = [this](std::int64_t id) { arm_timeout(live_.at(id), wall_clock()); },
                .ended = [this](std::int64_t id) { end(id); },
                .trouble = [this](const std::string& message) { note_trouble(message); }}),
      limit_timer_(loop, [this] { enforce_limits(); }) {
  for (const JobId job : site.catalog().in_order()) {
    if (const std::optional<Date> date = site.world().states[job].running) adopt({job, *date});
  }
  cluster_.clear_away_others();
  for (const fs::directory_entry& entry : fs::directory_iterator(site.home.attempts())) {
    const std::string name = entry.path().filename();
    const auto id = parse_integer(split(name, '.')[0]);
    if (id && !live_.contains(*id)) fs::remove(entry.path());
  }
}

void Attempts::adopt(RunKey key) {
  Query row = site_.store->query(
      "SELECT id, log, kill_reason, token FROM attempts WHERE job_id = ? AND date = ? AND ended IS NULL", key.job,
      key.date);
  row.next();
  const std::int64_t id = ids_[key] = row.integer(0);
  Live& attempt = live_[id] = {.key = key, .log = row.text(1), .launched = true, .kill_reason = row.text(2)};
  to_act_on_.insert(id);
  if (row.is_null(3)) {
    attempt.executor = &local_;
    arm_timeout(attempt, site_.world().states[key.job].running_since);
    local_.adopt(id);
  } else {
    attempt.executor = &cluster_;
    cluster_.adopt(id, row.text(3));
  }
}

void Attempts::record_starts(const std::vector<RunKey>& starts) {
  for (const RunKey key : starts) record_start(key);
}

void Attempts::record_start(RunKey key) {
  const World& world = site_.world();
  const Run& run = *world.run(key);
  const Job& job = world.job(key.job);
  const Part* part = run.next_part();
  const std::optional<Placement>& placement = world.node(key.job).placement;
  Live attempt{.key = key, .executor = placement ? static_cast<Executor*>(&cluster_) : &local_};
  if (Query row = site_.store->query("SELECT next_session, been_remote FROM jobs WHERE id = ?", key.job); row.next()) {
    attempt.session = row.integer(0);
    // Sessions' numbers start again after cleaning or a restore, so a fence has a random name.
    attempt.fence = placement ? cluster_.new_token() : row.integer(1) != 0 ? random_name() : "";
  }
  attempt.log = log_path(site_, key, attempt.session);
  site_.store->write("UPDATE jobs SET next_session = next_session + 1, been_remote = ? WHERE id = ?",
                     attempt.fence.empty() ? 0 : 1, key.job);
  const std::int64_t id = site_.store->write(
      "INSERT INTO attempts (job_id, date, number, generation, delivery_id, version, log, started, session, token) "
      "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      key.job, key.date, run.attempt, run.generation, part != nullptr ? std::optional(part->id) : std::nullopt,
      std::max(job.version, site_.catalog().definitions().systems.at(job.system).version), attempt.log.native(),
      world.now, attempt.session, placement ? std::optional(attempt.fence) : std::nullopt);
  lineage_.started(id, key);
  if (placement) cluster_.expect(id, attempt.fence, *placement);
  live_[id] = std::move(attempt);
  ids_[key] = id;
  to_act_on_.insert(id);
}

void Attempts::act() {
  const auto stored = std::exchange(ended_, {});
  for (const std::int64_t id : std::exchange(to_act_on_, {})) {
    const auto found = live_.find(id);
    if (found == live_.end()) continue;
    Live& attempt = found->second;
    if (!attempt.launched) {
      launch(id, attempt);
    } else if (!attempt.kill_reason.empty() && !std::exchange(attempt.kill_sent, true)) {
      attempt.executor->signal(id, SIGTERM);
      arm(attempt, wall_clock() + kTimeToStop);
    }
  }
  for (const auto& [id, executor] : stored) executor->forget(id);
}

void Attempts::launch(std::int64_t id, Live& attempt) {
  const World& world = site_.world();
  if (!attempt.kill_reason.empty()) return end(id);
  const Part* part = world.run(attempt.key)->next_part();
  if (part != nullptr && spooler_.is_moving(part->id)) return void(to_act_on_.insert(id));
  try {
    WorkOrder order = make_work_order(site_, attempt.key, attempt.log, attempt.session);
    order.fence = attempt.fence;
    attempt.executor->start(id, world.label(attempt.key), std::move(order));
  } catch (const Error& error) {
    return end(id, error.what());
  }
  attempt.launched = true;
  // Time in a cluster's queue does not count.
  if (attempt.executor == &local_) arm_timeout(attempt, wall_clock());
}

void Attempts::kill(RunKey key, const std::string& reason) {
  const std::int64_t id = ids_.at(key);
  live_.at(id).kill_reason = reason;
  to_act_on_.insert(id);
  site_.store->write("UPDATE attempts SET kill_reason = ? WHERE id = ?", reason, id);
}

Json Attempts::progress(RunKey key) const {
  const std::int64_t id = ids_.at(key);
  Journal journal = live_.at(id).executor->read(id);
  for (Json& step : journal.steps) step.erase("facts");
  if (journal.current.is_object()) journal.current.erase("facts");
  Json result{{"steps_so_far", std::move(journal.steps)}};
  if (journal.current.is_object()) result["step_now"] = std::move(journal.current);
  return result;
}

std::string Attempts::describe(RunKey key) const {
  const std::int64_t id = ids_.at(key);
  return live_.at(id).executor == &cluster_ ? cluster_.describe(id) : "";
}

void Attempts::note_trouble(const std::string& message) {
  site_.scheduler->set_time(wall_clock());
  site_.record_event("warning", {}, {}, message);
  changed_();
}

void Attempts::arm_timeout(Live& attempt, Instant began) {
  if (const Millis timeout = site_.world().job(attempt.key.job).timeout) arm(attempt, began + timeout + kTimeToStop);
}

void Attempts::arm(Live& attempt, Instant last_chance) {
  attempt.last_chance = earlier(attempt.last_chance, last_chance);
  limit_timer_.ring_within(last_chance - wall_clock());
}

void Attempts::enforce_limits() {
  for (auto& [id, attempt] : live_) {
    if (!attempt.last_chance) continue;
    const Millis left = *attempt.last_chance - wall_clock();
    if (left <= 0) {
      attempt.overran = true;
      attempt.executor->signal(id, SIGKILL);
    }
    limit_timer_.ring_within(left > 0 ? left : kSecond);
  }
}

void Attempts::end(std::int64_t id, const std::string& launch_problem) {
  site_.scheduler->set_time(wall_clock());
  const World& world = site_.world();
  const Live attempt = std::move(live_.extract(id).mapped());
  const RunKey key = attempt.key;
  ids_.erase(key);
  const Journal journal = attempt.executor->read(id);

  AttemptEnd end = attempt.executor->conclude(id, journal);
  // Nobody has seen its processes end, so a command of its may still be at work.
  const bool may_live_on = attempt.executor == &cluster_ && !journal.ending && end.kind == EndKind::Unknown;
  if (!launch_problem.empty()) end.message = launch_problem;
  if (end.kind != EndKind::Done && !attempt.kill_reason.empty()) {
    end = {EndKind::Killed, 0, attempt.kill_reason + (may_live_on ? "; " + end.message : "")};
  } else if (!journal.ending && attempt.overran && !may_live_on) {
    end = {EndKind::Failed, 0, "timed out after " + format_duration(world.job(key.job).timeout)};
  }
  const Instant ended = journal.ending ? std::min(journal.ended, world.now) : world.now;
  end.next_step = std::max(world.run(key)->next_step, journal.steps_done);
  end.duration = std::max<Millis>(1, ended - world.states[key.job].running_since);

  Json steps = record_steps(site_, key, id, journal, ended);
  lineage_.ended(id, key, steps);
  site_.store->write("UPDATE attempts SET ended = ?, outcome = ?, message = ?, steps = ? WHERE id = ?", ended,
                     outcome_name(end.kind), end.message, dump_json(steps), id);
  if (attempt.executor == &cluster_) {
    site_.store->write("UPDATE attempts SET cluster_job = nullif(?, ''), node = nullif(?, '') WHERE id = ?",
                       journal.job, journal.node, id);
  }
  if (world.job(key.job).steps.empty() && world.run(key)->next_part() == nullptr) remove_empty_listing(site_, key);
  log_info("{}, attempt {}: {} in {}", world.label(key), world.run(key)->attempt, outcome_name(end.kind),
           format_duration(end.duration));
  site_.scheduler->end_attempt(key, end);
  ended_.emplace_back(id, attempt.executor);
  changed_();
}

}  // namespace etl
