#include <fmt/core.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "ipc/refusals.hpp"
#include "lineage/questions.hpp"
#include "lineage/run_finder.hpp"
#include "store/definition_table.hpp"

namespace etl::lineage {
namespace {

using Cells = std::vector<std::string>;

std::string cell_of(const Json& object, const char* key) {
  const auto value = object.find(key);
  if (value == object.end() || value->is_null()) return "";
  if (value->is_array() && (value->empty() || value->front().is_string())) return join(*value, "\n");
  return value->is_string() ? value->get<std::string>() : dump_json(*value);
}

class MappingDocument {
 public:
  MappingDocument(Graph& graph, const Zone& zone, Id job)
      : graph_(graph), store_(graph.store()), zone_(zone), id_(job) {
    Query row = store_.query("SELECT name FROM jobs WHERE id = ?", job);
    const auto found = row.next() ? read_current_job(store_, row.text(0)) : std::nullopt;
    if (!found) throw NotFound("the job has been removed");
    job_ = *found;
    body_ = Json::parse(current_body(store_, Definition::Kind::Job, job_.name).value_or("{}"));
    writes_ = describe_steps(graph, job, std::nullopt);
  }

  Json make() {
    sheet("Job", {"Item", "Value"});
    add({"Job", job_.name});
    for (const char* key : {"description", "source", "frequency", "calendar", "schedule", "window", "deadline"}) {
      if (body_.contains(key)) add({to_upper({key, 1}) + (key + 1), cell_of(body_, key)});
    }
    add_objects();
    add_rules();
    add_order();
    add_parameters();
    add_history();
    return {{"title", "Mapping of " + job_.name}, {"job", job_.name}, {"sheets", std::move(sheets_)}};
  }

 private:
  void sheet(const char* title, const Cells& headings) {
    sheets_.push_back({{"title", title}, {"headings", headings}, {"rows", Json::array()}});
  }
  void add(const Cells& cells) { sheets_.back()["rows"].push_back(cells); }

  static std::string step_of(const Json& write) {
    return write["step"] == 0 ? "declared" : fmt::format("{} ({})", cell_of(write, "step"), cell_of(write, "name"));
  }

  void add_objects() {
    std::set<Id> sources;
    std::set<Id> targets;
    for (const StoredWrite* write : graph_.writes_of(id_)) {
      for (const Node& read : graph_.reads_of(write->id)) sources.insert(read.object_id);
      if (write->target_id != 0) targets.insert(write->target_id);
    }
    for (const auto& [title, objects] : {std::pair("Sources", sources), std::pair("Targets", targets)}) {
      sheet(title, {"Object", "Column", "Type", "Required", "Description"});
      for (const Id id : objects) {
        const Json object = describe_object(graph_, id);
        add({object["name"], "", object["kind"], "", object["description"]});
        for (const Json& column : object["columns"])
          add({object["name"], column["name"], column["type"], column["required"] == 1 ? "yes" : "",
               column["description"]});
      }
    }
  }

  void add_rules() {
    sheet("Table rules", {"Step", "Target", "Update mode", "Sources", "Filter", "Join", "Grouping", "Unknown"});
    for (const Json& write : writes_) {
      add({step_of(write), cell_of(write, "target"), cell_of(write, "mode"), cell_of(write, "reads"),
           cell_of(write, "filters"), cell_of(write, "joins"), cell_of(write, "groups"), cell_of(write, "unknown")});
    }
    const auto add_gap = [&](int step, const std::string& name, const char* why) {
      const bool ran =
          store_.number("SELECT count(*) FROM lineage_versions WHERE job_id = ? AND step IN (0, ?) AND until IS NULL",
                        id_, step) > 0;
      if (!ran) add({name, "", "", "", "", "", "", why});
    };
    int number = 0;
    for (const Step& step : job_.steps) {
      ++number;
      add_gap(number, std::to_string(number), step.plugin.empty() ? "it runs a command" : "it has not run yet");
    }
    if (job_.steps.empty() && !job_.is_virtual) add_gap(0, "scripts", "it runs scripts");

    sheet("Column rules",
          {"Step", "Target", "Sources", "Expression", "On the way", "Lookups", "Description", "Unknown"});
    for (const Json& write : writes_) {
      for (const Json& map : write["maps"]) {
        if (map.contains("decides_rows")) continue;
        add({step_of(write), map["column"], cell_of(map, "sources"), cell_of(map, "expression"), cell_of(map, "via"),
             cell_of(map, "lookups"), graph_.description(map["column"]), cell_of(map, "unknown")});
      }
    }
  }

