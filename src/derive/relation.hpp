#pragma once

#include <functional>
#include <map>
#include <optional>

#include "mapping/mapping.hpp"

namespace etl::lineage {

// A table or a query's result, with each column traced to lasting objects.
struct Relation {
  std::vector<Rule> columns;
  Selection rows;
  std::set<std::string> open;  // objects that add columns of which the catalogue knows nothing
  std::string unknown;         // why there may be yet other columns
  bool stored = false;         // it is a lasting table itself

  const Rule* find(std::string_view column) const;
  // The column, or else the best that can be said of one by that name.
  std::optional<Rule> resolve(const std::string& column) const;
  bool is_whole() const { return open.empty() && unknown.empty(); }
  // Notes on each column that it passed through a view or a temporary table.
  Relation passed_through(const std::string& name) const;
};

// What names mean as one step goes on, and what it has written so far.
struct Workspace {
  // The columns that earlier runs saw, for a table that was gone when the step ended.
  std::function<std::vector<Attribute>(const std::string& object)> remembered;
  std::map<std::string, DataObject> objects;  // by the name that the step used
  std::map<std::string, std::string> dialects;
  std::map<std::string, Relation> temporary;
  std::map<std::string, Relation> views;
  std::set<std::string> created;
  std::set<std::string> cleared;
  std::vector<Write> writes;

  const DataObject* described(const std::string& name);
  // The one name of a table, however it was written.
  std::string proper_name(const std::string& name) const;
  Relation read(const std::string& name, const std::string& connection);
  // Looks through what is temporary, whether it is read or written.
  void write(Write write);
  void define_view(const std::string& name, const Relation& result);
};

// Adds what one statement does to the workspace, as unknown if it is not understood. Returns a query's result.
Relation analyse_statement(Workspace& workspace, std::string_view sql, const std::string& connection);

}  // namespace etl::lineage
