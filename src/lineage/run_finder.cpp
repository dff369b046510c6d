#include "lineage/run_finder.hpp"

#include <algorithm>
#include <set>

#include "base/json.hpp"
#include "model/job_reader.hpp"
#include "store/definition_table.hpp"

namespace etl::lineage {
namespace {

Json delivery_with_files(const Database& store, Id id, const Zone& zone) {
  Query row = store.query("SELECT id, source, control, folder, received FROM deliveries WHERE id = ?", id);
  if (!row.next()) return nullptr;
  Json delivery = row.object();
  delivery["received"] = zone.format(row.integer(4));
  Json& files = delivery["files"] = Json::array();
  for (Query file =
           store.query("SELECT name, bytes, records, hash FROM files WHERE delivery_id = ? AND position > 0", id);
       file.next();)
    files.push_back(file.object());
  return delivery;
}

}  // namespace

std::optional<Job> read_current_job(const Database& store, const std::string& name) {
  const auto body = current_body(store, Definition::Kind::Job, name);
  if (!body) return std::nullopt;
  return read_job(Json::parse(*body), name.substr(0, name.find('.')), "the store");
}

RunFinder::Dates RunFinder::dates_read(const StoredWrite& reader, const std::string& upstream) {
  const auto [entry, added] = links_.try_emplace(reader.job_id);
  if (added) entry->second = read_current_job(store_, reader.job).value_or(Job()).links;
  const auto [first, last] = found_.at(reader.job_id).dates;
  const auto link = std::ranges::find(entry->second, upstream, &Link::job);
  switch (link == entry->second.end() ? Link::Dates::Same : link->dates) {
    case Link::Dates::Week:
      return {first.week_start(), last};
    case Link::Dates::Month:
      return {first.month_start(), last};
    case Link::Dates::PreviousWeek:
      return {first.week_start() - 7, last.week_start() - 1};
    case Link::Dates::PreviousMonth:
      return {first.month_start().plus_months(-1), last.month_start() - 1};
    case Link::Dates::Earlier:
      return {first - link->days_back, last - link->days_back};
    case Link::Dates::Same:
      break;
  }
  return {first, last};
}

bool RunFinder::ran_by(const StoredWrite& write, const StoredWrite* after) {
  if (!found_.contains(write.job_id)) {
    Found found{after == nullptr || downstream_ ? Dates{date_, date_} : dates_read(*after, write.job)};
    // A job that was not due left what its latest earlier run wrote.
    Query row = store_.query(
        "SELECT date, started FROM attempts WHERE job_id = ? AND date <= ? AND outcome = 'done' ORDER BY date DESC, "
        "number DESC LIMIT 1",
        write.job_id, found.dates.last);
    if (row.next() && (!downstream_ || row.date(0) == date_)) {
      found.dates.first = std::min(found.dates.first, Date::parse(row.text(0)));
      found.started = row.integer(1);
    }
    found_[write.job_id] = found;
  }
  const std::optional<Instant> started = found_[write.job_id].started;
  return started ? write.since <= *started && (!write.until || *started < *write.until) : !write.until;
}

Json RunFinder::describe(const std::vector<const StoredWrite*>& used, const Zone& zone) const {
  Json runs = Json::array();
  std::set<Id> described;
  for (const StoredWrite* write : used) {
    if (!described.insert(write->job_id).second) continue;
    const Dates dates = found_.at(write->job_id).dates;
    const std::size_t before = runs.size();
    for (Query row = store_.query(
             "SELECT date, number, outcome, started, steps, delivery_id, parameters FROM attempts a JOIN runs r USING "
             "(job_id, date) LEFT JOIN lineage_parameters ON attempt_id = a.id WHERE job_id = ? AND date BETWEEN ? AND "
             "? "
             "AND a.generation = r.generation ORDER BY date, number",
             write->job_id, dates.first, dates.last);
         row.next();) {
      Json& run = runs.emplace_back(Json{{"job", write->job},
                                         {"date", row.text(0)},
                                         {"attempt", row.integer(1)},
                                         {"outcome", row.is_null(2) ? "running" : row.text(2)},
                                         {"started", zone.format(row.integer(3))},
                                         {"steps", row.is_null(4) ? Json::array() : Json::parse(row.text(4))}});
      for (Json& step : run["steps"]) step.erase("detail");
      if (!row.is_null(5)) run["delivery"] = delivery_with_files(store_, row.integer(5), zone);
      if (!row.is_null(6)) run["parameters"] = Json::parse(row.text(6));
    }
    if (runs.size() == before)
      runs.push_back(
          {{"job", write->job}, {"date", dates.last}, {"outcome", "no run on record"}, {"steps", Json::array()}});
  }
  return runs;
}

}  // namespace etl::lineage
