#include "api/reports.hpp"

#include <algorithm>

#include "api/caller.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "home/settings.hpp"
#include "schedule/date_set.hpp"
#include "store/definition_table.hpp"
#include "store/schema.hpp"

namespace etl {
namespace {

constexpr std::int64_t kLongestList = 1'000'000;

constexpr const char* kJobColumns = "j.system, substr(j.name, length(j.system) + 2) AS job";

// A run's end is stored just before its files move. Until they have, it shows as running, so that whoever sees it done
// finds them in `complete`.
constexpr const char* kShownStatus =
    "CASE WHEN r.status IN ('done', 'failed') AND EXISTS (SELECT 1 FROM moves m CROSS JOIN deliveries d ON d.id = "
    "m.delivery_id WHERE m.problem IS NULL AND d.job_id = r.job_id AND d.date = r.date) THEN 'running' ELSE r.status "
    "END";

constexpr std::size_t kLongestName = 200;

void parse_member(Json& row, const char* key) {
  if (row[key].is_string()) row[key] = Json::parse(row[key].get<std::string>());
}

}  // namespace

Reports::Reports(std::unique_ptr<Database> store, const Zone& zone, Grant grant)
    : store_(std::move(store)), zone_(zone), grant_(std::move(grant)) {}

Reports::Reports(const Home& home)
    : Reports(open_store_for_reading(home.store_file()), Zone::named(Settings::load(home).timezone)) {}

std::string Reports::visible(std::string_view column) const { return visible_systems(grant_, column); }

std::int64_t Reports::job_id(const std::string& name) const {
  const std::string select = "SELECT id, name FROM jobs WHERE " + visible("system");
  if (Query row = store_->query(select + " AND name = ?", to_upper(name)); row.next()) return row.integer(0);
  std::vector<std::string> names;
  for (Query row = store_->query(select); row.next();) names.push_back(row.text(1));
  throw NotFound(fmt::format("there is no job {}{}", name.substr(0, kLongestName),
                             suggestion(name.substr(0, kLongestName), names)));
}

Json Reports::list(const std::string& select, const std::string& table, const std::string& newest_first,
                   const Json& arguments, const std::string& condition, const std::string& value) const {
  const std::string job = arguments.value("job", "");
  const std::string first = arguments.value("date", arguments.value("from", ""));
  const std::string last = arguments.value("to", arguments.value("date", ""));
  const std::int64_t limit = arguments.value("limit", kDefaultLimit);
  if (limit < 1 || limit > kLongestList)
    throw UsageError(fmt::format("--limit must be from 1 to {}; ask for a longer list by dates", kLongestList));
  // Only the filters in use are written, so that SQLite can pick an index.
  std::string sql = fmt::format("{} WHERE {}", select, condition);
  if (!job.empty()) sql += fmt::format(" AND {}.job_id = ?2", table);
  if (!first.empty()) sql += fmt::format(" AND {}.date {} ?3", table, first == last ? "=" : ">=");
  if (!last.empty() && first != last) sql += fmt::format(" AND {}.date <= ?4", table);
  sql += fmt::format(" ORDER BY {} LIMIT ?5", newest_first);

  Json rows = Json::array();
  for (Query row = store_->query(sql, value, job.empty() ? 0 : job_id(job), first, last, limit); row.next();) {
    Json& object = rows.emplace_back(row.object());
    for (const char* key : {"at", "started", "ended", "received", "acknowledged", "sent", "created", "expires"}) {
      const auto time = object.find(key);
      if (time != object.end() && time->is_number()) *time = zone_.format(*time);
    }
  }
  std::reverse(rows.begin(), rows.end());
  return rows;
}

Json Reports::status(const Json& arguments) const {
  const std::string wanted = arguments.value("status", "");
  const std::vector<std::string> known{"waiting", "running", "done", "failed", "skipped"};
  if (!wanted.empty() && std::ranges::count(known, wanted) == 0)
    throw UsageError("--status is one of " + join(known, ", "));
  const bool unfinished = !wanted.empty() && wanted != "done" && wanted != "skipped";
  Json runs = list(
      fmt::format("SELECT {}, r.date, {} AS status, r.attempt, r.generation, r.origin, r.message, a.started, a.ended, "
                  "a.ended - a.started AS millis, a.version, j.stale, j.hold_reason AS hold FROM runs r {} "
                  "CROSS JOIN jobs j ON j.id = r.job_id "
                  "LEFT JOIN attempts a ON a.job_id = r.job_id AND a.date = r.date AND a.number = r.attempt",
                  kJobColumns, kShownStatus, unfinished ? "INDEXED BY runs_unfinished" : ""),
      "r", "r.date DESC, r.job_id DESC", arguments,
      visible("j.system") + (wanted.empty() ? ""
                             : unfinished   ? " AND r.status IN ('waiting', 'running', 'failed') AND r.status = ?1"
                                            : " AND r.status = ?1"),
      wanted);
  for (Json& run : runs) {
    const Json& stale = run["stale"];
    run["stale"] = stale.is_string() && DateSet::from_bytes(stale.get<std::string>()).contains(run["date"]);
  }
  return runs;
}

std::string Reports::run_status(const std::string& job, Date date) const {
  Query row = store_->query(
      fmt::format(
          "SELECT {}, j.done, j.skipped FROM jobs j LEFT JOIN runs r ON r.job_id = j.id AND r.date = ? WHERE j.id = ?",
          kShownStatus),
      date, job_id(job));
  row.next();
  if (!row.is_null(0)) return row.text(0);
  return DateSet::from_bytes(row.text(1)).contains(date)   ? "done"
         : DateSet::from_bytes(row.text(2)).contains(date) ? "skipped"
                                                           : "";
}

Json Reports::history(const Json& arguments) const {
  Json attempts = list(
      fmt::format("SELECT {}, a.date, a.number AS attempt, a.generation, coalesce(a.outcome, 'running') AS outcome, "
                  "a.message, a.started, a.ended, a.ended - a.started AS millis, a.version, "
                  "a.delivery_id AS delivery, a.log, a.session, a.node, a.cluster_job, "
                  "coalesce(a.steps, '[]') AS steps FROM attempts a "
                  "CROSS JOIN jobs j ON j.id = a.job_id",
                  kJobColumns),
      "a", "a.id DESC", arguments, visible("j.system"));
  for (Json& attempt : attempts) parse_member(attempt, "steps");
  return attempts;
}

Json Reports::events(const Json& arguments) const {
  const bool open = arguments.value("open", false);
  return list(fmt::format("SELECT e.id, e.at, e.kind, e.severity, {}, e.date, e.message, e.acknowledged, "
                          "e.acknowledged_by FROM events e LEFT JOIN jobs j ON j.id = e.job_id",
                          kJobColumns),
              "e", "e.id DESC", arguments,
              fmt::format("?1 IN ('', e.kind) AND {} AND {}", visible("j.system"),
                          open ? "e.severity != 'info' AND e.acknowledged IS NULL" : "1"),
              arguments.value("kind", ""));
}

Json Reports::deliveries(const Json& arguments) const {
  const std::string source = to_upper(arguments.value("source", ""));
  Json rows = list(
      fmt::format("SELECT d.id, d.source, d.date, {}, d.part, d.control, d.received, d.set_aside, d.reason, "
                  "iif(d.cleaned, NULL, d.folder) AS folder, (SELECT json_group_array(json_object('name', name, "
                  "'bytes', nullif(bytes, -1), 'records', nullif(records, -1), 'hash', hash)) FROM files WHERE "
                  "delivery_id = d.id AND position > 0) AS files FROM deliveries d LEFT JOIN jobs j ON j.id = d.job_id",
                  kJobColumns),
      "d", "d.id DESC", arguments,
      fmt::format("{} AND {} AND {}", visible("d.system"), source.empty() ? "1" : "d.source = ?1",
                  arguments.value("set_aside", false) ? "d.set_aside IS NOT NULL" : "1"),
      source);
  for (Json& delivery : rows) parse_member(delivery, "files");
  return rows;
}

Json Reports::audit(const Json& arguments) const {
  Json rows =
      list("SELECT id, at, actor, via, command, arguments FROM audit", "", "id DESC", arguments, visible("system"));
  for (Json& entry : rows) parse_member(entry, "arguments");
  return rows;
}

Json Reports::alerts(const Json& arguments) const {
  return list("SELECT id, at, user, channel, kind, message, sent, problem FROM outbox", "", "id DESC", arguments,
              arguments.value("unsent", false) ? "sent IS NULL" : "1");
}

Json Reports::accounts(const std::string& kind) const {
  Json rows = list("SELECT name, role, systems, created, creator, expires FROM accounts", "", "name DESC",
                   Json::object(), "kind = ?1", kind);
  for (Json& account : rows) parse_member(account, "systems");
  return rows;
}

Json Reports::versions(const Json& arguments) const {
  return list("SELECT id AS version, at, author, note FROM versions", "", "id DESC", arguments);
}

Json Reports::jobs(const Json& /*arguments*/) const {
  return list(
      fmt::format(
          "SELECT {}, d.version, d.body ->> 'description' AS description, j.holds AS last_date, j.hold_reason AS hold, "
          "nullif(j.typical_duration, 0) AS typical_millis FROM definitions d JOIN jobs j ON j.name = d.name",
          kJobColumns),
      "", "d.name DESC", {{"limit", kLongestList}}, "d.kind = 'job' AND d.retired IS NULL AND " + visible("j.system"));
}

Json Reports::definitions(const Json& arguments) const {
  const auto version = arguments.contains("version") ? std::optional<std::int64_t>(arguments["version"]) : std::nullopt;
  if (version && (*version < 1 || *version > newest_version(*store_))) fail("there is no version {}", *version);
  Json result{{"calendars", Json::object()}, {"systems", Json::object()}};
  read_definitions(*store_, version, [&](const Definition& each) {
    if (each.kind != Definition::Kind::Calendar && !grant_.sees(each.name.substr(0, each.name.find('.')))) return;
    Json body = Json::parse(each.body);
    if (each.kind == Definition::Kind::Job) {
      result["systems"][each.name.substr(0, each.name.find('.'))]["jobs"].push_back(std::move(body));
    } else if (each.kind == Definition::Kind::System) {
      (result["systems"][each.name] = std::move(body))["jobs"] = Json::array();
    } else {
      result["calendars"][each.name] = std::move(body);
    }
  });
  return result;
}

}  // namespace etl
