#include "derive/query.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "derive/tree.hpp"

namespace etl::lineage {
namespace {

// As PostgreSQL names a result.
std::string result_name(const Json& node) {
  if (node.contains("ColumnRef")) return names_in(node["ColumnRef"]["fields"]).back();
  if (node.contains("FuncCall")) return names_in(node["FuncCall"]["funcname"]).back();
  if (node.contains("TypeCast")) return result_name(node["TypeCast"]["arg"]);
  return node.contains("CoalesceExpr") ? "coalesce" : node.contains("CaseExpr") ? "case" : "?column?";
}

std::size_t count_sources(const Relation& relation) {
  std::size_t count = 0;
  for (const Rule& column : relation.columns) count += column.sources.size();
  return count;
}

// An alias without AS is not told from the expression by any keyword.
void strip_alias(std::string& expression, const std::string& alias) {
  for (const std::string& ending : {" " + alias, " \"" + alias + "\""}) {
    if (!to_lower(expression).ends_with(ending)) continue;
    const std::string rest = expression.substr(0, expression.size() - ending.size());
    if (!rest.empty() && std::string_view("+-*/|%<>=").find(rest.back()) == std::string_view::npos) expression = rest;
  }
}

}  // namespace

void rename_columns(Relation& relation, const std::vector<std::string>& names) {
  if (!names.empty() && !relation.open.empty()) {
    relation.columns.assign(names.size(),
                            {.unknown = "the catalogue does not have the columns of " + *relation.open.begin()});
    relation.open.clear();
  }
  for (std::size_t i = 0; i < std::min(names.size(), relation.columns.size()); ++i)
    relation.columns[i].column = names[i];
}

void QueryAnalyser::add_common_tables(const Json& with, Scope& scope) {
  for (const Json& each : member(with, "ctes")) {
    const Json& table = each["CommonTableExpr"];
    const std::string name = lower_text(table, "ctename");
    const Json& query = member(table["ctequery"], "SelectStmt");
    const auto define = [&](Relation result) {
      rename_columns(result, names_in(member(table, "aliascolnames")));
      scope.common[name] = std::move(result);
    };
    // SQLite needs no RECURSIVE, and there the name can mean nothing else.
    const bool recursive =
        query.contains("larg") && (with.contains("recursive") || workspace_.dialects[connection_] == "sqlite");
    if (query.is_null()) {
      define(on_change(table["ctequery"], scope));
    } else {
      define(select(recursive ? query["larg"] : query, &scope));
    }
    // Each round may carry a source one column further.
    for (std::size_t known = SIZE_MAX; recursive && std::exchange(known, count_sources(scope.common[name])) != known;)
      define(select(query, &scope));
  }
}

Relation QueryAnalyser::project(const Json& targets, Scope& scope) {
  Relation result;
  scope.output = &result;
  for (const Json& each : targets) {
    const Json& target = each["ResTarget"];
    const std::vector<std::string> names = names_in(member(member(target["val"], "ColumnRef"), "fields"));
    if (!names.empty() && names.back() == "*") {
      const Scope::Item* item = names.size() > 1 ? find_item(scope, names[names.size() - 2]) : nullptr;
      const Relation& all = item != nullptr ? item->relation : scope.star;
      result.columns.insert(result.columns.end(), all.columns.begin(), all.columns.end());
      result.open.insert(all.open.begin(), all.open.end());
      if (result.unknown.empty()) result.unknown = all.unknown;
      continue;
    }
    Rule rule = value(target["val"], scope);
    rule.column = target.contains("name") ? lower_text(target, "name") : result_name(target["val"]);
    if (target.contains("name") && names.empty()) strip_alias(rule.expression, rule.column);
    result.columns.push_back(std::move(rule));
  }
  scope.output = nullptr;
  return result;
}

void QueryAnalyser::decide_by(const Json& list, Scope& scope, const Relation& result, bool grouping) {
  for (const Json& each : list) {
    const Json& node = each.contains("SortBy") ? each["SortBy"]["node"] : each;
    if (node.empty()) continue;
    const Json& number = member(member(member(node, "A_Const"), "ival"), "ival");
    const std::size_t position = number.is_number() ? number.get<std::size_t>() : 0;
    const bool by_position = position >= 1 && position <= result.columns.size();
    Rule rule = by_position ? result.columns[position - 1] : value(node, scope);
    scope.rows.deciding.merge(rule.sources);
    if (grouping) add_once(scope.rows.groups, by_position ? rule.column : source_.text_of(node));
  }
}

Relation QueryAnalyser::set_operation(const Json& statement, Scope& scope) {
  Relation result = select(statement["larg"], &scope);
  const Relation other = select(statement["rarg"], &scope);
  result.rows.absorb(other.rows);
  const bool aligned = result.is_whole() && other.is_whole() && result.columns.size() == other.columns.size();
  const bool stars = result.columns.empty() && other.columns.empty();
  if (stars) result.open.insert(other.open.begin(), other.open.end());
  if (!aligned && !stars) result.unknown = "the columns of a UNION's parts cannot be matched without the catalogue";
  for (std::size_t i = 0; i < result.columns.size(); ++i) {
    if (!aligned) {
      result.columns[i].unknown = result.unknown;
    } else if (statement["op"] == "SETOP_EXCEPT") {
      result.rows.deciding.insert(other.columns[i].sources.begin(), other.columns[i].sources.end());
    } else {
      merge_alternative(result.columns[i], other.columns[i]);
    }
  }
  return result;
}

Relation QueryAnalyser::values(const Json& rows, Scope& scope) {
  Relation result;
  for (const Json& row : rows) {
    std::size_t position = 0;
    for (const Json& item : row["List"]["items"]) {
      if (position == result.columns.size()) result.columns.push_back({fmt::format("column{}", position + 1)});
      merge_alternative(result.columns[position++], value(item, scope));
    }
  }
  result.rows = scope.rows;
  return result;
}

Relation QueryAnalyser::select(const Json& statement, const Scope* outer) {
  Scope scope{.outer = outer};
  add_common_tables(member(statement, "withClause"), scope);
  if (statement.contains("larg")) return set_operation(statement, scope);
  if (statement.contains("valuesLists")) return values(statement["valuesLists"], scope);
  add_from(member(statement, "fromClause"), scope);
  for (const Json& window : member(statement, "windowClause"))
    scope.windows[lower_text(window["WindowDef"], "name")] = &window["WindowDef"];
  Relation result = project(member(statement, "targetList"), scope);
  scope.output = &result;
  filter(member(statement, "whereClause"), scope);
  filter(member(statement, "havingClause"), scope);
  decide_by(member(statement, "groupClause"), scope, result, true);
  decide_by(member(statement, "distinctClause"), scope, result, false);
  if (statement.contains("limitCount") || statement.contains("distinctClause"))
    decide_by(member(statement, "sortClause"), scope, result, false);
  result.rows = std::move(scope.rows);
  return result;
}

}  // namespace etl::lineage
