#include "large_night.hpp"

#include <algorithm>
#include <array>
#include <random>

#include "base/error.hpp"
#include "base/text.hpp"
#include "model/zone.hpp"
#include "schedule/date_set.hpp"
#include "store/schema.hpp"

namespace etl::bench {
namespace {

constexpr std::array kSystems{"BIL", "CRM", "NET", "FIN", "RISK", "MKT", "ROAM", "PAY", "SHOP", "CARE"};
constexpr std::array kLayers{"LOAD", "CLEAN", "FACT", "SUM", "MART"};
constexpr std::array kSubjects{"CALLS", "FEES", "USERS", "ORDERS", "PLANS", "USAGE", "BILLS", "CELLS"};
constexpr int kWidth = 40;  // jobs in a layer of a system
constexpr Millis kLayerTime = 14 * kMinute;

// Where a job stands: it follows two of the layer before, one of them now and then in another system.
struct Spot {
  int system = 0;
  int layer = 0;
  int index = 0;

  std::string system_name() const {
    return kSystems.at(system % kSystems.size()) + (system < 10 ? "" : std::to_string(system / 10));
  }
  std::string name() const {
    return fmt::format("{}_{}_{}", kLayers.at(layer), kSubjects.at(index % kSubjects.size()), index / 8 + 1);
  }
  std::string full_name() const { return system_name() + "." + name(); }
};

constexpr Spot kFailed{0, 2, 1};
constexpr Spot kAlsoFailed{3, 2, 12};
constexpr Spot kLate{6, 0, 5};

std::string time_on(Date date, Instant at) {
  return fmt::format("{}+{}", format_minute(Zone().minute_of(at)), Zone().day_of(at) - date);
}

Json job_at(Spot spot, int systems, Date date, std::mt19937& random) {
  const char* subject = kSubjects.at(spot.index % kSubjects.size());
  Json job{{"name", spot.name()}, {"frequency", "daily"}, {"keeps_dates", true}};
  job["description"] =
      fmt::format("{} layer of {} in {}", to_lower(kLayers.at(spot.layer)), to_lower(subject), spot.system_name());
  job["steps"][0]["command"] = {"sleep", "3600"};
  if (spot.layer == 0) {
    job["source"] = fmt::format("{}_{}_{}", spot.system_name(), subject, spot.index / 8 + 1);
    job["expected_by"] = time_on(date, wall_clock() - 20 * kMinute);
    return job;
  }
  const int other = random() % 8 == 0 ? static_cast<int>(random() % systems) : spot.system;
  job["after"] = {Spot{spot.system, spot.layer - 1, spot.index}.full_name(),
                  Spot{other, spot.layer - 1, (spot.index + 1 + static_cast<int>(random() % 3)) % kWidth}.full_name()};
  if (spot.layer == 4 && spot.index == 1) job["after"][1] = {{"job", job["after"][1]}, {"dates", "month"}};
  if (spot.layer == 4 && spot.index == 1 && spot.system < 6)
    job["deadline"] = time_on(date, (wall_clock() / kHour + 3 + spot.system / 2) * kHour);
  for (const Spot failing : {kFailed, kAlsoFailed}) {
    if (spot.full_name() != failing.full_name()) continue;
    job["steps"] = Json::parse(R"([{"name": "prepare", "command": ["seq", "-f", "partition %g is ready", "24"]},
        {"plugin": "sql", "sql": "INSERT INTO fact_fees SELECT * FROM clean_fees"}])");
  }
  return job;
}

// Marks some jobs of the table `plan` done for a date, with attempts, and with deliveries for those that load.
void write_date(Database& store, Date date, Instant began, const std::string& which) {
  store.write(
      "INSERT INTO runs (job_id, date, status, attempt, generation, origin, message, updated, progress) "
      "SELECT id, ?, 'done', 1, 1, iif(layer, 'upstream', 'delivery'), '', ?, '{}' FROM plan WHERE " +
          which,
      date, began);
  store.write(
      "INSERT INTO attempts (job_id, date, number, generation, version, log, started, ended, outcome, message, steps) "
      "SELECT id, ?1, 1, 1, 1, 'LOG/' || name || ?1 || '.1.log', ?2 + start, ?2 + start + millis, 'done', '', "
      "json_array(json_object('number', 1, 'name', 'sql', 'outcome', 'done', 'millis', millis)) FROM plan WHERE " +
          which,
      date, began);
  store.write(
      "INSERT INTO deliveries (source, date, job_id, system, part, control, listing, received, reason, area, folder, "
      "note, cleaned) SELECT source, ?1, id, system, 1, 'dir.' || source, '', ?2 + start, '', 'complete', '', '', 1 "
      "FROM plan WHERE layer = 0 AND " +
          which,
      date, began);
  store.write(
      "INSERT INTO events (at, kind, severity, job_id, date, message) SELECT ?2 + start, 'accepted', 'info', id, ?1, "
      "'source ' || source || ' delivered ' || ?1 FROM plan WHERE layer = 0 AND " +
          which,
      date, began);
}

void write_past(const Home& home, Date date, int past_dates) {
  const auto store = open_store_for_writing(home.store_file());
  store->execute("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -2000000");
  store->execute(fmt::format(R"(
    CREATE TEMP TABLE plan AS SELECT j.id, j.name, j.system, d.body ->> 'source' AS source, 0 AS start, 1 AS tonight,
      20000 + (j.id * 7919) % 9 * (j.id * 104729) % 7 * 40000 + j.id % 13 * 9000 AS millis,
      (instr('LOAD CLEA FACT SUM_ MART', substr(j.name, length(j.system) + 2, 4)) - 1) / 5 AS layer
      FROM jobs j JOIN definitions d ON d.name = j.name;
    CREATE TEMP TABLE links AS SELECT j.id, u.id AS upstream FROM jobs j JOIN definitions d ON d.name = j.name,
      json_each(d.body, '$.after') l JOIN jobs u ON u.name = iif(l.type = 'text', l.value, l.value ->> 'job');
    UPDATE plan SET start = layer * {} + (id * 6007) % 480000;
    UPDATE plan SET tonight = 0 WHERE name IN ('{}', '{}', '{}') OR (layer >= 3 AND id % 37 = 0);)",
                             kLayerTime, kFailed.full_name(), kAlsoFailed.full_name(), kLate.full_name()));
  for (std::size_t layer = 1; layer < kLayers.size(); ++layer) {
    store->execute(
        "UPDATE plan SET tonight = 0 WHERE id IN (SELECT l.id FROM links l JOIN plan p ON p.id = l.upstream WHERE NOT "
        "p.tonight)");
  }
  const Instant began = wall_clock() - 5 * kLayerTime;
  DateSet done;
  for (int back = past_dates; back > 0; --back) {
    done.insert(date - back);
    write_date(*store, date - back, began - back * kDay, "1");
  }
  write_date(*store, date, began, "tonight");
  store->write(
      "INSERT INTO files SELECT id, 1, lower(source) || '.dat', id * 7919 % 90000000, id * 7919 % 90000000 / 90, 1, "
      "id, 0 FROM deliveries");
  for (const bool tonight : {false, true}) {
    if (tonight) done.insert(date);
    store->write(
        "UPDATE jobs SET done = ?1, first = ?2, holds = ?3, complete_through = ?3, late_through = ?4, "
        "typical_duration = plan.millis FROM plan WHERE plan.id = jobs.id AND plan.tonight = ?5",
        Blob{done.bytes()}, date - past_dates, *done.last(), date - 1, tonight);
  }
  // The runs that the master would have created by now.
  store->write(
      "INSERT INTO runs SELECT id, ?, 'waiting', 0, 1, 'upstream', '', ?, '{\"begun\": false}' FROM plan WHERE NOT "
      "tonight AND id IN (SELECT l.id FROM links l JOIN plan p ON p.id = l.upstream WHERE p.tonight)",
      date, began);
  store->commit();
}

}  // namespace

