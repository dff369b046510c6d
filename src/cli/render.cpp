// The results of operator commands as text.

#include <map>

#include "api/encodings.hpp"
#include "api/reports.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/table.hpp"

namespace etl {
namespace {

using Row = std::vector<std::string>;

std::string text(const Json& object, const char* key) {
  const auto value = object.find(key);
  if (value == object.end() || value->is_null()) return "";
  return value->is_string() ? value->get<std::string>() : dump_json(*value);
}

std::string job_of(const Json& row) {
  return text(row, "job").empty() ? "" : text(row, "system") + "." + text(row, "job");
}
std::string took(const Json& row, const char* key = "millis") {
  return text(row, key).empty() ? "" : format_duration(row[key]);
}

void table(const Json& list, const char* if_empty, const Row& headings, const std::function<Row(const Json&)>& cells) {
  if (list.empty()) return fmt::print(stderr, "{}\n", if_empty);
  std::vector<Row> rows;
  for (const Json& each : list) rows.push_back(cells(each));
  print_table(headings, rows);
}

void render_status(const Json& runs) {
  table(runs, "no runs", {"DATE", "JOB", "STATUS", "ATTEMPT", "STARTED", "TOOK", "NOTE"}, [](const Json& run) {
    const std::string hold = run["status"] == "waiting" ? text(run, "hold") : "";
    return Row{text(run, "date"),
               job_of(run),
               text(run, "status") + (run["stale"] == true ? " (stale)" : ""),
               text(run, "attempt"),
               text(run, "started"),
               took(run),
               hold.empty() ? text(run, "message") : hold};
  });
}

void render_history(const Json& attempts) {
  table(attempts, "no attempts", {"DATE", "JOB", "ATTEMPT", "VERSION", "OUTCOME", "STARTED", "TOOK", "ROWS", "NOTE"},
        [](const Json& a) {
          return Row{text(a, "date"),    job_of(a), text(a, "attempt"),     text(a, "version"), text(a, "outcome"),
                     text(a, "started"), took(a),   row_counts(a["steps"]), text(a, "message")};
        });
}

// A table whose cells are the members of the same names.
std::function<void(const Json&)> plain_table(const char* if_empty, const std::vector<const char*>& keys) {
  return [if_empty, keys](const Json& list) {
    Row headings;
    for (const char* key : keys) headings.push_back(to_upper(key));
    table(list, if_empty, headings, [&](const Json& each) {
      Row cells;
      cells.reserve(keys.size());
      for (const char* key : keys) cells.push_back(std::string_view(key) == "job" ? job_of(each) : text(each, key));
      return cells;
    });
  };
}

void render_why(const Json& result) {
  const std::string subject = job_of(result) + " for " + text(result, "date");
  for (const Json& reason : result["reasons"]) {
    fmt::print("{} {}\n", &reason == &result["reasons"][0] ? subject : "and it", printable(text(reason, "text")));
  }
  if (result["more"] > 0) fmt::print("and {} more\n", text(result, "more"));
  if (result["master_running"] == false)
    fmt::print("etlmaster is not running, so nothing starts; start it with: etlctl up\n");
}

void render_plan(const Json& plan) {
  plain_table("nothing to do", {"date", "job", "action"})(plan["runs"]);
  for (const std::string note : plan.value("notes", Json::array())) fmt::print("note: {}\n", note);
}

void render_forecast(const Json& forecast) {
  table(forecast["runs"], "nothing is left to run for that date",
        {"DATE", "JOB", "STATUS", "START", "FINISH", "DEADLINE", "NOTE"}, [](const Json& run) {
          Row notes;
          if (run.value("misses_deadline", false)) notes.emplace_back("MISSES ITS DEADLINE");
          if (run.contains("assumes")) notes.push_back("if " + text(run, "assumes"));
          if (run["duration_known"] == false) notes.emplace_back("no past run to go by");
          return Row{text(run, "date"),   job_of(run),           text(run, "status"), text(run, "start"),
                     text(run, "finish"), text(run, "deadline"), join(notes, "; ")};
        });
  Row path;
  for (const Json& run : forecast["critical_path"])
    path.push_back(job_of(run) + (run["date"] == forecast["date"] ? "" : " for " + text(run, "date")));
  if (!path.empty()) fmt::print("\nfinish: {}\ncritical path: {}\n", text(forecast, "finish"), join(path, " -> "));
}

// Names have only letters, digits, _ and a dot, so they need no escaping.
void render_graph(const Json& graph) {
  const std::map<std::string, const char*> colours{
      {"done", "palegreen"},    {"running", "lightskyblue"}, {"failed", "salmon"}, {"waiting", "khaki"},
      {"skipped", "lightgrey"}, {"absent", "white"},         {"", "white"}};
  fmt::print("digraph jobs {{\n  rankdir=LR;\n  node [shape=box, style=filled];\n");
  for (const Json& job : graph["jobs"]) {
    fmt::print("  \"{}\" [fillcolor={}{}];\n", text(job, "name"), colours.at(text(job, "status")),
               job["virtual"] == true ? ", shape=diamond" : "");
    for (const std::string source : job.value("sources", Json::array())) {
      fmt::print("  \"{0}\" [shape=note, fillcolor=white];\n  \"{0}\" -> \"{1}\";\n", source, text(job, "name"));
    }
  }
  for (const Json& link : graph["links"]) {
    const std::string label = text(link, "label");
    fmt::print("  \"{}\" -> \"{}\"{};\n", text(link, "from"), text(link, "to"),
               label.empty() ? "" : " [style=dashed, label=\"" + label + "\"]");
  }
  fmt::print("}}\n");
}

void render_changes(const Json& result) {
  for (const Json& change : result["changes"]) {
    fmt::print("{:7} {} {}\n", text(change, "change"), text(change, "kind"), text(change, "name"));
    for (const std::string detail : change.value("details", Json::array())) fmt::print("          {}\n", detail);
  }
  fmt::print("{}; the version is {}\n", counted(static_cast<std::int64_t>(result["changes"].size()), "change"),
             text(result, "version"));
}

std::function<void(const Json&)> job_names(const char* verb) {
  return [verb](const Json& result) {
    if (result["jobs"].empty()) fmt::print(stderr, "nothing to do\n");
    for (const std::string name : result["jobs"]) fmt::print("{} {}\n", verb, name);
  };
}

// `form` has one {} for the member.
std::function<void(const Json&)> line_with(const char* form, const char* key) {
  return [form, key](const Json& result) { fmt::print("{}\n", fmt::format(fmt::runtime(form), text(result, key))); };
}

void render_accounts(const Json& accounts) {
  table(accounts, "none", {"NAME", "ROLE", "SYSTEMS", "CREATED", "BY", "EXPIRES"}, [](const Json& each) {
    return Row{
        text(each, "name"),    text(each, "role"),    each["systems"].empty() ? "all" : join(each["systems"], ", "),
        text(each, "created"), text(each, "creator"), text(each, "expires")};
  });
}

void render_script(const Json& script) {
  fmt::print("{}", convert_text(text(script, "text"), "utf-8", script["encoding"]).text);
}

std::function<void(const Json&)> renderer(const std::string& command) {
  const std::map<std::string, std::function<void(const Json&)>> renderers{
      {"status", render_status},
      {"history", render_history},
      {"why", render_why},
      {"forecast", render_forecast},
      {"graph", render_graph},
      {"apply", render_changes},
      {"hold", job_names("hold")},
      {"release", job_names("release")},
      {"events", plain_table("no events", {"id", "at", "severity", "kind", "acknowledged_by", "message"})},
      {"deliveries", plain_table("no deliveries", {"id", "date", "source", "control", "received", "folder", "reason"})},
      {"arriving", plain_table("nothing waits in receive", {"date", "source", "control", "reason"})},
      {"audit", plain_table("nothing has been changed", {"at", "actor", "via", "command", "arguments"})},
      {"jobs list",
       plain_table("no jobs; add some with: etlctl apply", {"job", "version", "last_date", "hold", "description"})},
      {"jobs versions", plain_table("nothing has been applied", {"version", "at", "author", "note"})},
      {"ack", line_with("{} acknowledged", "acknowledged")},
      {"report", [](const Json& report) { fmt::print("{}", text(report, "text")); }},
      {"alerts list", plain_table("no alerts", {"at", "user", "channel", "kind", "sent", "problem", "message"})},
      {"alerts test", line_with("{} queued; `etlctl alerts list` shows how it goes", "queued")},
      {"alerts drop", line_with("{} dropped", "dropped")},
      {"script list", plain_table("no scripts", {"name", "bytes", "modified"})},
      {"script get", render_script},
      {"script put", line_with("wrote {}", "name")},
      {"token create", line_with("{}", "token")},
      {"token list", render_accounts},
      {"token revoke", line_with("revoked {}", "name")},
      {"user add", line_with("added {}", "name")},
      {"user list", render_accounts},
      {"user password", line_with("changed the password of {}", "name")},
      {"user remove", line_with("removed {}", "name")},
      {"accept", [](const Json& r) {
         fmt::print("accept {}: {} {} for {}\n", text(r, "control"), text(r, "action"), text(r, "job"),
                    text(r, "date"));
         if (r["replays"] > 0) fmt::print("with {}\n", counted(r["replays"].get<std::int64_t>(), "replay"));
       }}};
  const auto found = renderers.find(command);
  return found != renderers.end() ? found->second : render_plan;
}

}  // namespace

int call_and_print(const std::string& command, Json arguments, const Invocation& invocation) {
  const bool dry_run = arguments.value("dry_run", false);
  const bool has_limit = arguments.contains("limit");
  const Json result = Client(invocation).call(command, std::move(arguments));
  invocation.json ? fmt::print("{}\n", dump_json(result, 2)) : renderer(command)(result);
  std::fflush(stdout);
  if (dry_run) fmt::print(stderr, "this was a dry run: nothing has changed\n");
  if (result.is_array() && result.size() == Reports::kDefaultLimit && !has_limit) {
    fmt::print(stderr, "only the newest {} are shown; narrow it down, or pass --limit\n", Reports::kDefaultLimit);
  }
  return 0;
}

}  // namespace etl
