#pragma once

#include "derive/relation.hpp"
#include "derive/sql_source.hpp"

namespace etl::lineage {

// The names that one level of a query can use.
struct Scope {
  struct Item {
    std::string alias;
    Relation relation;
  };

  const Scope* outer = nullptr;
  std::map<std::string, Relation> common;  // from WITH
  std::vector<Item> items;
  Relation star;  // what * stands for
  std::map<std::string, const Json*> windows;
  const Relation* output = nullptr;  // its own results so far, which some databases let it name
  Selection rows;
};

// Traces the columns of queries and expressions.
class QueryAnalyser {
 public:
  QueryAnalyser(Workspace& workspace, const SqlSource& source, std::string connection)
      : workspace_(workspace), source_(source), connection_(std::move(connection)) {}

  // Takes a statement that changes rows, as found in WITH, and gives what it returns.
  std::function<Relation(const Json& node, const Scope& outer)> on_change;

  Relation select(const Json& statement, const Scope* outer);
  void add_common_tables(const Json& with, Scope& scope);
  void add_from(const Json& list, Scope& scope);
  void add_item(Scope& scope, const Json& alias, std::string name, Relation relation);
  Relation project(const Json& targets, Scope& scope);
  // Its expression is empty if it only passes a column on.
  Rule value(const Json& node, Scope& scope);
  void filter(const Json& condition, Scope& scope);
  // The items from `first_looked_up` on are found by key.
  void join_on(const Json& condition, Scope& scope, std::size_t first_looked_up);
  std::string table_name(const Json& range) const;
  Relation read(const Json& range, const Scope& scope);

 private:
  Relation set_operation(const Json& statement, Scope& scope);
  Relation values(const Json& rows, Scope& scope);
  void add_range(const Json& node, Scope& scope);
  void add_join(const Json& join, Scope& scope);
  void add_function(const Json& function, Scope& scope);
  void decide_by(const Json& list, Scope& scope, const Relation& result, bool grouping);
  void collect(const Json& node, Scope& scope, Rule& into);
  void collect_subquery(const Json& link, Scope& scope, Rule& into);
  void find_keys(const Json& condition, const Scope& scope, const std::set<std::string>& tables, Lookup& lookup);

  Workspace& workspace_;
  const SqlSource& source_;
  std::string connection_;
};

// The column that these names stand for, as in {"t", "amount"}.
Rule resolve_column(const std::vector<std::string>& names, const Scope& scope);
const Scope::Item* find_item(const Scope& scope, const std::string& alias);
// Gives the first columns these names.
void rename_columns(Relation& relation, const std::vector<std::string>& names);
// Takes in another branch's value for the same column.
void merge_alternative(Rule& rule, const Rule& other);

}  // namespace etl::lineage