  void add_order() {
    sheet("Order", {"Place", "Job or step", "Detail"});
    constexpr std::array kDates{"the same date",     "the week",           "the month",
                                "the previous week", "the previous month", "an earlier date"};
    for (const Link& link : job_.links) add({"after", link.job, kDates.at(static_cast<std::size_t>(link.dates))});
    int number = 0;
    for (const Step& step : job_.steps)
      add({fmt::format("step {}", ++number), step.name,
           step.plugin.empty() ? step.command[0] : step.plugin + " on " + step.connection});
    for (Query row = store_.query("SELECT name FROM definitions WHERE kind = 'job' AND retired IS NULL AND "
                                  "instr(upper(body), ?) ORDER BY name",
                                  job_.short_name() + '"');
         row.next();) {
      const Job other = read_current_job(store_, row.text(0)).value_or(Job());
      for (const Link& link : other.links) {
        if (link.job == job_.name && graph_.grant().sees(other.system))
          add({"before", other.name, kDates.at(static_cast<std::size_t>(link.dates))});
      }
    }
  }

  void add_parameters() {
    sheet("Parameters", {"Name", "Value", "Set by"});
    add({"TXDATE", "the business date", "the run"});
    for (const auto& [name, value] : job_.params) add({name, value, "the job"});
    const Json system = Json::parse(current_body(store_, Definition::Kind::System, job_.system).value_or("{}"));
    const Json inherited = system.value("params", Json::object());
    for (const auto& [name, value] : inherited.items()) {
      if (!job_.params.contains(name)) add({name, cell_of(inherited, name.c_str()), "the system"});
    }
  }

  // A version's note may speak of any system, and only those who see all may list versions.
  void add_history() {
    sheet("History", {"Version", "Author", "Time", "Change", "Note"});
    for (Query row = store_.query(
             "SELECT v.id, author, at, 'the job was ' || iif(row_number() OVER (ORDER BY v.id) = 1, 'added', "
             "'changed'), note "
             "FROM definitions JOIN versions v ON v.id = version WHERE kind = 'job' AND name = ?1 UNION ALL "
             "SELECT definition, author, since, iif(step = 0, 'declared maps', 'step ' || step) || ': ' || iif(number "
             "= 1, "
             "'first mapping', change), '' FROM lineage_versions JOIN versions v ON v.id = definition WHERE job_id = "
             "?2 "
             "AND (number = 1 OR change != '') ORDER BY 3",
             job_.name, id_);
         row.next();) {
      add({std::to_string(row.integer(0)), row.text(1), zone_.format(row.integer(2)), row.text(3),
           graph_.grant().limited() ? "" : row.text(4)});
    }
  }

  Graph& graph_;
  const Database& store_;
  const Zone& zone_;
  Id id_;
  Job job_;
  Json body_;
  Json writes_;
  Json sheets_ = Json::array();
};

std::string html_element(const char* tag, const std::string& text) {
  std::string escaped;
  for (const char c : text) escaped += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : std::string(1, c);
  return fmt::format("<{0}>{1}</{0}>", tag, escaped);
}

}  // namespace

Json mapping_document(Graph& graph, const Zone& zone, Id job) { return MappingDocument(graph, zone, job).make(); }

std::string document_as_html(const Json& document) {
  std::string html = R"(<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 14px/1.4 system-ui, sans-serif; margin: 2rem; color: #1b2330 }
table { border-collapse: collapse }
th, td { border: 1px solid #c9d0da; padding: 0.3rem 0.6rem; text-align: left; vertical-align: top; white-space: pre-wrap }
th { background: #eef1f5 }
</style>
)";
  html += html_element("title", document["title"]) + html_element("h1", document["title"]);
  for (const Json& sheet : document["sheets"]) {
    html += "\n" + html_element("h2", sheet["title"]) + "\n<table><tr>";
    for (const Json& heading : sheet["headings"]) html += html_element("th", heading);
    for (const Json& row : sheet["rows"]) {
      html += "</tr>\n<tr>";
      for (const Json& cell : row) html += html_element("td", cell);
    }
    html += "</tr></table>";
  }
  return html + "\n</html>\n";
}

}  // namespace etl::lineage
