#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/table.hpp"
#include "lineage_cli/commands.hpp"

namespace etl {
namespace {

using Texts = std::vector<std::string>;

std::string step_label(const Json& write) {
  const std::string job = write["job"];
  const std::string mode = write["mode"];
  if (write["step"] == 0) return job + " (declared)";
  return fmt::format("{} step {} ({}{}{})", job, write["step"].get<int>(), write["name"].get<std::string>(),
                     mode.empty() ? "" : ", ", mode);
}

class TraceTree {
 public:
  explicit TraceTree(const Json& trace) : downstream_(trace["direction"] == "downstream") {
    for (const Json& write : trace["writes"]) writes_[write["id"]] = &write;
    for (const Json& end : trace["ends"]) ends_[end["column"]] = &end;
    for (const Json& map : trace["maps"]) maps_[downstream_ ? map["sources"][0] : map["column"]].push_back(&map);
  }

  void print(const std::string& column, std::size_t depth) {
    const bool first = printed_.insert(column).second;
    const auto end = ends_.find(column);
    line(depth, column + (end != ends_.end()                 ? ": " + ending(*end->second)
                          : !first && maps_.contains(column) ? " (see above)"
                                                             : ""));
    if (!first || !maps_.contains(column)) return;
    for (const Json* map : maps_[column]) {
      print_map(*map, depth + 1);
      if (downstream_ && map->contains("column")) print((*map)["column"], depth + 2);
      if (downstream_) continue;
      for (const Json& source : (*map)["sources"]) print(source, depth + 2);
    }
  }

 private:
  static void line(std::size_t depth, const std::string& text) {
    fmt::print("{:{}}{}\n", "", 2 * std::min<std::size_t>(depth, 40), printable(text));
  }

  static std::string ending(const Json& end) {
    if (end["kind"] == "unknown") return "unknown: " + end["reason"].get<std::string>();
    return fmt::format("{}the {}file",
                       end.contains("field") ? fmt::format("field {} of ", end["field"].get<int>()) : "in ",
                       end["kind"] == "delivery" ? "delivered " : "");
  }

  void print_map(const Json& map, std::size_t depth) const {
    const Json& write = *writes_.at(map["write"]);
    std::string what = map.value("expression", "");
    if (map.contains("decides_rows")) what = "it decides which rows there are";
    if (!map.contains("column")) what = "reads it";
    if (map.contains("unknown"))
      what += (what.empty() ? "unknown: " : "; unknown: ") + map["unknown"].get<std::string>();
    line(depth, fmt::format("{} {}{}{}", downstream_ ? "->" : "<-", step_label(write), what.empty() ? "" : ": ", what));
    for (const std::string& each : map.value("via", Texts())) line(depth, "   via " + each);
    for (const std::string& each : map.value("lookups", Texts())) line(depth, "   looked up in " + each);
    if (downstream_) return;
    for (const std::string& each : write.value("filters", Texts())) line(depth, "   where " + each);
  }

  bool downstream_;
  std::map<std::int64_t, const Json*> writes_;
  std::map<std::string, const Json*> ends_;
  std::map<std::string, std::vector<const Json*>> maps_;
  std::set<std::string> printed_;
};

void print_runs(const Json& runs) {
  std::vector<Texts> rows;
  for (const Json& run : runs) {
    Texts rejects;
    for (const Json& step : run["steps"]) {
      if (step.contains("rejects")) rejects.push_back(step["rejects"]);
    }
    Texts files;
    if (const Json delivery = run.value("delivery", Json()); !delivery.is_null()) {
      for (const Json& file : delivery["files"])
        files.push_back(delivery["folder"].get<std::string>() + "/" + file["name"].get<std::string>());
    }
    rows.push_back({run["date"], run["job"], run.contains("attempt") ? dump_json(run["attempt"]) : "", run["outcome"],
                    row_counts(run["steps"]), join(files, " "), join(rejects, " ")});
  }
  fmt::print("\n");
  print_table({"DATE", "JOB", "ATTEMPT", "OUTCOME", "ROWS", "DELIVERED", "REJECTS"}, rows);
}

std::string dot_text(const std::string& text) {
  std::string quoted = "\"";
  for (const char c : text)
    quoted += c == '\n' ? "\\n" : c == '"' || c == '\\' ? std::string{'\\', c} : std::string(1, c);
  return quoted + '"';
}

}  // namespace

void print_trace(const Json& trace) {
  if (const std::string description = trace.value("description", ""); !description.empty())
    fmt::print("# {}\n", printable(description));
  TraceTree(trace).print(trace["column"], 0);
  if (trace["maps"].empty() && trace["ends"].empty()) fmt::print("  no job is known to read it\n");
  if (trace.contains("runs") && !trace["runs"].empty()) print_runs(trace["runs"]);
  if (trace["truncated"] == true) fmt::print("\nthere is more; raise --depth or --limit to see it\n");
  const bool open_ended = trace["direction"] == "downstream" ||
                          std::ranges::any_of(trace["ends"], [](const Json& end) { return end["kind"] == "unknown"; });
  if (!open_ended || trace["unknown_jobs"].empty()) return;
  fmt::print("\nthe lineage of these jobs is unknown, so they may be involved too (etlctl lint lists all):\n");
  for (const Json& gap : trace["unknown_jobs"])
    fmt::print("  {}: {}\n", printable(gap["job"]), printable(gap["reason"]));
}

void print_trace_as_dot(const Json& trace) {
  fmt::print("digraph lineage {{\n  rankdir=LR;\n  node [shape=box];\n  {} [style=bold];\n", dot_text(trace["column"]));
  int unknowns = 0;
  const auto add_unknown = [&](const std::string& column, const std::string& reason) {
    fmt::print("  unknown{0} [label=\"unknown\", tooltip={1}, style=dashed];\n  unknown{0} -> {2} [style=dashed];\n",
               ++unknowns, dot_text(reason), dot_text(column));
  };
  for (const Json& map : trace["maps"]) {
    const std::string job = map["job"];
    const std::string target = map.value("column", job);
    const std::string label = map.contains("expression") ? job + "\n" + map["expression"].get<std::string>() : job;
    for (const Json& source : map["sources"])
      fmt::print("  {} -> {} [label={}{}];\n", dot_text(source), dot_text(target), dot_text(label),
                 map.contains("decides_rows") ? ", style=dotted" : "");
    if (map.contains("unknown")) add_unknown(target, map["unknown"]);
  }
  for (const Json& end : trace["ends"])
    end["kind"] == "unknown" ? add_unknown(end["column"], end["reason"])
                             : fmt::print("  {} [shape=note];\n", dot_text(end["column"]));
  fmt::print("}}\n");
}

}  // namespace etl
