#include "lineage/recorder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/json.hpp"
#include "base/text.hpp"

namespace etl::lineage {
namespace {

std::string as_lines(std::vector<std::string> items) {
  for (std::string& item : items) std::ranges::replace(item, '\n', ' ');
  return join(items, "\n");
}

class Recorder {
 public:
  explicit Recorder(Database& store) : store_(store) {}

  void describe(const DataObject& object) {
    const Id id = object_id(object.name);
    store_.write("UPDATE lineage_objects SET kind = ?1 WHERE id = ?2 AND kind != ?1", object.kind, id);
    // Two steps may read one file under different names.
    if (!object.columns.empty() && !object.name.starts_with(kFilePrefix))
      store_.write("UPDATE lineage_columns SET position = NULL WHERE object_id = ?", id);
    std::int64_t position = 0;
    for (const Attribute& column : object.columns) {
      store_.write(
          "INSERT INTO lineage_columns VALUES (NULL, ?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET position = ?3, type "
          "= ?4, required = ?5",
          id, column.name, ++position, column.type, column.required ? 1 : 0);
    }
  }

  void add(Id version, const Write& write) {
    const bool partial = !write.unknown.empty() ||
                         std::ranges::any_of(write.rules, [](const Rule& rule) { return !rule.unknown.empty(); });
    const Id id = store_.write("INSERT INTO lineage_writes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", version,
                               write.target.empty() ? std::nullopt : std::optional(object_id(write.target)), write.mode,
                               as_lines(write.rows.filters), as_lines(write.rows.joins), as_lines(write.rows.groups),
                               write.unknown, partial ? 1 : 0);
    std::set<std::string> reads = write.rows.reads;
    const auto add_rule = [&](std::optional<Id> column, const Rule& rule) {
      const Id rule_id = store_.write("INSERT INTO lineage_rules VALUES (NULL, ?, ?, ?, ?, ?, ?)", id, column,
                                      rule.expression, as_lines(rule.via), dump_json(rule.lookups), rule.unknown);
      for (const ColumnRef& source : rule.sources) {
        store_.write("INSERT OR IGNORE INTO lineage_maps VALUES (?, ?)", rule_id, column_id(source));
        if (source.object != write.target) reads.insert(source.object);
      }
    };
    for (const Rule& rule : write.rules) add_rule(column_id({write.target, rule.column}), rule);
    if (!write.rows.deciding.empty()) add_rule(std::nullopt, {.sources = write.rows.deciding});
    for (const std::string& name : reads) store_.write("INSERT INTO lineage_reads VALUES (?, ?)", id, object_id(name));
  }

 private:
  Id object_id(const std::string& name) {
    Id& id = objects_[name];
    if (id == 0) id = store_.number("SELECT id FROM lineage_objects WHERE name = ?", name);
    if (id == 0)
      id = store_.write("INSERT INTO lineage_objects VALUES (NULL, ?, ?)", name,
                        name.starts_with(kFilePrefix) ? "file" : "table");
    return id;
  }

  Id column_id(const ColumnRef& column) {
    const Id object = object_id(column.object);
    const Id id =
        store_.number("SELECT id FROM lineage_columns WHERE object_id = ? AND name = ?", object, column.column);
    return id != 0 ? id
                   : store_.write("INSERT INTO lineage_columns (object_id, name) VALUES (?, ?)", object, column.column);
  }

