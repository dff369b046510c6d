#include "soak/suite/soak_site.hpp"

#include <array>
#include <csignal>
#include <thread>

#include "base/text.hpp"
#include "crash/suite/processes.hpp"

namespace etl::test {
namespace {

constexpr const char* kEverything = "everything";
constexpr Millis kLongestNight = 3 * kMinute;

std::string soak_settings(const SoakSize& size) {
  Json settings = Json::parse(R"({"slots": 6, "pools": {"heavy": 2}, "settle": "50ms", "alerts": {
    "users": {"night": {"command": ["true"]}}, "report": {"at": "07:00", "to": "night"},
    "rules": [{"to": "night"}, {"on": "done", "jobs": "S0.BALANCE", "to": "night"}]}})");
  settings["timezone"] = kSoakZone;
  settings["keep"] = {{"data", size.keep_data()}, {"logs", size.keep_logs()}, {"history", size.keep_history()}};
  return settings.dump();
}

int occurrences(const std::string& text, const std::string& words) {
  int count = 0;
  for (std::size_t at = 0; (at = text.find(words, at)) != std::string::npos; at += words.size()) ++count;
  return count;
}

std::string cleaners_lines(const Home& home, Date day) {
  const fs::path log = home.log() / fmt::format("etlclean_{}.log", day.compact());
  return fs::exists(log) ? read_file(log) : "";
}

}  // namespace

SoakSite::SoakSite(const SoakSize& size, const Estate& estate, bool disturbed)
    : site(soak_settings(size)),
      senders(size, disturbed),
      night_operator(site, size),
      size_(size),
      estate_(estate),
      disturbed_(disturbed),
      clock_(site, size.date(0)),
      master_(site.home()),
      random_(size.seed) {}

void SoakSite::play() {
  estate_.install(site);
  token_ = site.token("viewer");
  site.up();
  store_ = std::make_unique<Database>(site.home().store_file(), Database::Access::Read);
  for (int night = 0; night < size_.dates; ++night) {
    const Millis began = steady_clock();
    try {
      play_night(night);
    } catch (const std::exception& error) {
      fail("in the {} site's night for {}: {}", disturbed_ ? "disturbed" : "undisturbed", size_.date(night).iso(),
           error.what());
    }
    night_lengths.push_back(steady_clock() - began);
  }
  check_ending();
  site.down();
}

void SoakSite::play_night(int night) {
  const Date date = size_.date(night);
  if (disturbed_) plan_trouble(night);
  // The clock jobs fire and etlclean starts, while the files come.
  clock_.move_to(date + 1, 0, 30);
  senders.send(site, night, Round::Midnight);
  work_until_quiet();
  clock_.move_to(date + 1, 7, 30);
  senders.send(site, night, Round::Morning);
  work_until_quiet();
  victims_.clear();

  clock_.move_to(date + 1, 12, 0);
  await_cleaning(date + 1);
  if (date.day() == 25) estate_.apply(site, "as of " + date.iso());
  use_the_agent(date);
  if (night % size_.keep_data() == 0 || date == size_.last())
    check_files_kept(site.home(), senders.sent(night - size_.keep_data(), night));
  take_samples();
}

void SoakSite::plan_trouble(int night) {
  for (int count = 0; count <= size_.jobs / 100; ++count) {
    const CommandJob& job = estate_.commands()[random_() % estate_.commands().size()];
    if (job.due(size_.date(night))) site.scratch().write("faults/" + job.name + "." + size_.date(night).iso(), "");
  }
  const std::int64_t so_far = store_->number("SELECT max(id) FROM attempts");
  const auto doom = [&](const char* victim, int attempts) {
    victims_.emplace(so_far + 1 + static_cast<std::int64_t>(random_() % attempts), victim);
  };
  // Plugin steps come early in the night.
  const int early = 6 * size_.areas();
  const int any_time = early + size_.jobs / 4;
  doom("etlstep", early);
  doom("etlslave", early);
  doom("etlslave", any_time);
  if (night >= size_.daemons_spared_from()) return;
  doom("etlmaster", night % 2 == 0 ? early : any_time);
  doom(std::array{"etlrecv", "etlclean", "etlagent"}.at(night % 3), 2);
  if (night % 7 == 3) doom(kEverything, any_time);
}

