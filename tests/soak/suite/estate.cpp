#include "soak/suite/estate.hpp"

#include <array>
#include <random>
#include <set>
#include <utility>

namespace etl::test {
namespace {

// In these, # is the area's number.
constexpr const char* kAreaTables = R"sql(
CREATE TABLE calls# (id INTEGER, customer INTEGER, cents INTEGER);
CREATE TABLE payments# (id INTEGER, customer INTEGER, cents INTEGER, day DATE);
CREATE INDEX payments_by_day# ON payments# (day);
CREATE TABLE customers# (id INTEGER, plan INTEGER, start_date DATE, end_date DATE);
CREATE TABLE accounts# (id INTEGER PRIMARY KEY, cents INTEGER);
CREATE TABLE fees# (day DATE, plan INTEGER, cents INTEGER);
CREATE TABLE paid# (customer INTEGER, cents INTEGER, day DATE);
CREATE TABLE standing# (day DATE, accounts INTEGER, cents INTEGER);
CREATE TABLE balance# (day DATE, cents INTEGER);
CREATE TABLE weeks# (day DATE, cents INTEGER);
CREATE TABLE months# (day DATE, plan INTEGER, cents INTEGER);
CREATE TABLE ticks# (day DATE);
)sql";

constexpr const char* kAreaJobs = R"json([
{"name": "CALLS", "source": "CALLS#", "frequency": "daily", "expected_by": "06:00+1",
 "steps": [{"plugin": "load", "table": "calls#", "mode": "replace"}]},
{"name": "PAYMENTS", "source": "PAYMENTS#", "frequency": "daily", "expected_by": "06:00+1", "keeps_dates": true,
 "steps": [{"plugin": "load", "table": "payments#", "mode": "append", "date_column": "day", "max_rejects": 1}]},
{"name": "CUSTOMERS", "source": "CUSTOMERS#", "frequency": "daily", "keeps_dates": true,
 "steps": [{"plugin": "load", "table": "customers#", "mode": "history", "key": "id", "input": "full"}]},
{"name": "ACCOUNTS", "source": "ACCOUNTS#", "frequency": "daily", "retries": 1, "retry_delay": "10ms",
 "steps": [{"plugin": "load", "table": "accounts#", "mode": "upsert", "key": "id"}]},
{"name": "FEES", "after": ["CALLS", "CUSTOMERS"], "keeps_dates": true, "steps": [{"plugin": "sql", "sql": [
  "DELETE FROM fees# WHERE day = ${TXDATE}",
  "INSERT INTO fees# SELECT ${TXDATE}, plan, SUM(cents) FROM calls# JOIN customers# c ON c.id = customer AND start_date <= ${TXDATE} AND end_date > ${TXDATE} GROUP BY plan"]}]},
{"name": "PAID", "after": "PAYMENTS", "keeps_dates": true, "steps": [{"plugin": "flow", "steps": [
  {"query": "SELECT customer, cents AS amount FROM payments# WHERE day = ${TXDATE}"},
  {"group": ["customer"], "totals": ["cents = sum(amount)"]},
  {"write_table": "paid#", "mode": "snapshot", "date_column": "day"}]}]},
{"name": "STANDING", "after": "ACCOUNTS", "keeps_dates": true, "steps": [{"plugin": "sql", "sql": [
  "DELETE FROM standing# WHERE day = ${TXDATE}",
  "INSERT INTO standing# SELECT ${TXDATE}, COUNT(*), SUM(cents) FROM accounts#"]}]},
{"name": "BALANCE", "after": ["FEES", "PAID", {"job": "BALANCE", "offset": -1}], "keeps_dates": true,
 "deadline": "07:00+1", "steps": [{"plugin": "sql", "sql": [
  "DELETE FROM balance# WHERE day = ${TXDATE}",
  "INSERT INTO balance# SELECT ${TXDATE}, COALESCE((SELECT cents FROM balance# WHERE day = ${TXDATE-1d}), 0) + (SELECT SUM(cents) FROM fees# WHERE day = ${TXDATE}) - (SELECT SUM(cents) FROM paid# WHERE day = ${TXDATE})"]}]},
{"name": "WEEKS", "frequency": "sun", "after": {"job": "PAID", "dates": "week"}, "keeps_dates": true,
 "steps": [{"plugin": "sql", "sql": [
  "DELETE FROM weeks# WHERE day = ${TXDATE}",
  "INSERT INTO weeks# SELECT ${TXDATE}, SUM(cents) FROM paid# WHERE day BETWEEN ${TXDATE@week_start} AND ${TXDATE}"]},
  {"plugin": "export", "query": "SELECT * FROM weeks# WHERE day = ${TXDATE}", "folder": "../out", "deliver_as": "WEEKS#"}]},
{"name": "MONTHS", "frequency": "month_end", "after": {"job": "FEES", "dates": "month"}, "keeps_dates": true,
 "steps": [{"plugin": "sql", "sql": [
  "DELETE FROM months# WHERE day = ${TXDATE}",
  "INSERT INTO months# SELECT ${TXDATE}, plan, SUM(cents) FROM fees# WHERE day BETWEEN ${TXDATE@month_start} AND ${TXDATE} GROUP BY plan"]}]},
{"name": "TICK", "schedule": {"at": "00:15", "offset": -1}, "keeps_dates": true, "steps": [
  {"plugin": "sql", "sql": "INSERT INTO ticks# VALUES (${TXDATE})"},
  {"command": ["sh", "bin/work.sh", "${SYSTEM}.${JOB}", "${TXDATE}"]}]},
{"name": "OLD", "after": "STANDING", "keeps_dates": true}
])json";

constexpr const char* kWorkScript = R"sh(
if [ -e "../faults/$1.$2" ]; then rm "../faults/$1.$2"; exit 1; fi
echo "$1" >> "../effects/$2"
)sh";

