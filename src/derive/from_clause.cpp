#include <algorithm>

#include "base/error.hpp"
#include "derive/query.hpp"
#include "derive/tree.hpp"

namespace etl::lineage {
namespace {

void mark_looked_up(std::vector<Rule>& columns, std::size_t first, const Lookup& lookup) {
  for (std::size_t i = first; i < columns.size(); ++i) {
    const auto from_table = [&](const ColumnRef& source) { return source.object == lookup.table; };
    if (std::ranges::any_of(columns[i].sources, from_table)) columns[i].absorb({.lookups = {lookup}});
  }
}

// Functions that make rows from their arguments alone. Any other may read tables.
bool only_reshapes(const std::string& function) {
  const auto begins = [&](const char* start) { return function.starts_with(start); };
  return std::ranges::any_of(
      std::initializer_list<const char*>{"unnest", "generate_s", "json", "regexp_", "string_to_"}, begins);
}

}  // namespace

std::string QueryAnalyser::table_name(const Json& range) const {
  std::string name;
  for (const char* part : {"catalogname", "schemaname", "relname"}) {
    if (range.contains(part)) name += (name.empty() ? "" : ".") + lower_text(range, part);
  }
  return table_label(connection_, name);
}

Relation QueryAnalyser::read(const Json& range, const Scope& scope) {
  const std::string name = lower_text(range, "relname");
  for (const Scope* level = &scope; level != nullptr && !range.contains("schemaname"); level = level->outer) {
    if (const auto found = level->common.find(name); found != level->common.end()) return found->second;
  }
  return name == "dual" ? Relation() : workspace_.read(table_name(range), connection_);
}

void QueryAnalyser::add_item(Scope& scope, const Json& alias, std::string name, Relation relation) {
  if (!alias.is_null()) name = lower_text(alias, "aliasname");
  rename_columns(relation, names_in(member(alias, "colnames")));
  scope.rows.absorb(relation.rows);
  scope.star.columns.insert(scope.star.columns.end(), relation.columns.begin(), relation.columns.end());
  scope.star.open.insert(relation.open.begin(), relation.open.end());
  if (scope.star.unknown.empty()) scope.star.unknown = relation.unknown;
  scope.items.push_back({std::move(name), std::move(relation)});
}

void QueryAnalyser::add_from(const Json& list, Scope& scope) {
  for (const Json& node : list) add_range(node, scope);
}

void QueryAnalyser::add_range(const Json& node, Scope& scope) {
  const std::string& kind = node.begin().key();
  const Json& range = node.begin().value();
  if (kind == "RangeVar")
    return add_item(scope, member(range, "alias"), lower_text(range, "relname"), read(range, scope));
  if (kind == "JoinExpr") return add_join(range, scope);
  if (kind == "RangeFunction") return add_function(range, scope);
  if (kind == "RangeTableSample") return add_range(range["relation"], scope);
  if (kind != "RangeSubselect") fail("{} in FROM is not understood", kind);
  const Scope beside{.outer = scope.outer, .common = scope.common};
  add_item(scope, member(range, "alias"), "",
           select(range["subquery"]["SelectStmt"], range.contains("lateral") ? &scope : &beside));
}

void QueryAnalyser::add_function(const Json& function, Scope& scope) {
  const Json& call = function["functions"][0]["List"]["items"][0];
  const std::vector<std::string> parts = names_in(member(member(call, "FuncCall"), "funcname"));
  const std::string name = parts.empty() ? "" : parts.back();
  const Json& alias = member(function, "alias");
  Rule made{.expression = name + "(...)"};
  collect(function["functions"], scope, made);
  Relation result;
  if (!only_reshapes(name)) result.unknown = made.unknown = fmt::format("the function {} may read anything", name);
  std::vector<std::string> names = names_in(member(alias, "colnames"));
  for (const Json& column : member(function, "coldeflist")) names.push_back(lower_text(column["ColumnDef"], "colname"));
  if (names.empty() && name.find("_each") != std::string::npos) names = {"key", "value"};
  if (names.empty()) names = {alias.is_null() ? name : lower_text(alias, "aliasname")};
  result.columns.assign(names.size(), made);
  rename_columns(result, names);
  add_item(scope, alias, name, std::move(result));
}

void QueryAnalyser::join_on(const Json& condition, Scope& scope, std::size_t first_looked_up) {
  if (condition.is_null()) return;
  scope.rows.deciding.merge(value(condition, scope).sources);
  add_once(scope.rows.joins, source_.text_of(condition));
  std::set<std::string> tables;
  std::size_t width = 0;
  for (std::size_t i = first_looked_up; i < scope.items.size(); ++i) {
    const Relation& relation = scope.items[i].relation;
    tables.insert(relation.rows.reads.begin(), relation.rows.reads.end());
    width += relation.columns.size();
  }
  Lookup lookup;
  find_keys(condition, scope, tables, lookup);
  if (lookup.keys.empty()) return;
  for (std::size_t i = first_looked_up; i < scope.items.size(); ++i)
    mark_looked_up(scope.items[i].relation.columns, 0, lookup);
  mark_looked_up(scope.star.columns, scope.star.columns.size() - std::min(width, scope.star.columns.size()), lookup);
}

void QueryAnalyser::add_join(const Json& join_node, Scope& scope) {
  std::vector<Rule>& star = scope.star.columns;
  const auto left_begin = std::ssize(star);
  add_range(join_node["larg"], scope);
  const auto right_begin = std::ssize(star);
  const std::size_t first_right = scope.items.size();
  const std::set<std::string> left_open = scope.star.open;
  add_range(join_node["rarg"], scope);
  const std::string type = lower_text(join_node, "jointype");
  const bool left_leads = type == "join_inner" || type == "join_left";
  join_on(member(join_node, "quals"), scope, left_leads ? first_right : scope.items.size());

  Relation left{.columns = {star.begin() + left_begin, star.begin() + right_begin}, .open = left_open};
  Relation right{.columns = {star.begin() + right_begin, star.end()}, .open = scope.items.back().relation.open};
  std::vector<std::string> shared = names_in(member(join_node, "usingClause"));
  for (const Rule& column : left.columns) {
    if (join_node.contains("isNatural") && right.find(column.column) != nullptr) shared.push_back(column.column);
  }
  star.resize(left_begin);
  for (const std::string& name : shared) {
    const Rule missing{.column = name, .unknown = fmt::format("a side of the join is not known to have {}", name)};
    Rule both = left.resolve(name).value_or(missing);
    const Rule other = right.resolve(name).value_or(missing);
    const Rule own = both;
    both.absorb(other);
    scope.rows.deciding.insert(both.sources.begin(), both.sources.end());
    star.push_back(left_leads ? own : type == "join_right" ? other : both);
    for (Relation* side : {&left, &right})
      std::erase_if(side->columns, [&](const Rule& each) { return each.column == name; });
  }
  if (!shared.empty()) add_once(scope.rows.joins, fmt::format("USING ({})", join(shared, ", ")));
  for (const Relation* side : {&left, &right}) star.insert(star.end(), side->columns.begin(), side->columns.end());
  if (join_node.contains("alias"))
    scope.items.push_back(
        {lower_text(join_node["alias"], "aliasname"), {{star.begin() + left_begin, star.end()}, {}, scope.star.open}});
}

}  // namespace etl::lineage