// One whose program is not running just now waits for it, and holds up no other.
void SoakSite::strike() {
  const auto end = victims_.upper_bound(store_->number("SELECT max(id) FROM attempts"));
  for (auto victim = victims_.begin(); victim != end; ++victim) {
    const std::string name = victim->second;
    if (name == kEverything) {
      site.kill_everything();
      site.up();
    } else {
      const auto dies = [&](const OwnProcess& each) { return each.program == name && each.signal(SIGKILL); };
      if (!std::ranges::any_of(processes_of(site), dies)) continue;
      if (name != "etlslave" && name != "etlstep") ++daemons_killed_;
    }
    ++tally["kills of " + name];
    victims_.erase(victim);
    return;
  }
}

// Nothing runs, and nothing will until a sender, the clock or the operator acts.
bool SoakSite::has_stopped() try {
  const auto is_busy = [&](Instant now) {
    return store_->number(
               "SELECT EXISTS (SELECT * FROM moves) OR EXISTS (SELECT * FROM runs WHERE status IN ('waiting', "
               "'running', 'failed') AND (status = 'running' OR progress ->> 'not_before' >= ?))",
               now) != 0;
  };
  const Instant now = clock_.now();
  if (!fs::is_empty(site.home().area(Area::Receive)) || is_busy(now)) return false;
  // It answers after a turn, in which it has started all that it can.
  master_.call("master.ping", Json::object());
  return !is_busy(now);
} catch (const MasterUnavailable&) {
  return false;
}

void SoakSite::work_until_quiet() {
  const Millis deadline = steady_clock() + kLongestNight;
  do {
    while (!has_stopped()) {
      if (steady_clock() > deadline) {
        std::string programs;
        for (const OwnProcess& each : processes_of(site)) programs += " " + each.program;
        fail("the work does not end:\n{}{}{} moves; receive is {}; alive:{}",
             site.ctl({"status", "--status", "waiting"}), site.ctl({"status", "--status", "running"}),
             store_->number("SELECT count(*) FROM moves"),
             fs::is_empty(site.home().area(Area::Receive)) ? "empty" : "not empty", programs);
      }
      // Slow enough to cost little, and uneven, which scatters the kills within an attempt.
      std::this_thread::sleep_for(std::chrono::microseconds(2000 + steady_clock() % 97 * 100));
      if (!victims_.empty()) strike();
    }
  } while (night_operator.step_in(*store_));
}

void SoakSite::await_cleaning(Date day) {
  const auto has_cleaned = [&] {
    const std::string text = cleaners_lines(site.home(), day);
    // It may have lost the master just as the clock jumped.
    if (text.find("tried again in a minute") != std::string::npos) clock_.pass(kSecond);
    return text.find("removed the records of") != std::string::npos;
  };
  if (!eventually(has_cleaned)) fail("etlclean has not cleaned");
}

void SoakSite::use_the_agent(Date date) const {
  site.pid_of("etlagent");
  site.call(token_, "status", {{"date", date.iso()}});
  site.call(token_, "why", {{"job", "S0.MONTHS"}, {"date", date.month_end().iso()}});
  if (site.http("GET /metrics", bearer(token_)).status != 200) fail("there are no metrics");
  site.talk_as(token_, "QUERY\n");
}

void SoakSite::take_samples() {
  gauge_home(home_samples.emplace_back(), site.home(), *store_);
  Gauges& gauges = daemon_samples.emplace_back();
  for (const char* name : {"up", "etlmaster", "etlrecv", "etlclean", "etlagent"})
    gauge_process(gauges, name, site.pid_of(name));
  const std::int64_t before = std::exchange(master_millis_, processor_millis(site.pid_of("etlmaster")));
  gauges["cpu-ms etlmaster"] = master_millis_ - before;

  for (Query row =
           store_->query("SELECT outcome, count(*), max(id) FROM attempts WHERE id > ? GROUP BY 1", attempts_tallied_);
       row.next();) {
    tally["attempts " + row.text(0)] += row.small_integer(1);
    attempts_tallied_ = std::max(attempts_tallied_, row.integer(2));
  }
}

void SoakSite::check_ending() {
  check_all_done(site.home());
  check_files_at_rest(site.home(), {});
  const auto all_is_told = [&] {
    clock_.pass(kSecond);
    return store_->number("SELECT count(*) FROM outbox WHERE sent IS NULL") == 0;
  };
  if (!eventually(all_is_told)) fail("alerts are left unsent: {}", site.ctl({"alerts", "list", "--unsent"}));
  const std::string said = site.daemon_output();
  if (occurrences(said, "; starting it again") > daemons_killed_) fail("a daemon has died of itself: {}", said);
}

}  // namespace etl::test
