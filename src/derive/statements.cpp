#include <algorithm>

#include "base/error.hpp"
#include "derive/query.hpp"
#include "derive/tree.hpp"

namespace etl::lineage {
namespace {

class StatementAnalyser {
 public:
  StatementAnalyser(Workspace& workspace, const SqlSource& source, const std::string& connection)
      : workspace_(workspace), source_(source), connection_(connection), queries_(workspace, source, connection) {
    queries_.on_change = [this](const Json& node, const Scope& outer) { return analyse(node, &outer); };
  }

  Relation analyse(const Json& node, const Scope* outer) {
    const std::string& kind = node.begin().key();
    const Json& statement = node.begin().value();
    if (kind == "SelectStmt") return query(statement);
    if (kind == "ViewStmt") return create(statement["view"], statement["query"], statement, "view");
    if (kind == "CreateTableAsStmt")
      return create(statement["into"]["rel"], statement["query"], statement["into"], "create");
    if (kind == "InsertStmt" || kind == "UpdateStmt" || kind == "DeleteStmt" || kind == "MergeStmt")
      return change(kind, statement, outer);
    if (kind == "CreateStmt") {
      create_empty(statement);
    } else if (kind == "TruncateStmt") {
      for (const Json& each : statement["relations"]) clear(target_name(each["RangeVar"]));
    } else if (kind == "DropStmt") {
      drop(statement);
    } else if (kind == "RenameStmt" && statement["renameType"] == "OBJECT_TABLE") {
      rename(statement);
    } else if (kind != "TransactionStmt" && kind != "RefreshMatViewStmt" && !source_.is_harmless()) {
      fail("what it does is decided inside the database");
    }
    return {};
  }

 private:
  std::string target_name(const Json& range) const { return workspace_.proper_name(queries_.table_name(range)); }

  Relation query(const Json& statement) {
    const Json* first = &statement;
    while (first->contains("larg")) first = &(*first)["larg"];
    if (const Json& into = member(*first, "intoClause"); !into.is_null())
      return create(into["rel"], {{"SelectStmt", statement}}, into, "create");
    Relation result = queries_.select(statement, nullptr);
    const Json& only =
        member(statement, "targetList").size() == 1 ? statement["targetList"][0]["ResTarget"]["val"] : Json();
    Write read{.rows = result.rows, .unknown = result.unknown};
    if (result.rows.reads.empty() && only.contains("FuncCall"))
      read.unknown = fmt::format("the function {} may do anything", result.columns[0].column);
    for (const Rule& column : result.columns) read.rows.deciding.insert(column.sources.begin(), column.sources.end());
    if (!read.rows.reads.empty() || !read.unknown.empty()) workspace_.write(read);
    return result;
  }

  // Returns the name that it is known by from here on.
  std::string declare(const Json& range, const Relation& shape) {
    const std::string written = queries_.table_name(range);
    if (lower_text(range, "relpersistence") == "t" || lower_text(range, "schemaname") == "temp") {
      Relation& table = workspace_.temporary[undated(table_label(connection_, lower_text(range, "relname")))] = {};
      for (const Rule& column : shape.columns) table.columns.push_back({column.column});
    } else if (workspace_.created.insert(target_name(range));
               !workspace_.objects.contains(written) && shape.is_whole()) {
      DataObject& object = workspace_.objects[written] = {written, ""};
      for (const Rule& column : shape.columns) object.columns.push_back({column.column});
    }
    return target_name(range);
  }

  Relation create(const Json& range, const Json& query, const Json& options, const std::string& mode) {
    if (!query.contains("SelectStmt")) fail("what it does is decided inside the database");
    Relation result = queries_.select(query["SelectStmt"], nullptr);
    rename_columns(result, names_in(member(options, mode == "view" ? "aliases" : "colNames")));
    const std::string name = declare(range, result);
    if (options.contains("skipData")) return {};
    if (workspace_.temporary.contains(name)) return workspace_.temporary[name] = result;
    if (mode == "view") {
      workspace_.define_view(name, result);
      return result;
    }
    // Databases differ in what they call a result that has no name.
    const std::vector<std::string> stored = column_names(range, true);
    const bool unnamed = std::ranges::any_of(
        result.columns, [&](const Rule& each) { return std::ranges::count(stored, each.column) == 0; });
    Write write{.target = name, .mode = mode, .rows = result.rows};
    if (!result.is_whole() || (unnamed && stored.size() == result.columns.size())) {
      assign(write, stored, result);
    } else {
      write.rules = result.columns;
    }
    workspace_.write(write);
    return result;
  }

  void create_empty(const Json& statement) {
    Relation shape;
    for (const Json& element : member(statement, "tableElts")) {
      if (element.contains("ColumnDef")) shape.columns.push_back({lower_text(element["ColumnDef"], "colname")});
      if (element.contains("TableLikeClause")) shape = queries_.read(element["TableLikeClause"]["relation"], {});
    }
    declare(statement["relation"], shape);
  }

