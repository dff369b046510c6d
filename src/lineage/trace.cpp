#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <unordered_set>

#include "base/json.hpp"
#include "base/text.hpp"
#include "ipc/refusals.hpp"
#include "lineage/questions.hpp"
#include "lineage/run_finder.hpp"

namespace etl::lineage {
namespace {

constexpr std::int64_t kDefaultMaps = 3000;
constexpr std::int64_t kOpaqueJobsNamed = 20;

// By its whole name, or else by the end of it.
std::optional<std::pair<Id, std::string>> find_object(const Graph& graph, const std::string& name, bool by_ending) {
  const char* condition = by_ending
                              ? "substr(name, -length(?1) - 1) IN ('.' || ?1, ':' || ?1) OR 'public.' || name = ?1 "
                                "OR 'main.' || name = ?1 OR 'warehouse:' || name = ?1"
                              : "name = ?1";
  std::vector<std::string> names;
  Id id = 0;
  for (Query row =
           graph.store().query(fmt::format("SELECT id, name FROM lineage_objects WHERE {}", condition), undated(name));
       row.next();) {
    if (!graph.sees_object(row.integer(0))) continue;
    id = row.integer(0);
    add_once(names, row.text(1));
  }
  if (names.size() > 1) throw UsageError(fmt::format("{} may be {}; say which", name, join(names, " or ")));
  return names.empty() ? std::nullopt : std::optional(std::pair(id, names[0]));
}

std::optional<Node> find_subject(const Graph& graph, const std::string& given) {
  const ColumnRef asked = column_ref(given);
  for (const bool by_ending : {false, true}) {
    if (const auto table = find_object(graph, given, by_ending))
      return Node{table->first, 0, table->second + "." + kRows};
    const auto table = find_object(graph, asked.object, by_ending);
    if (!table) continue;
    const std::string label = table->second + "." + asked.column;
    if (asked.column == kRows) return Node{table->first, 0, label};
    std::vector<std::string> names;
    bool catalogued = false;
    for (Query row =
             graph.store().query("SELECT id, name, position FROM lineage_columns WHERE object_id = ?", table->first);
         row.next();) {
      if (names.emplace_back(row.text(1)) == asked.column) return Node{table->first, row.integer(0), label};
      catalogued = catalogued || !row.is_null(2);
    }
    if (!catalogued) return Node{table->first, -1, label};
    throw NotFound(fmt::format("{} has no column {}{}", table->second, asked.column, suggestion(asked.column, names)));
  }
  return std::nullopt;
}

std::string nearest_object(const Graph& graph, const std::string& name) {
  std::vector<std::string> names;
  for (Query row = graph.store().query("SELECT name FROM lineage_objects o WHERE " + graph.visible_object("o.id"));
       row.next();)
    names.push_back(row.text(0));
  return suggestion(name, names);
}

class Tracer {
 public:
  Tracer(Graph& graph, const Json& arguments)
      : graph_(graph),
        downstream_(arguments.value("downstream", false)),
        deepest_(arguments.value("depth", std::int64_t{INT64_MAX})),
        most_maps_(arguments.value("limit", kDefaultMaps)) {
    if (deepest_ < 1 || most_maps_ < 1) throw UsageError("--depth and --limit are 1 or more");
    if (arguments.contains("date")) runs_.emplace(graph.store(), arguments["date"].get<Date>(), downstream_);
  }

  void walk(const Node& subject, const Zone& zone, Json& result) {
    seen_.insert(subject.label);
    for (open_.push_back({subject}); !open_.empty() && std::ssize(maps_) < most_maps_; open_.pop_front()) {
      if (open_.front().depth < deepest_) {
        visit(open_.front());
      } else {
        truncated_ = true;
      }
    }
    for (const StoredWrite* write : used_) result["writes"].push_back(describe_write(*write));
    if (runs_) result["runs"] = runs_->describe(used_, zone);
    result["maps"] = std::move(maps_);
    result["columns"] = std::move(columns_);
    result["ends"] = std::move(ends_);
    result["truncated"] = truncated_ || !open_.empty();
  }

