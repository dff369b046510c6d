#include "crash/suite/scenario.hpp"

#include <fcntl.h>
#include <sys/wait.h>

#include <csignal>

#include "base/error.hpp"
#include "store/database.hpp"

namespace etl::test {
namespace {

constexpr const char* kDate = "2024-06-01";
constexpr int kRows = 300;
constexpr int kRerunAct = 4;

// Outside the home, as a message sent would be: no crash takes it back.
fs::path report_file(const LiveSite& site) { return site.scratch().path() / "reported"; }

std::string run_of(const std::string& job) {
  return "SELECT count(*) FROM runs JOIN jobs ON id = job_id WHERE name = 'T." + job + "' AND ";
}

}  // namespace

void Scenario::prepare(const LiveSite& site) {
  site.sql("CREATE TABLE calls (id INTEGER, tx_date DATE); CREATE TABLE booked (id INTEGER)");
  site.apply(R"({"name": "LOAD", "source": "S", "keeps_dates": true,
                 "steps": [{"plugin": "load", "table": "calls", "mode": "append", "date_column": "tx_date"}]},
                {"name": "BOOK", "after": "LOAD",
                 "steps": [{"plugin": "sql", "sql": "INSERT INTO booked SELECT id FROM calls"},
                           {"command": ["sh", "-c", "echo once >> )" +
             report_file(site).native() + R"("]}]})");
}

Scenario::Scenario(const LiveSite& site) : site_(site) {
  write_file(report_file(site), "");
  deliveries_ = {make_delivery("S", "20240601", "calls.dat", 0, kRows - 1),
                 make_delivery("S", "20240601", "calls.dat", 0, kRows),
                 make_delivery("STRANGER", "20240601", "other.dat", 0, 1)};
  deliveries_[0][0].content[0] = 'x';
  for (SentFile& file : deliveries_[0]) file.resting_place = Area::Duplicate;
  for (SentFile& file : deliveries_[2]) file.resting_place = Area::Unknown;
}

Scenario::~Scenario() {
  if (etlctl_ == 0) return;
  ::kill(etlctl_, SIGKILL);
  wait_for(etlctl_);
}

bool Scenario::advance() {
  constexpr int kActs = 6;
  if (int status = 0; etlctl_ != 0) {
    if (::waitpid(etlctl_, &status, WNOHANG) == 0) return false;
    etlctl_ = 0;
    rerun_granted_ = act_ == kRerunAct && status == 0;
  }
  try {
    while (act_ < kActs && act()) ++act_;
  } catch (const StoreError&) {
    return false;
  }
  return act_ == kActs;
}

// In the background, for the master may halt before it answers.
void Scenario::ask(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {program("etlctl"), "--home", site_.home().root()});
  arguments.insert(arguments.end(), {"--date", kDate});
  const Fd nothing = open_file("/dev/null", O_WRONLY);
  etlctl_ = spawn({.argv = std::move(arguments),
                   .environment = site_.environment,
                   .descriptors = {{1, nothing.get()}, {2, nothing.get()}}});
}

bool Scenario::load_is(const std::string& condition) const {
  return ask_store(site_.home(), run_of("LOAD") + condition) > 0;
}

bool Scenario::act() {
  const Home& home = site_.home();
  switch (act_) {
    case 0:
      return send(0) && load_is("status = 'failed'") && is_at_rest(home);
    case 1:
      return send(1) && is_at_rest(home);
    case 2:
      if (!is_at_rest(home)) return false;
      if (ask_store(home, run_of("BOOK") + "status = 'done'") > 0) return true;
      settle_interrupted_command();
      return false;
    case 3:
      return send(2) && is_at_rest(home);
    case kRerunAct:
      // If the master dies before it answers, the operator looks whether the request took effect.
      if (rerun_granted_ || load_is("generation > 2")) return true;
      ask({"rerun", "T.LOAD"});
      return false;
    default:
      return is_at_rest(home);
  }
}

bool Scenario::send(std::size_t delivery) {
  if (sent_ == delivery) {
    // Both are written first, so that a full disk cannot part them.
    try {
      for (const SentFile& file : deliveries_[delivery]) write_file(site_.home().tmp() / file.name, file.content);
    } catch (const Error&) {
      sender_is_stuck_ = true;
      return false;
    }
    for (const SentFile& file : deliveries_[delivery]) {
      fs::rename(site_.home().tmp() / file.name, site_.home().area(Area::Receive) / file.name);
    }
    ++sent_;
  }
  taken_ = ask_store(site_.home(), "SELECT count(*) FROM deliveries");
  return taken_ >= sent_;
}

// The one thing an operator may be asked: whether a command that was cut off took effect.
void Scenario::settle_interrupted_command() {
  const Home& home = site_.home();
  if (ask_store(home, run_of("BOOK") + "message LIKE 'step 2 (sh): %its effect is unknown%'") == 0) {
    return check_all_done(home);
  }
  if (fs::is_empty(report_file(site_))) {
    ask({"rerun", "T.BOOK", "--resume"});
  } else {
    ask({"mark", "T.BOOK", "done", "--reason", "it ran"});
  }
}

std::vector<SentFile> Scenario::files(std::size_t deliveries) const {
  std::vector<SentFile> all;
  for (std::size_t i = 0; i < deliveries; ++i) all.insert(all.end(), deliveries_[i].begin(), deliveries_[i].end());
  return all;
}

void Scenario::check_after_crash() const { check_files_kept(site_.home(), files(sent_)); }

void Scenario::resend_unrecorded() {
  const auto recorded = static_cast<std::size_t>(ask_store(site_.home(), "SELECT count(*) FROM deliveries"));
  if (recorded < taken_) fail("a delivery that was taken in is lost from the store");
  if (recorded == sent_) return;
  for (const SentFile& file : deliveries_[--sent_]) fs::remove(site_.home().area(Area::Receive) / file.name);
}

void Scenario::check_at_end() const {
  const Home& home = site_.home();
  check_all_done(home);
  check_files_at_rest(home, files(deliveries_.size()));
  for (const char* table : {"calls", "booked"}) check_rows_once(home, table, kRows);
  if (read_file(report_file(site_)) != "once\n") fail("the command did not take effect once");
  if (!load_is("generation = 3")) fail("the rerun is lost or doubled");
}

}  // namespace etl::test
