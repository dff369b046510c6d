#include "master/attempts.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "attempt/journal.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "daemon/log.hpp"
#include "master/step_records.hpp"
#include "master/work_orders.hpp"

namespace etl {
namespace {

using Kind = AttemptEnd::Kind;

// Longer than a slave takes to stop its own processes.
constexpr Millis kTimeToStop = 8 * kSecond;

AttemptEnd end_of(const Journal& journal) {
  if (journal.ending) return {static_cast<Kind>(*journal.ending), 0, journal.message};
  if (journal.unrepeatable.empty()) return {Kind::Interrupted, 0, "interrupted: etlslave ended without a result"};
  return {Kind::Unknown, 0, journal.unrepeatable + ": interrupted, as etlslave ended; its effect is unknown"};
}

static_assert(static_cast<Kind>(Ending::Done) == Kind::Done && static_cast<Kind>(Ending::Failed) == Kind::Failed &&
              static_cast<Kind>(Ending::Interrupted) == Kind::Interrupted &&
              static_cast<Kind>(Ending::Unknown) == Kind::Unknown);

std::string_view outcome_name(Kind kind) {
  return kind == Kind::Done     ? "done"
         : kind == Kind::Failed ? "failed"
         : kind == Kind::Killed ? "killed"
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
      executor_(loop, site.home, site.home_id, [this](std::int64_t id) { end(id); }),
      limit_timer_(loop, [this] { enforce_limits(); }) {
  for (const JobId job : site.scheduler->capacity().slot_holders()) {
    const JobState& state = site.world().states[job];
    Query row =
        site.store->query("SELECT id, log, kill_reason FROM attempts WHERE job_id = ? AND date = ? AND ended IS NULL",
                          job, state.running);
    row.next();
    Live& attempt = live_[row.integer(0)] = {{job, *state.running}, row.text(1), 0, true, row.text(2)};
    if (const Millis timeout = site.world().job(job).timeout) arm(attempt, state.running_since + timeout + kTimeToStop);
    executor_.adopt(row.integer(0));
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(site.home.attempts())) {
    const std::string name = entry.path().filename();
    const auto id = parse_integer(split(name, '.')[name.starts_with('.') ? 1 : 0]);
    if (id && !live_.contains(*id)) fs::remove(entry.path());
  }
}

void Attempts::record_starts(const std::vector<RunKey>& starts) {
  const World& world = site_.world();
  for (const RunKey key : starts) {
    const Run& run = *world.run(key);
    const Job& job = world.job(key.job);
    const Part* part = run.next_part();
    const std::int64_t session = site_.store->number("SELECT next_session FROM jobs WHERE id = ?", key.job);
    site_.store->write("UPDATE jobs SET next_session = next_session + 1 WHERE id = ?", key.job);
    const fs::path log = log_path(site_, key, session);
    const std::int64_t id = site_.store->write(
        "INSERT INTO attempts (job_id, date, number, generation, delivery_id, version, log, started, session) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        key.job, key.date, run.attempt, run.generation, part != nullptr ? std::optional(part->id) : std::nullopt,
        std::max(job.version, site_.catalog().definitions().systems.at(job.system).version), log.native(), world.now,
        session);
    live_[id] = {key, log, session};
  }
}

void Attempts::act() {
  const std::vector<std::int64_t> stored = std::exchange(ended_, {});
  for (auto each = live_.begin(); each != live_.end();) {
    auto& [id, attempt] = *each++;
    if (!attempt.launched) {
      launch(id, attempt);
    } else if (!attempt.kill_reason.empty() && !std::exchange(attempt.kill_sent, true)) {
      executor_.signal(id, SIGTERM);
      arm(attempt, wall_clock() + kTimeToStop);
    }
  }
  for (const std::int64_t id : stored) {
    ::unlink(executor_.progress_of(id).c_str());
    ::unlink(executor_.journal_of(id).c_str());
  }
}

void Attempts::launch(std::int64_t id, Live& attempt) {
  const World& world = site_.world();
  if (!attempt.kill_reason.empty()) return end(id);
  const Part* part = world.run(attempt.key)->next_part();
  if (part != nullptr && spooler_.is_moving(part->id)) return;
  try {
    WorkOrder order = make_work_order(site_, attempt.key, attempt.log, attempt.session);
    order.progress_file = executor_.progress_of(id);
    executor_.start(id, world.label(attempt.key), order.serialise());
  } catch (const Error& error) {
    return end(id, error.what());
  }
  attempt.launched = true;
  if (const Millis timeout = world.job(attempt.key.job).timeout) arm(attempt, wall_clock() + timeout + kTimeToStop);
}

void Attempts::kill(RunKey key, const std::string& reason) {
  const auto found = std::ranges::find_if(live_, [&](const auto& entry) { return entry.second.key == key; });
  found->second.kill_reason = reason;
  site_.store->write("UPDATE attempts SET kill_reason = ? WHERE id = ?", reason, found->first);
}

Json Attempts::progress(RunKey key) const {
  const auto found = std::ranges::find_if(live_, [&](const auto& entry) { return entry.second.key == key; });
  Journal journal = found != live_.end() ? executor_.read(found->first) : Journal();
  Json result{{"steps_so_far", std::move(journal.steps)}};
  if (journal.current.is_object()) result["step_now"] = std::move(journal.current);
  return result;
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
      executor_.signal(id, SIGKILL);
    }
    limit_timer_.ring_within(left > 0 ? left : kSecond);
  }
}

void Attempts::end(std::int64_t id, const std::string& launch_problem) {
  site_.scheduler->set_time(wall_clock());
  const World& world = site_.world();
  const Live attempt = std::move(live_.extract(id).mapped());
  const RunKey key = attempt.key;
  const Journal journal = executor_.read(id);

  AttemptEnd end = end_of(journal);
  if (!launch_problem.empty()) end.message = launch_problem;
  if (end.kind != Kind::Done && !attempt.kill_reason.empty()) {
    end = {Kind::Killed, 0, attempt.kill_reason};
  } else if (!journal.ending && attempt.overran) {
    end = {Kind::Failed, 0, "timed out after " + format_duration(world.job(key.job).timeout)};
  }
  const Instant ended = journal.ending ? journal.ended : world.now;
  end.next_step = std::max(world.run(key)->next_step, journal.steps_done);
  end.duration = std::max<Millis>(1, ended - world.states[key.job].running_since);

  site_.store->write("UPDATE attempts SET ended = ?, outcome = ?, message = ?, steps = ? WHERE id = ?", ended,
                     outcome_name(end.kind), end.message, dump_json(record_steps(site_, key, id, journal, ended)), id);
  if (world.job(key.job).steps.empty() && world.run(key)->next_part() == nullptr) remove_empty_listing(site_, key);
  log_info("{}, attempt {}: {} in {}", world.label(key), world.run(key)->attempt, outcome_name(end.kind),
           format_duration(end.duration));
  site_.scheduler->end_attempt(key, end);
  ended_.push_back(id);
  changed_();
}

}  // namespace etl