  void clear(const std::string& name) {
    const auto held = workspace_.temporary.find(name);
    if (held == workspace_.temporary.end()) {
      workspace_.cleared.insert(name);
      return workspace_.write({.target = name, .mode = "delete"});
    }
    held->second.rows = {};
    for (Rule& column : held->second.columns) column = {column.column};
  }

  void drop(const Json& statement) {
    for (const Json& each : statement["objects"]) {
      const std::string name =
          workspace_.proper_name(table_label(connection_, join(names_in(member(member(each, "List"), "items")), ".")));
      workspace_.temporary.erase(name);
      workspace_.views.erase(name);
    }
  }

  void rename(const Json& statement) {
    Json range = statement["relation"];
    const std::string old_name = target_name(range);
    range["relname"] = statement["newname"];
    if (auto held = workspace_.temporary.extract(old_name)) {
      workspace_.temporary[target_name(range)] = std::move(held.mapped());
      return;
    }
    Write write{.target = target_name(range), .mode = "rename", .rows = {.reads = {old_name}}};
    for (const std::string& column : column_names(range, true)) write.rules.push_back({column, {{old_name, column}}});
    if (write.rules.empty()) write.unknown = "the catalogue does not have the columns of " + write.target;
    workspace_.write(write);
  }

  std::vector<std::string> column_names(const Json& range, bool with_generated) {
    std::vector<std::string> names;
    if (const auto held = workspace_.temporary.find(target_name(range)); held != workspace_.temporary.end()) {
      for (const Rule& column : held->second.columns) names.push_back(column.column);
    } else if (const DataObject* object = workspace_.described(queries_.table_name(range))) {
      for (const Attribute& column : object->columns) {
        if (with_generated || !column.generated) names.push_back(column.name);
      }
    }
    return names;
  }

  std::vector<std::string> inserted_columns(const Json& list, const Json& range) {
    std::vector<std::string> names;
    for (const Json& each : list) names.push_back(lower_text(each["ResTarget"], "name"));
    return names.empty() ? column_names(range, false) : names;
  }

  static void add_rule(Write& write, const std::string& column, Rule rule) {
    rule.column = column;
    const auto earlier = std::ranges::find(write.rules, column, &Rule::column);
    earlier == write.rules.end() ? write.rules.push_back(std::move(rule)) : merge_alternative(*earlier, rule);
  }

  static void assign(Write& write, const std::vector<std::string>& columns, const Relation& result) {
    write.rows.absorb(result.rows);
    if (!result.is_whole()) {
      write.unknown = !result.unknown.empty() ? result.unknown
                                              : "the catalogue does not have the columns of " + *result.open.begin();
    } else if (columns.size() < result.columns.size()) {
      write.unknown = "the catalogue does not have the columns of " + write.target;
    }
    for (std::size_t i = 0; write.unknown.empty() && i < result.columns.size(); ++i)
      add_rule(write, columns[i], result.columns[i]);
  }

  void set_columns(Write& write, const Json& assignments, Scope& scope) {
    for (const Json& each : assignments) {
      const Json& target = each["ResTarget"];
      const std::string column = lower_text(target, "name");
      const Json& several = member(target["val"], "MultiAssignRef");
      const std::size_t position = several.is_null() ? 0 : several["colno"].get<std::size_t>() - 1;
      if (several.is_null()) {
        add_rule(write, column, queries_.value(target["val"], scope));
      } else if (several["source"].contains("RowExpr")) {
        add_rule(write, column, queries_.value(several["source"]["RowExpr"]["args"].at(position), scope));
      } else {
        const Relation row = queries_.select(several["source"].at("SubLink")["subselect"]["SelectStmt"], &scope);
        if (!row.is_whole()) fail("the catalogue does not have the columns that * stands for");
        scope.rows.absorb(row.rows);
        add_rule(write, column, row.columns.at(position));
      }
    }
  }

  void insert(Write& write, const Json& statement, Scope& scope) {
    const Json& range = statement["relation"];
    write.mode = source_.replaces_rows() ? "upsert" : "append";
    if (statement.contains("selectStmt"))
      assign(write, inserted_columns(member(statement, "cols"), range),
             queries_.select(statement["selectStmt"]["SelectStmt"], &scope));
    const Json& conflict = member(statement, "onConflictClause");
    if (!conflict.contains("targetList") && !statement.contains("returningList")) return;
    add_target(write, range, scope);
    if (!conflict.contains("targetList")) return;
    write.mode = "upsert";
    scope.items.push_back({"excluded", {.columns = write.rules, .unknown = write.unknown}});
    // MariaDB may name the query's own tables here.
    queries_.add_from(member(member(member(statement, "selectStmt"), "SelectStmt"), "fromClause"), scope);
    set_columns(write, conflict["targetList"], scope);
    queries_.filter(member(conflict, "whereClause"), scope);
  }

