#include "derive/relation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace etl::lineage {

const Rule* Relation::find(std::string_view column) const {
  const auto found = std::ranges::find(columns, column, &Rule::column);
  return found == columns.end() ? nullptr : &*found;
}

std::optional<Rule> Relation::resolve(const std::string& column) const {
  if (const Rule* found = find(column)) return *found;
  if (is_whole()) return std::nullopt;
  Rule rule{.column = column, .unknown = unknown};
  for (const std::string& object : open) rule.sources.insert({object, column});
  if (open.size() > 1) rule.unknown = fmt::format("the catalogue does not say which table has {}", column);
  return rule;
}

Relation Relation::passed_through(const std::string& name) const {
  Relation passed = *this;
  passed.stored = false;
  for (Rule& rule : passed.columns) {
    const std::string expression = std::exchange(rule.expression, "");
    rule.via.insert(rule.via.begin(),
                    fmt::format("{}.{}{}{}", name, rule.column, expression.empty() ? "" : " = ", expression));
  }
  return passed;
}

std::string Workspace::proper_name(const std::string& name) const {
  if (name.starts_with("temp.") || name.starts_with("pg_temp.")) return name.substr(name.find('.') + 1);
  const auto found = objects.find(name);
  return undated(found == objects.end() || temporary.contains(name) ? name : found->second.name);
}

const DataObject* Workspace::described(const std::string& name) {
  if (const auto found = objects.find(name); found != objects.end()) return &found->second;
  std::vector<Attribute> columns = remembered ? remembered(undated(name)) : std::vector<Attribute>();
  return columns.empty() ? nullptr : &(objects[name] = {name, "", std::move(columns)});
}

Relation Workspace::read(const std::string& name, const std::string& connection) {
  const std::string proper = proper_name(name);
  if (const auto found = temporary.find(proper); found != temporary.end()) return found->second.passed_through(proper);
  const DataObject* object = described(name);
  if (object != nullptr && object->kind == "view" && !views.contains(proper)) {
    views[proper].unknown = fmt::format("the view {} is defined by itself", proper);
    const std::size_t before = writes.size();
    Relation result = analyse_statement(*this, object->definition, connection);
    std::erase_if(writes, [&, at = std::size_t{0}](const Write& each) mutable {
      return at++ >= before && (each.mode != "view" || each.target == proper);
    });
    if (result.columns.size() != object->columns.size()) {
      const std::string why = result.unknown.empty() ? "its definition cannot be read" : result.unknown;
      result.columns.assign(object->columns.size(), {.unknown = fmt::format("the view {}: {}", proper, why)});
    }
    for (std::size_t i = 0; i < result.columns.size(); ++i) result.columns[i].column = object->columns[i].name;
    define_view(proper, {result.columns, result.rows});
  }
  if (const auto found = views.find(proper); found != views.end()) {
    Relation view = found->second.passed_through(proper);
    view.rows.reads.insert(proper);
    return view;
  }
  Relation table{.rows = {.reads = {proper}}, .stored = true};
  if (object == nullptr || object->columns.empty()) table.open.insert(proper);
  for (const Attribute& column : object != nullptr ? object->columns : std::vector<Attribute>())
    table.columns.push_back({column.name, {{proper, column.name}}});
  return table;
}

void Workspace::define_view(const std::string& name, const Relation& result) {
  views[name] = result;
  writes.push_back(
      {name, "view", result.columns, result.rows, result.is_whole() ? "" : "not all its columns are known"});
}

void Workspace::write(Write write) {
  const auto held = temporary.find(write.target);
  if (held == temporary.end()) {
    if (write.mode == "append" && cleared.erase(write.target) > 0) write.mode = "replace";
    return writes.push_back(std::move(write));
  }
  Relation& table = held->second;
  table.rows.absorb(write.rows);
  for (const Rule& rule : write.rules) {
    auto column = std::ranges::find(table.columns, rule.column, &Rule::column);
    if (column == table.columns.end()) column = table.columns.insert(column, {rule.column});
    column->absorb(rule);
    if (!rule.expression.empty()) column->expression += (column->expression.empty() ? "" : "; ") + rule.expression;
  }
  if (write.unknown.empty()) return;
  for (Rule& column : table.columns) column.unknown = write.unknown;
  table.unknown = write.unknown;
}

}  // namespace etl::lineage
