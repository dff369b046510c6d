#include "lineage/graph.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/text.hpp"

namespace etl::lineage {
namespace {

Node rows_node(Id object, const std::string& name) { return {object, 0, name + "." + kRows}; }

// From the object's id and name, and the column's.
Node column_node(const Query& row, int first) {
  const std::string column = row.text(first + 3);
  return {row.integer(first), column == kRows ? 0 : row.integer(first + 2), row.text(first + 1) + "." + column};
}

}  // namespace

std::vector<std::string> lines_of(const std::string& list) {
  if (list.empty()) return {};
  const std::vector<std::string_view> lines = split(list, '\n');
  return {lines.begin(), lines.end()};
}

const StoredWrite& Graph::write(Id id) {
  const auto [entry, added] = writes_.try_emplace(id);
  if (!added) return entry->second;
  Query row = store_.query(
      "SELECT v.job_id, j.name, step, v.name, iif(number = 1, 0, since), until, target_id, t.name, mode, filters, "
      "joins, grouping, unknown, partial, j.system, partial AND step > 0 AND EXISTS (SELECT 1 FROM lineage_versions d "
      "JOIN lineage_writes e ON e.version_id = d.id WHERE d.job_id = v.job_id AND d.step = 0 AND d.until IS NULL AND "
      "(w.target_id IS NULL OR +e.target_id = w.target_id)) FROM lineage_writes w JOIN lineage_versions v ON v.id = "
      "version_id JOIN jobs j ON j.id = v.job_id LEFT JOIN lineage_objects t ON t.id = target_id WHERE w.id = ?",
      id);
  if (!row.next()) return entry->second;
  return entry->second = {.id = id,
                          .job_id = row.integer(0),
                          .job = row.text(1),
                          .step = row.small_integer(2),
                          .step_name = row.text(3),
                          .since = row.integer(4),
                          .until = row.is_null(5) ? std::nullopt : std::optional(row.integer(5)),
                          .target_id = row.integer(6),
                          .target = row.text(7),
                          .mode = row.text(8),
                          .filters = row.text(9),
                          .joins = row.text(10),
                          .groups = row.text(11),
                          .unknown = row.text(12),
                          .partial = row.integer(13) != 0,
                          .shown = grant_.sees(row.text(14)) && row.integer(15) == 0};
}

std::vector<const StoredWrite*> Graph::writes_from(std::string_view sql, Id key, bool past) {
  std::vector<const StoredWrite*> found;
  for (Query row = store_.query(sql, key); row.next();) {
    const StoredWrite& each = write(row.integer(0));
    if (each.shown && (past || !each.until)) found.push_back(&each);
  }
  return found;
}

std::vector<const StoredWrite*> Graph::writes_of(Id job) {
  return writes_from(
      "SELECT w.id FROM lineage_versions v JOIN lineage_writes w ON version_id = v.id WHERE job_id = ? AND until IS "
      "NULL ORDER BY step = 0, step, w.id",
      job, false);
}

std::vector<const StoredWrite*> Graph::writes_beside(Id write) {
  return writes_from(
      "SELECT id FROM lineage_writes WHERE version_id = (SELECT version_id FROM lineage_writes WHERE id = ?)", write,
      true);
}

std::vector<Node> Graph::reads_of(Id write) const {
  std::vector<Node> nodes;
  for (Query row = store_.query(
           "SELECT id, name FROM lineage_reads JOIN lineage_objects ON id = object_id WHERE write_id = ?", write);
       row.next();) {
    nodes.push_back(rows_node(row.integer(0), row.text(1)));
  }
  return nodes;
}

std::vector<Node> Graph::sources_of(Id rule) const {
  std::vector<Node> nodes;
  for (Query row = store_.query("SELECT o.id, o.name, c.id, c.name FROM lineage_maps JOIN lineage_columns c ON c.id = "
                                "source_id JOIN lineage_objects o ON o.id = object_id WHERE rule_id = ?",
                                rule);
       row.next();) {
    nodes.push_back(column_node(row, 0));
  }
  return nodes;
}

Arrow Graph::whole(const StoredWrite& write, std::vector<Node> sources) const {
  Arrow arrow{.write = &write, .sources = std::move(sources), .unknown = write.unknown};
  if (write.target_id != 0) arrow.target = rows_node(write.target_id, write.target);
  return arrow;
}

std::vector<Arrow> Graph::rules_of(const StoredWrite& write) const {
  std::vector<Arrow> arrows;
  for (Query row =
           store_.query("SELECT r.id, c.id, c.name, expression, via, lookups, unknown FROM lineage_rules r LEFT "
                        "JOIN lineage_columns c ON c.id = column_id WHERE write_id = ? ORDER BY r.id",
                        write.id);
       row.next();) {
    if (row.is_null(1)) {
      arrows.push_back(whole(write, sources_of(row.integer(0))));
      arrows.back().decides_rows = true;
      continue;
    }
    const Node target{write.target_id, row.integer(1), write.target + "." + row.text(2)};
    arrows.push_back({&write, target, sources_of(row.integer(0)), row.text(3), row.text(4), row.text(5), row.text(6)});
  }
  return arrows;
}

std::vector<Arrow> Graph::into(const Node& node, bool past) {
  std::vector<Arrow> arrows;
  if (node.column_id == 0) {
    for (const StoredWrite* each :
         writes_from("SELECT id FROM lineage_writes WHERE target_id = ? ORDER BY +id", node.object_id, past)) {
      Arrow arrow = whole(*each, reads_of(each->id));
      if (each->mode != "delete" || !arrow.sources.empty()) arrows.push_back(std::move(arrow));
    }
    return arrows;
  }
  for (Query row =
           store_.query("SELECT id, write_id, expression, via, lookups, unknown FROM lineage_rules WHERE column_id = ?",
                        node.column_id);
       row.next();) {
    const StoredWrite& each = write(row.integer(1));
    if (each.shown && (past || !each.until))
      arrows.push_back({&each, node, sources_of(row.integer(0)), row.text(2), row.text(3), row.text(4), row.text(5)});
  }
  for (const StoredWrite* each :
       writes_from("SELECT id FROM lineage_writes WHERE target_id = ? AND partial = 1 AND unknown != ''",
                   node.object_id, past)) {
    arrows.push_back({.write = each, .target = node, .unknown = each->unknown});
  }
  return arrows;
}

std::vector<Arrow> Graph::out_of(const Node& node, bool past) {
  std::vector<Arrow> arrows;
  const char* readers =
      node.column_id == 0
          ? "SELECT write_id FROM lineage_reads WHERE object_id = ?"
          : "SELECT id FROM lineage_reads CROSS JOIN lineage_writes ON id = write_id WHERE object_id = ? AND partial";
  for (const StoredWrite* each : writes_from(readers, node.object_id, past)) {
    Arrow& arrow = arrows.emplace_back(whole(*each, {node}));
    if (node.column_id != 0 && arrow.unknown.empty()) arrow.unknown = "not all its maps are known";
  }
  if (node.column_id == 0) return arrows;
  for (Query row = store_.query(
           "SELECT write_id, c.id, c.name, expression, via, lookups FROM lineage_maps JOIN lineage_rules r ON r.id = "
           "rule_id LEFT JOIN lineage_columns c ON c.id = column_id WHERE source_id = ?",
           node.column_id);
       row.next();) {
    const StoredWrite& each = write(row.integer(0));
    if (!each.shown || (!past && each.until)) continue;
    if (row.is_null(1)) {
      arrows.push_back(whole(each, {node}));
      arrows.back().decides_rows = true;
    } else {
      const Node target{each.target_id, row.integer(1), each.target + "." + row.text(2)};
      arrows.push_back({&each, target, {node}, row.text(3), row.text(4), row.text(5)});
    }
  }
  return arrows;
}

// A system's name has only letters, digits and _.
std::string Graph::visible_system(std::string_view column) const {
  return grant_.limited() ? fmt::format("{} IN ('{}')", column, join(grant_.systems, "', '")) : "1";
}

std::string Graph::visible_object(std::string_view id_column) const {
  if (!grant_.limited()) return "1";
  return fmt::format(
      "EXISTS (SELECT 1 FROM lineage_writes vw JOIN lineage_versions vv ON vv.id = vw.version_id JOIN jobs vj ON vj.id "
      "= vv.job_id WHERE {1} AND vw.id IN (SELECT id FROM lineage_writes WHERE target_id = {0} UNION ALL SELECT "
      "write_id FROM lineage_reads vr WHERE vr.object_id = {0}))",
      id_column, visible_system("vj.system"));
}

bool Graph::sees_object(Id object) const {
  return !grant_.limited() || store_.number("SELECT " + visible_object("?1"), object) != 0;
}

std::string Graph::description(const std::string& name) const {
  for (Query row = store_.query("SELECT system, text FROM lineage_descriptions WHERE name = ?", name); row.next();) {
    if (grant_.sees(row.text(0))) return row.text(1);
  }
  return "";
}

Json Graph::opaque_jobs(std::int64_t most) const {
  Json jobs = Json::array();
  const std::string sql = fmt::format(
      R"(WITH gap(job_id, reason) AS (
           SELECT job_id, unknown FROM lineage_writes CROSS JOIN lineage_versions v ON v.id = version_id
           WHERE target_id IS NULL AND partial = 1 AND until IS NULL
           UNION ALL
           SELECT j.id, CASE WHEN instr(body, '"command":[') THEN 'it runs a command' WHEN NOT instr(body, '"steps":')
             THEN 'it runs scripts' WHEN NOT EXISTS (SELECT 1 FROM lineage_versions WHERE job_id = j.id AND until IS NULL)
             THEN 'it has not run yet' END
           FROM definitions d CROSS JOIN jobs j ON j.name = d.name
           WHERE kind = 'job' AND retired IS NULL AND NOT instr(body, '"virtual":true') AND NOT instr(body, '"lineage":'))
         SELECT name AS job, reason FROM gap CROSS JOIN jobs ON id = job_id WHERE reason IS NOT NULL AND {}
           AND NOT EXISTS (SELECT 1 FROM lineage_versions v WHERE v.job_id = jobs.id AND step = 0 AND until IS NULL)
         LIMIT ?)",
      visible_system("system"));
  for (Query row = store_.query(sql, most); row.next();) jobs.push_back(row.object());
  return jobs;
}