 private:
  struct Reached {
    Node node;
    std::int64_t depth = 0;
    const StoredWrite* by = nullptr;
  };

  void visit(const Reached& at) {
    std::vector<Arrow> arrows =
        downstream_ ? graph_.out_of(at.node, runs_.has_value()) : graph_.into(at.node, runs_.has_value());
    std::ranges::stable_sort(arrows, {},
                             [](const Arrow& arrow) { return std::tie(arrow.write->job, arrow.write->step); });
    std::set<std::string> views;
    bool has_other_source = false;
    for (const Arrow& arrow : arrows) {
      if (runs_ && !runs_->ran_by(*arrow.write, at.by)) continue;
      // Each job that reads a view has its definition.
      if (arrow.write->mode == "view" && !views.insert(arrow.target->label).second) continue;
      has_other_source = has_other_source || arrow.sources.size() != 1 || arrow.sources[0].label != at.node.label;
      maps_.push_back(describe_arrow(arrow));
      if (used_ids_.insert(arrow.write->id).second) used_.push_back(arrow.write);
      if (downstream_ && arrow.target) reach(*arrow.target, at, arrow);
      if (downstream_) continue;
      for (const Node& source : arrow.sources) reach(source, at, arrow);
    }
    if (!downstream_ && !has_other_source) note_end(at.node);
  }

  void reach(const Node& node, const Reached& from, const Arrow& arrow) {
    if (!seen_.insert(node.label).second) return;
    columns_.push_back(node.label);
    open_.push_back({node, from.depth + 1, arrow.write});
  }

  void note_end(const Node& node) {
    Json& end = ends_.emplace_back(Json::object());
    end["column"] = node.label;
    Query row = graph_.store().query(
        "SELECT kind, position FROM lineage_objects o LEFT JOIN lineage_columns c ON c.id = ? WHERE o.id = ?",
        node.column_id, node.object_id);
    const bool is_file = row.next() && node.label.starts_with(kFilePrefix);
    end["kind"] = is_file ? row.text(0) : "unknown";
    if (is_file && !row.is_null(1)) end["field"] = row.integer(1);
    if (!is_file)
      end["reason"] =
          graph_.grant().limited() ? "no job of your systems is known to write it" : "no job is known to write it";
  }

  Graph& graph_;
  bool downstream_;
  std::int64_t deepest_;
  std::int64_t most_maps_;
  std::optional<RunFinder> runs_;
  std::deque<Reached> open_;
  std::unordered_set<std::string> seen_;
  std::unordered_set<Id> used_ids_;
  std::vector<const StoredWrite*> used_;
  Json maps_ = Json::array();
  Json columns_ = Json::array();
  Json ends_ = Json::array();
  bool truncated_ = false;
};

}  // namespace

Json trace(Graph& graph, const Zone& zone, const Json& arguments) {
  const std::string given = table_label({}, trim(arguments.at("column").get<std::string>()));
  const std::optional<Node> subject = find_subject(graph, given);
  Json result{{"column", subject ? subject->label : given},
              {"direction", arguments.value("downstream", false) ? "downstream" : "upstream"},
              {"maps", Json::array()},
              {"writes", Json::array()},
              {"columns", Json::array()},
              {"truncated", false},
              {"unknown_jobs", graph.opaque_jobs(kOpaqueJobsNamed)}};
  if (arguments.contains("date")) result["date"] = arguments["date"];
  if (!subject) {
    const std::string table = column_ref(given).object;
    const std::string near = nearest_object(graph, table);
    const std::string reason = fmt::format("no job is known to read or write {}{}", table, near);
    if (result["unknown_jobs"].empty())
      throw NotFound(near.empty() ? reason + "; a job's lineage is known once it has run" : reason);
    result["ends"].push_back({{"column", given}, {"kind", "unknown"}, {"reason", reason}});
    return result;
  }
  result["description"] =
      graph.description(subject->column_id == 0 ? column_ref(subject->label).object : subject->label);
  Tracer(graph, arguments).walk(*subject, zone, result);
  return result;
}

}  // namespace etl::lineage