Night stage_night(test::LiveSite& site, int jobs, int past_dates) {
  const Date date = Zone().day_of(wall_clock()) - 1;
  const int systems = jobs / kWidth / static_cast<int>(kLayers.size());
  std::mt19937 random(1);
  for (int system = 0; system < systems; ++system) {
    Json file{{"system", Spot{system}.system_name()}};
    for (int i = 0; i < jobs / systems; ++i)
      file["jobs"].push_back(job_at({system, i / kWidth, i % kWidth}, systems, date, random));
    site.scratch().write(fmt::format("jobs/{}.json", system), dump_json(file));
  }
  site.ctl({"apply", site.scratch().path() / "jobs", "--note", "First version"});
  write_past(site.home(), date, past_dates);
  sync_path(site.home().store_file());
  site.up();
  site.deliver("PARTNER", date.iso(), "partner.dat", "1|a\n");
  site.drop("dir.SHOP_CALLS_1" + (date + 1).compact(), "shop_calls.dat 52000\n");
  if (site.try_ctl({"wait", kFailed.full_name(), "--date", date.iso(), "--timeout", "60"}).exit_code != 1)
    fail("{} has not failed", kFailed.full_name());
  const std::string log = site.json({"history", kFailed.full_name(), "--date", date.iso()})[0]["log"];
  return {date, kFailed.full_name(), Spot{0, 4, 1}.full_name(), site.home().root() / log};
}

}  // namespace etl::bench