Json describe_write(const StoredWrite& write) {
  Json json = Json::object();
  json["id"] = write.id;
  json["job"] = write.job;
  json["step"] = write.step;
  json["name"] = write.step_name;
  json["mode"] = write.mode;
  if (!write.target.empty()) json["target"] = write.target;
  if (!write.filters.empty()) json["filters"] = lines_of(write.filters);
  if (!write.joins.empty()) json["joins"] = lines_of(write.joins);
  if (!write.groups.empty()) json["groups"] = lines_of(write.groups);
  if (!write.unknown.empty()) json["unknown"] = write.unknown;
  return json;
}

Json describe_arrow(const Arrow& arrow) {
  Json json = Json::object();
  if (arrow.target) json["column"] = arrow.target->label;
  Json& sources = json["sources"] = Json::array();
  for (const Node& source : arrow.sources) sources.push_back(source.label);
  json["job"] = arrow.write->job;
  json["write"] = arrow.write->id;
  if (!arrow.expression.empty()) json["expression"] = arrow.expression;
  if (!arrow.via.empty()) json["via"] = lines_of(arrow.via);
  if (!arrow.unknown.empty()) json["unknown"] = arrow.unknown;
  if (arrow.decides_rows) json["decides_rows"] = true;
  if (arrow.lookups.size() <= 2) return json;
  for (const Lookup& lookup : Json::parse(arrow.lookups).get<std::vector<Lookup>>()) {
    std::vector<std::string> keys;
    keys.reserve(lookup.keys.size());
    for (const auto& [given, own] : lookup.keys) keys.push_back(given.label() + " = " + own.label());
    json["lookups"].push_back(keys.empty() ? lookup.table : lookup.table + " by " + join(keys, " and "));
  }
  return json;
}

}  // namespace etl::lineage