std::string for_area(std::string text, std::size_t area) {
  for (std::size_t at = 0; (at = text.find('#', at)) != std::string::npos;) text.replace(at, 1, std::to_string(area));
  return text;
}

// Makes up the jobs below the warehouse's own.
class GraphGrower {
 public:
  explicit GraphGrower(const SoakSize& size) : random_(size.seed), daily_(size.areas()), weekly_(size.areas()) {
    for (std::size_t area = 0; area < daily_.size(); ++area) {
      for (const char* job : {"S#.FEES", "S#.PAID", "S#.BALANCE", "S#.OLD", "S#.TICK"})
        daily_[area].push_back(for_area(job, area));
    }
  }

  // Of a hundred, 40 are daily commands, 20 virtual, 25 weekly and 15 monthly.
  Json grow(std::size_t area, CommandJob& made) {
    Json job{{"name", made.name.substr(made.name.find('.') + 1)}, {"keeps_dates", true}};
    const int kind = below(100);
    kind < 60 ? link_daily(area, made, job) : kind < 85 ? link_weekly(area, made, job) : link_monthly(area, made, job);
    if (kind < 20) {
      job["virtual"] = true;
      return job;
    }
    job["steps"] = Json::parse(R"([{"command": ["sh", "bin/work.sh", "${SYSTEM}.${JOB}", "${TXDATE}"]}])");
    if (below(2) == 0) job.update({{"retries", 1}, {"retry_delay", "10ms"}});
    if (below(10) == 0) job["pool"] = "heavy";
    if (below(10) == 0) job["params"] = {{"REGION", area}};
    return job;
  }

 private:
  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }

  // Mostly a recent job, which makes the graph deep.
  std::string upstream(std::size_t area) {
    const std::vector<std::string>& jobs = daily_[below(20) == 0 ? below(daily_.size()) : area];
    return jobs[jobs.size() - 1 - below(below(3) == 0 ? jobs.size() : 5)];
  }

  void link_daily(std::size_t area, const CommandJob& made, Json& job) {
    for (const std::string& name : std::set{upstream(area), upstream(area)}) job["after"].push_back(name);
    if (below(8) == 0) job["after"].push_back({{"job", below(2) == 0 ? made.name : upstream(area)}, {"offset", -1}});
    if (below(20) == 0 && !weekly_[area].empty()) job["after"].push_back(weekly_[area].back());
    daily_[area].push_back(made.name);
  }

  void link_weekly(std::size_t area, CommandJob& made, Json& job) {
    constexpr std::array kDays{"mon", "tue", "wed", "thu", "fri", "sat", "sun"};
    made.weekday = 1 + below(7);
    job["frequency"] = kDays.at(made.weekday - 1);
    job["after"].push_back({{"job", upstream(area)}, {"dates", "week"}});
    if (below(5) == 0) job["after"].push_back({{"job", upstream(area)}, {"dates", "previous_week"}});
    weekly_[area].push_back(made.name);
  }

  void link_monthly(std::size_t area, CommandJob& made, Json& job) {
    made.month_day = below(2) == 0 ? -1 : 1 + below(28);
    job["frequency"] = made.month_day < 0 ? "month_end" : std::to_string(made.month_day);
    job["after"].push_back({{"job", upstream(area)}, {"dates", "month"}});
    if (made.month_day < 0) job["after"].push_back(for_area("S#.MONTHS", area));
  }

  std::mt19937 random_;
  std::vector<std::vector<std::string>> daily_;  // by area
  std::vector<std::vector<std::string>> weekly_;
};

}  // namespace

bool CommandJob::due(Date date) const {
  if (weekday != 0) return date.weekday() == weekday;
  return month_day == 0 || (month_day < 0 ? date == date.month_end() : date.day() == month_day);
}

Estate::Estate(const SoakSize& size) {
  for (int area = 0; area < size.areas(); ++area) {
    jobs_.push_back(Json::parse(for_area(kAreaJobs, area)));
    for (const char* job : {"S#.TICK", "S#.OLD"}) commands_.push_back({for_area(job, area)});
  }
  GraphGrower grower(size);
  for (std::size_t number = jobs_.size() * jobs_[0].size(); std::cmp_less(number, size.jobs); ++number) {
    const std::size_t area = number % jobs_.size();
    CommandJob made{fmt::format("S{}.J{}", area, number)};
    jobs_[area].push_back(grower.grow(area, made));
    if (jobs_[area].back().contains("steps")) commands_.push_back(made);
  }
}

void Estate::install(const LiveSite& site) const {
  site.scratch().write("home/bin/work.sh", kWorkScript);
  for (const char* folder : {"effects", "faults", "out"}) fs::create_directory(site.scratch().path() / folder);
  for (std::size_t area = 0; area < jobs_.size(); ++area) {
    site.sql(for_area(kAreaTables, area));
    const fs::path script = site.scratch().write(for_area("home/APP/S#/OLD/bin/old0200.sh", area),
                                                 "#!/bin/sh\n" + for_area("sh bin/work.sh S#.OLD \"$1\"\n", area));
    fs::permissions(script, fs::perms::owner_exec, fs::perm_options::add);
  }
  apply(site, "as installed");
}

void Estate::apply(const LiveSite& site, const std::string& description) const {
  std::vector<std::string> command{"apply"};
  for (std::size_t area = 0; area < jobs_.size(); ++area) {
    Json file{{"system", for_area("S#", area)}, {"jobs", jobs_[area]}};
    for (Json& job : file["jobs"]) job["description"] = description;
    command.push_back(site.scratch().write(for_area("jobs/s#.json", area), file.dump()));
  }
  site.ctl(command);
}

}  // namespace etl::test