  Database& store_;
  std::map<std::string, Id> objects_;
};

struct Described {
  std::optional<Node> node;
  std::string text;
};

// Each column that a version writes, and each table's rows, with all that is said of it.
std::map<std::string, Described> outline(const Database& store, Id version, bool without_dates) {
  Graph graph(store, {});
  std::map<std::string, Described> all;
  for (Query row = store.query("SELECT id FROM lineage_writes WHERE version_id = ? AND target_id IS NOT NULL", version);
       row.next();) {
    const StoredWrite& write = graph.write(row.integer(0));
    Described& rows = all[write.target + "." + kRows];
    rows.node = {write.target_id, 0, write.target + "." + kRows};
    rows.text +=
        fmt::format("{} {} {} {} {}", write.mode, write.filters, write.joins, write.groups, !write.unknown.empty());
    for (const Arrow& rule : graph.rules_of(write)) {
      Described& column = all[rule.target->label];
      column.node = rule.target;
      column.text += rule.expression + rule.via;
      for (const Node& source : rule.sources) column.text += " " + source.label;
    }
  }
  // Layout and letter case change nothing, except in a literal.
  for (auto& [label, each] : all) {
    std::string plain;
    bool quoted = false;
    for (const char c : each.text) {
      quoted = quoted != (c == '\'');
      if (quoted || c != ' ') plain += quoted ? std::string(1, c) : to_lower({&c, 1});
    }
    each.text = without_dates ? undated(plain) : plain;
  }
  return all;
}

Alarm compare_versions(const Database& store, Id before, Id after) {
  // If nobody has changed the job, another date in its SQL is one that it computes.
  const bool same_job =
      store.number("SELECT count(DISTINCT definition) FROM lineage_versions WHERE id IN (?, ?)", before, after) == 1;
  const auto old_maps = outline(store, before, same_job);
  const auto new_maps = outline(store, after, same_job);
  std::vector<std::string> changes;
  std::vector<Node> changed;
  const auto note = [&](const Described& each, const char* what) {
    const std::string& label = each.node->label;
    add_once(changes, each.node->column_id == 0 ? fmt::format("the rows of {} are {}", column_ref(label).object, what)
                                                : fmt::format("{} is {}", label, what));
    changed.push_back(*each.node);
  };
  for (const auto& [label, each] : new_maps) {
    const auto old = old_maps.find(label);
    if (old == old_maps.end()) note(each, "now written");
    if (old != old_maps.end() && old->second.text != each.text)
      note(each, each.node->column_id == 0 ? "chosen differently" : "made differently");
  }
  for (const auto& [label, each] : old_maps) {
    if (!new_maps.contains(label)) note(each, "no longer written");
  }
  Alarm alarm{.kind = "mapping_changed", .change = join(changes, "; ")};
  alarm.job = store.number("SELECT job_id FROM lineage_versions WHERE id = ?", after);
  alarm.concerned = {alarm.job};
  for (const Node& node : changed) alarm.affected.emplace(alarm.job, node.label);
  add_affected(store, changed, alarm);
  return alarm;
}

}  // namespace

std::vector<Alarm> record_mapping(Database& store, const StepVersion& step, const Mapping& mapping) {
  std::vector<Alarm> alarms;
  Recorder recorder(store);
  for (const DataObject& object : mapping.objects) {
    if (step.failed && store.number("SELECT id FROM lineage_objects WHERE name = ?", object.name) == 0) continue;
    if (auto alarm = compare_columns(store, object)) alarms.emplace_back(std::move(*alarm)).job = step.job;
    recorder.describe(object);
  }
  if (step.failed) return alarms;
  const std::string digest = digest_of(dump_json(mapping.writes));
  const auto find = [&](const char* what, const char* condition) {
    return store.number(
        fmt::format("SELECT {} FROM lineage_versions WHERE job_id = ?1 AND step = ?2 AND source = ?3 AND "
                    "?4 NOT NULL AND ?5 NOT NULL AND {}",
                    what, condition),
        step.job, step.step, step.source, digest, step.definition);
  };
  if (find("id", "until IS NULL AND digest = ?4") != 0) return alarms;
  const Id before = find("id", "until IS NULL");
  // A script that takes another branch on some days has not changed.
  const bool familiar = find("id", "digest = ?4 AND definition = ?5") != 0;
  store.write("UPDATE lineage_versions SET until = ? WHERE id = ?", step.at, before);
  const Id after =
      store.write("INSERT INTO lineage_versions VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL, ?, ?, '')", step.job, step.step,
                  step.source, step.name, find("max(number)", "1") + 1, step.at, step.definition, digest);
  for (const Write& write : mapping.writes) recorder.add(after, write);
  if (before == 0) return alarms;
  Alarm alarm = compare_versions(store, before, after);
  store.write("UPDATE lineage_versions SET change = ? WHERE id = ?", alarm.change, after);
  alarm.subject = step.step == 0 ? "the declared maps" : fmt::format("step {} ({})", step.step, step.name);
  if (!alarm.change.empty() && !familiar) alarms.push_back(std::move(alarm));
  return alarms;
}

void retire_step(Database& store, Id job, int step, Instant at) {
  store.write("UPDATE lineage_versions SET until = ? WHERE job_id = ? AND step = ? AND until IS NULL", at, job, step);
  store.write("DELETE FROM lineage_fingerprints WHERE job_id = ? AND step = ?", job, step);
  store.write("DELETE FROM lineage_pending WHERE job_id = ? AND step = ?", job, step);
}

}  // namespace etl::lineage
