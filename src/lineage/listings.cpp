#include <fmt/core.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "lineage/questions.hpp"

namespace etl::lineage {

Json search_catalog(const Graph& graph, const std::string& text, std::int64_t limit) {
  const std::string described = fmt::format(
      "IN (SELECT name FROM lineage_descriptions WHERE instr(lower(text), ?1) AND {})", graph.visible_system("system"));
  const std::string sql = fmt::format(
      "SELECT name, kind, '' AS type FROM lineage_objects o WHERE (instr(name, ?1) OR name {0}) AND {1} UNION ALL "
      "SELECT o.name || '.' || c.name, 'column', coalesce(type, '') FROM lineage_objects o CROSS JOIN lineage_columns "
      "c "
      "ON c.object_id = o.id WHERE ?1 != '' AND c.name != '*' AND (instr(o.name || '.' || c.name, ?1) OR o.name || '.' "
      "|| c.name {0}) AND {1} LIMIT ?2",
      described, graph.visible_object("o.id"));
  Json found = Json::array();
  for (Query row = graph.store().query(sql, to_lower(trim(text)), limit); row.next();)
    found.emplace_back(row.object())["description"] = graph.description(row.text(0));
  return found;
}

Json describe_object(const Graph& graph, Id object) {
  Query head = graph.store().query("SELECT name, kind FROM lineage_objects WHERE id = ?", object);
  head.next();
  Json described = head.object();
  described["description"] = graph.description(head.text(0));
  Json& columns = described["columns"] = Json::array();
  // Where the catalogue was not seen, the maps are all there is to go by.
  for (
      Query row = graph.store().query(
          "SELECT name, coalesce(type, '') AS type, required FROM lineage_columns WHERE object_id = ?1 AND name != '*' "
          "AND (position IS NOT NULL OR NOT EXISTS (SELECT 1 FROM lineage_columns WHERE object_id = ?1 AND position IS "
          "NOT NULL)) ORDER BY position, id",
          object);
      row.next();) {
    columns.emplace_back(row.object())["description"] = graph.description(head.text(0) + "." + row.text(0));
  }
  return described;
}

Json describe_steps(Graph& graph, Id job, std::optional<Id> of) {
  Json writes = Json::array();
  for (const StoredWrite* write : of ? graph.writes_beside(*of) : graph.writes_of(job)) {
    if (write->job_id != job) continue;
    Json& described = writes.emplace_back(describe_write(*write));
    described["reads"] = described["maps"] = Json::array();
    for (const Node& read : graph.reads_of(write->id)) described["reads"].push_back(column_ref(read.label).object);
    for (const Arrow& rule : graph.rules_of(*write)) described["maps"].push_back(describe_arrow(rule));
  }
  return writes;
}

Json list_alarms(const Graph& graph, const Zone& zone, std::int64_t limit) {
  const std::string visible = graph.visible_system("system");
  const std::string sql = fmt::format(
      "SELECT * FROM (SELECT a.id, at, kind, subject, change, name AS job, {0} AS own FROM lineage_alarms a JOIN jobs "
      "j "
      "ON j.id = job_id WHERE {0} OR EXISTS (SELECT 1 FROM lineage_affected JOIN jobs ON jobs.id = job_id WHERE "
      "alarm_id = a.id AND {0}) ORDER BY a.id DESC LIMIT ?) ORDER BY id",
      visible);
  Json alarms = Json::array();
  for (Query row = graph.store().query(sql, limit); row.next();) {
    Json& alarm = alarms.emplace_back(row.object());
    alarm.erase("own");
    alarm["at"] = zone.format(row.integer(1));
    if (row.integer(6) == 0) {
      alarm["job"] = "";
      const Id table = graph.store().number("SELECT id FROM lineage_objects WHERE name = ?", row.text(3));
      if (!graph.sees_object(table)) alarm.update({{"subject", "upstream"}, {"change", "something in another system"}});
    }
    Json& affected = alarm["affected"] = Json::object();
    for (Query each = graph.store().query(
             "SELECT j.name, f.name FROM lineage_affected f JOIN jobs j ON j.id = job_id WHERE alarm_id = ? AND " +
                 visible,
             row.integer(0));
         each.next();) {
      Json& columns = affected.emplace(each.text(0), Json::array()).first.value();
      if (!each.text(1).empty()) columns.push_back(each.text(1));
    }
  }
  return alarms;
}

}  // namespace etl::lineage
