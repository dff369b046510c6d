#include <fmt/core.h>

#include "base/text.hpp"
#include "lineage/recorder.hpp"

namespace etl::lineage {

// The master does this, so it must stay short.
void add_affected(const Database& store, std::vector<Node> changed, Alarm& alarm) {
  constexpr std::size_t kMostAffected = 500;
  Graph graph(store, {});
  std::set<std::string> seen;
  for (std::size_t i = 0; i < changed.size() && alarm.affected.size() < kMostAffected; ++i) {
    if (!seen.insert(changed[i].label).second) continue;
    for (const Arrow& arrow : graph.out_of(Node(changed[i]), false)) {
      alarm.affected.emplace(arrow.write->job_id, arrow.target ? arrow.target->label : "");
      if (arrow.target) changed.push_back(*arrow.target);
    }
  }
}

std::optional<Alarm> compare_columns(const Database& store, const DataObject& object) {
  if (object.name.starts_with(kFilePrefix) || object.columns.empty()) return std::nullopt;
  const Id id = store.number("SELECT id FROM lineage_objects WHERE name = ?", object.name);
  std::map<std::string, std::pair<Id, std::string>> known;
  std::vector<std::string> old_order;
  for (Query row = store.query("SELECT name, id, type || iif(required, ' not null', '') FROM lineage_columns WHERE "
                               "object_id = ? AND position IS NOT NULL ORDER BY position",
                               id);
       row.next();) {
    known[old_order.emplace_back(row.text(0))] = {row.integer(1), row.text(2)};
  }
  if (known.empty()) return std::nullopt;

  std::vector<std::string> changes;
  std::vector<Node> changed;
  std::vector<std::string> new_order;
  std::vector<std::string> added;
  for (const Attribute& column : object.columns) {
    const std::string label = object.name + "." + column.name;
    const std::string type = column.type + (column.required ? " not null" : "");
    const auto old = known.extract(column.name);
    if (!old) {
      add_once(changes, added.emplace_back(label) + " was added");
      continue;
    }
    new_order.push_back(column.name);
    if (old.mapped().second == type) continue;
    add_once(changes, fmt::format("{} was {} and is {}", label, old.mapped().second, type));
    changed.push_back({id, old.mapped().first, label});
  }
  for (const auto& [name, old] : known) {
    add_once(changes, changed.emplace_back(Node{id, old.first, object.name + "." + name}).label + " was removed");
    std::erase(old_order, name);
  }
  if (old_order != new_order) changes.emplace_back("the columns are in another order");
  if (changes.empty()) return std::nullopt;

  Alarm alarm{.kind = "table_changed", .subject = object.name, .change = join(changes, "; ")};
  Graph graph(store, {});
  const Node rows{id, 0, object.name + "." + kRows};
  for (const Arrow& arrow : graph.into(rows, false)) {
    alarm.concerned.insert(arrow.write->job_id);
    for (const Node& column : changed) alarm.affected.emplace(arrow.write->job_id, column.label);
    for (const std::string& label : added) alarm.affected.emplace(arrow.write->job_id, label);
  }
  for (const Arrow& arrow : graph.out_of(rows, false)) alarm.concerned.insert(arrow.write->job_id);
  // Any of them may go by position.
  for (const Id job : alarm.concerned) {
    if (!added.empty() || old_order != new_order) alarm.affected.emplace(job, "");
  }
  add_affected(store, changed, alarm);
  return alarm;
}

}  // namespace etl::lineage