  void add_target(const Write& write, const Json& range, Scope& scope) {
    Relation table = workspace_.read(queries_.table_name(range), connection_);
    table.rows.reads.erase(write.target);
    queries_.add_item(scope, member(range, "alias"), lower_text(range, "relname"), std::move(table));
  }

  void merge(Write& write, const Json& statement, Scope& scope) {
    write.mode = "merge";
    // An inserted row can name only the source.
    Scope source = scope;
    queries_.add_from(Json::array({statement["sourceRelation"]}), source);
    add_target(write, statement["relation"], scope);
    queries_.add_from(Json::array({statement["sourceRelation"]}), scope);
    queries_.join_on(statement["joinCondition"], scope, scope.items.size());
    for (const Json& each : statement["mergeWhenClauses"]) {
      const Json& clause = each["MergeWhenClause"];
      queries_.filter(member(clause, "condition"), scope);
      if (clause["commandType"] == "CMD_UPDATE") set_columns(write, clause["targetList"], scope);
      if (clause["commandType"] != "CMD_INSERT") continue;
      Relation row;
      for (const Json& item : member(clause, "values")) row.columns.push_back(queries_.value(item, source));
      row.rows = source.rows;
      assign(write, inserted_columns(member(clause, "targetList"), statement["relation"]), row);
    }
  }

  // Teradata, MariaDB and SQL Server name the target by its alias, and list it with the other tables.
  static const Json* listed_as(const Json& node, const std::string& name) {
    const Json& range = member(node, "RangeVar");
    if (!range.is_null()) {
      const bool same =
          (range.contains("alias") ? lower_text(range["alias"], "aliasname") : lower_text(range, "relname")) == name;
      return same ? &range : nullptr;
    }
    const Json& join = member(node, "JoinExpr");
    if (join.is_null()) return nullptr;
    const Json* left = listed_as(join["larg"], name);
    return left != nullptr ? left : listed_as(join["rarg"], name);
  }

  Relation change(const std::string& kind, const Json& statement, const Scope* outer) {
    const Json& range = statement["relation"];
    const Json& others = member(statement, kind == "DeleteStmt" ? "usingClause" : "fromClause");
    const Json* listed = nullptr;
    for (const Json& each : others) {
      if (listed == nullptr && !range.contains("alias")) listed = listed_as(each, lower_text(range, "relname"));
    }
    Write write{.target = target_name(listed != nullptr ? *listed : range)};
    if (kind == "DeleteStmt" && others.empty() && !statement.contains("whereClause") &&
        !statement.contains("returningList")) {
      clear(write.target);
      return {};
    }
    Scope scope{.outer = outer};
    queries_.add_common_tables(member(statement, "withClause"), scope);
    if (kind == "InsertStmt") {
      insert(write, statement, scope);
    } else if (kind == "MergeStmt") {
      merge(write, statement, scope);
    } else {
      write.mode = kind == "UpdateStmt" ? "update" : "delete";
      if (listed == nullptr) add_target(write, range, scope);
      queries_.add_from(others, scope);
      set_columns(write, member(statement, "targetList"), scope);
      queries_.filter(member(statement, "whereClause"), scope);
    }
    Relation returned = queries_.project(member(statement, "returningList"), scope);
    write.rows.absorb(scope.rows);
    returned.rows = write.rows;
    returned.rows.reads.insert(write.target);
    workspace_.write(std::move(write));
    return returned;
  }

  Workspace& workspace_;
  const SqlSource& source_;
  const std::string& connection_;
  QueryAnalyser queries_;
};

// Its words still tell which tables it concerns.
Relation note_not_understood(Workspace& workspace, const SqlSource& source, const std::string& connection,
                             const char* why) {
  if (source.is_harmless()) return {};
  Write write{.mode = "unknown", .unknown = fmt::format("{}: {}", trim(source.summary()), why)};
  if (const std::string target = source.apparent_target(); !target.empty())
    write.target = workspace.proper_name(table_label(connection, target));
  for (const std::string& each : source.names()) {
    const std::string name = workspace.proper_name(table_label(connection, each));
    if (const auto held = workspace.temporary.find(name); held != workspace.temporary.end()) {
      write.rows.reads.insert(held->second.rows.reads.begin(), held->second.rows.reads.end());
    } else if (name != write.target && workspace.objects.contains(table_label(connection, each))) {
      write.rows.reads.insert(name);
    }
  }
  workspace.write(write);
  return {.rows = write.rows, .unknown = write.unknown};
}

}  // namespace

Relation analyse_statement(Workspace& workspace, std::string_view sql, const std::string& connection) {
  std::optional<SqlSource> source;
  try {
    source.emplace(sql, workspace.dialects[connection]);
    Relation result;
    for (const Json& each : source->parse())
      result = StatementAnalyser(workspace, *source, connection).analyse(each["stmt"], nullptr);
    return result;
  } catch (const std::exception& error) {
    if (source) return note_not_understood(workspace, *source, connection, error.what());
    workspace.write({.mode = "unknown", .unknown = error.what()});
    return {.unknown = error.what()};
  }
}

}  // namespace etl::lineage
