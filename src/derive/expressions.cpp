#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "derive/query.hpp"
#include "derive/tree.hpp"

namespace etl::lineage {
namespace {

// Words that read as columns and are none: the clock, units of time, and a row's place.
bool is_no_column(const std::string& name) {
  constexpr std::string_view kWords =
      " sysdate systimestamp date time rownum rowid ctid year quarter month week day hour minute second ";
  return kWords.find(" " + name + " ") != std::string_view::npos;
}

Rule whole_row(const Relation& relation) {
  Rule rule{.unknown = relation.is_whole() ? "" : "a whole row is used whose columns the catalogue does not have"};
  for (const Rule& column : relation.columns) rule.absorb(column);
  return rule;
}

std::optional<Rule> unqualified(const std::string& name, const Scope& scope) {
  if (const Rule* found = scope.star.find(name)) return *found;
  if (const Rule* found = scope.output != nullptr ? scope.output->find(name) : nullptr;
      found != nullptr && scope.star.is_whole())
    return *found;
  if (scope.star.is_whole()) return std::nullopt;
  std::optional<Rule> guess = scope.star.resolve(name);
  for (const Scope* level = scope.outer; guess && level != nullptr; level = level->outer) {
    if (const Rule* outer = level->star.find(name)) guess->absorb(*outer);
  }
  return guess;
}

}  // namespace

const Scope::Item* find_item(const Scope& scope, const std::string& alias) {
  for (const Scope* level = &scope; level != nullptr; level = level->outer) {
    const auto found = std::ranges::find(level->items, alias, &Scope::Item::alias);
    if (found != level->items.end()) return &*found;
  }
  return nullptr;
}

Rule resolve_column(const std::vector<std::string>& names, const Scope& scope) {
  const std::string& name = names.back();
  if (names.size() > 1) {
    if (const Scope::Item* item = find_item(scope, names[names.size() - 2])) {
      if (name == "*") return whole_row(item->relation);
      if (auto found = item->relation.resolve(name)) return *found;
    }
  } else {
    for (const Scope* level = &scope; level != nullptr; level = level->outer) {
      if (auto found = unqualified(name, *level)) return *found;
    }
    if (const Scope::Item* item = find_item(scope, name)) return whole_row(item->relation);
  }
  if (is_no_column(name) || name == "nextval") return {.column = name, .expression = name};
  return {.column = name, .unknown = fmt::format("no table that it reads is known to have {}", join(names, "."))};
}

void merge_alternative(Rule& rule, const Rule& other) {
  rule.absorb(other);
  if (!other.expression.empty() && rule.expression.size() < 2000 &&
      rule.expression.find(other.expression) == std::string::npos)
    rule.expression += (rule.expression.empty() ? "" : "; ") + other.expression;
}

Rule QueryAnalyser::value(const Json& node, Scope& scope) {
  if (node.contains("ColumnRef")) return resolve_column(names_in(node["ColumnRef"]["fields"]), scope);
  Rule rule{.expression = source_.text_of(node)};
  collect(node, scope, rule);
  return rule;
}

void QueryAnalyser::collect(const Json& node, Scope& scope, Rule& into) {
  if (!node.is_structured()) return;
  if (node.contains("ColumnRef")) {
    const Rule column = resolve_column(names_in(node["ColumnRef"]["fields"]), scope);
    if (!column.expression.empty() && column.expression != column.column)
      add_once(into.via, column.column + " = " + column.expression);
    return into.absorb(column);
  }
  if (node.contains("SubLink")) return collect_subquery(node["SubLink"], scope, into);
  if (const Json& call = member(node, "FuncCall"); !call.is_null()) {
    if (call.contains("agg_star")) {
      for (const std::string& object : scope.rows.reads) into.sources.insert({object, kRows});
      if (into.unknown.empty()) into.unknown = scope.star.unknown;
    }
    const Json& over = member(call, "over");
    std::string name = lower_text(over, over.contains("name") ? "name" : "refname");
    // A window may build on another; the count ends a circle.
    for (std::size_t i = 0; i < scope.windows.size() && scope.windows.contains(name); ++i) {
      const Json& window = *scope.windows[name];
      collect(window, scope, into);
      name = lower_text(window, "refname");
    }
  }
  for (const Json& child : node) collect(child, scope, into);
}

void QueryAnalyser::collect_subquery(const Json& link, Scope& scope, Rule& into) {
  const Json& statement = link["subselect"]["SelectStmt"];
  const Relation result = select(statement, &scope);
  collect(member(link, "testexpr"), scope, into);
  scope.rows.reads.insert(result.rows.reads.begin(), result.rows.reads.end());
  if (link["subLinkType"] == "EXISTS_SUBLINK") {
    into.sources.insert(result.rows.deciding.begin(), result.rows.deciding.end());
    if (!result.rows.deciding.empty()) return;
    for (const std::string& object : result.rows.reads) into.sources.insert({object, kRows});
    return;
  }
  into.absorb(whole_row(result));
  scope.rows.deciding.insert(result.rows.deciding.begin(), result.rows.deciding.end());
  if (link["subLinkType"] != "EXPR_SUBLINK" || member(statement, "fromClause").size() != 1 ||
      statement.contains("withClause") || !statement["fromClause"][0].contains("RangeVar")) {
    return;
  }
  Scope inner{.outer = &scope};
  add_from(statement["fromClause"], inner);
  Lookup lookup;
  find_keys(member(statement, "whereClause"), inner, inner.rows.reads, lookup);
  if (!lookup.keys.empty()) into.absorb({.lookups = {lookup}});
}

// The equalities between a column of one of the tables and a column from elsewhere.
void QueryAnalyser::find_keys(const Json& condition, const Scope& scope, const std::set<std::string>& tables,
                              Lookup& lookup) {
  if (const Json& both = member(condition, "BoolExpr"); lower_text(both, "boolop") == "and_expr") {
    for (const Json& part : both["args"]) find_keys(part, scope, tables, lookup);
  }
  const Json& test = member(condition, "A_Expr");
  if (lower_text(test, "kind") != "aexpr_op" || names_in(test["name"]).back() != "=") return;
  std::array<ColumnRef, 2> sides;
  for (std::size_t i = 0; i < 2; ++i) {
    const Json& column = member(member(test, i == 0 ? "lexpr" : "rexpr"), "ColumnRef");
    const Rule rule = column.is_null() ? Rule() : resolve_column(names_in(column["fields"]), scope);
    if (rule.sources.size() != 1) return;
    sides.at(i) = *rule.sources.begin();
  }
  if (tables.contains(sides[0].object) == tables.contains(sides[1].object)) return;
  if (tables.contains(sides[0].object)) std::swap(sides[0], sides[1]);
  if (lookup.table.empty()) lookup.table = sides[1].object;
  if (lookup.table == sides[1].object) lookup.keys.emplace(sides[0], sides[1]);
}

void QueryAnalyser::filter(const Json& condition, Scope& scope) {
  if (condition.is_null()) return;
  scope.rows.deciding.merge(value(condition, scope).sources);
  add_once(scope.rows.filters, source_.text_of(condition));
}

}  // namespace etl::lineage
