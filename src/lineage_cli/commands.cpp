#include "lineage_cli/commands.hpp"

#include <fmt/core.h>

#include <unistd.h>

#include "base/codings.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/client.hpp"
#include "cli/table.hpp"

namespace etl {
namespace {

// Also prints the result, if JSON is wanted.
Json ask_lineage(const Invocation& invocation, const std::string& command, const Json& arguments) {
  Json result = Client(invocation).call(command, arguments);
  if (result.contains("pending") && result["pending"] > 0)
    fmt::print(stderr, "the latest runs of {} are still to be analysed\n", counted(result["pending"], "step"));
  if (invocation.json) fmt::print("{}\n", dump_json(result, 2));
  return result;
}

int show_lineage(const Invocation& invocation) {
  Json arguments = invocation.arguments;
  const bool dot = arguments.erase("dot") > 0;
  if (dot && invocation.json) throw UsageError("give --dot or --json, not both");
  const Json trace = ask_lineage(invocation, "lineage", arguments);
  if (!invocation.json) dot ? print_trace_as_dot(trace) : print_trace(trace);
  return 0;
}

int show_catalog(const Invocation& invocation) {
  const Json found = ask_lineage(invocation, "catalog", invocation.arguments);
  if (invocation.json) return 0;
  std::vector<std::vector<std::string>> rows;
  for (const Json& each : found) rows.push_back({each["name"], each["kind"], each["type"], each["description"]});
  rows.empty() ? fmt::print(stderr, "nothing is found\n") : print_table({"NAME", "KIND", "TYPE", "DESCRIPTION"}, rows);
  return 0;
}

int show_alarm_list(const Invocation& invocation) {
  const Json alarms = ask_lineage(invocation, "alarms", invocation.arguments);
  if (invocation.json) return 0;
  if (alarms.empty()) fmt::print(stderr, "no alarms\n");
  for (const Json& alarm : alarms) {
    fmt::print("{}  {}  {}: {}\n", alarm["id"].get<std::int64_t>(), alarm["at"].get<std::string>(),
               printable(alarm["subject"]), printable(alarm["change"]));
    for (const auto& [job, columns] : alarm["affected"].items())
      fmt::print("    affects {}{}{}\n", job, columns.empty() ? "" : ": ", printable(join(columns, ", ")));
  }
  return 0;
}

int show_lint(const Invocation& invocation) {
  const Json result = ask_lineage(invocation, "lint", invocation.arguments);
  if (!invocation.json) {
    for (const Json& problem : result["problems"]) fmt::print("{}\n", printable(problem["message"]));
    for (const Json& gap : result["unknown"])
      fmt::print("note: the lineage of {} is unknown: {}\n", printable(gap["job"]), printable(gap["reason"]));
    fmt::print(stderr, "{}\n", counted(std::ssize(result["problems"]), "problem"));
  }
  return result["problems"].empty() ? 0 : 1;
}

int write_mapping(const Invocation& invocation) {
  Json arguments = invocation.arguments;
  const std::string output = arguments.value("output", "");
  arguments.erase("output");
  if (!arguments.contains("format") && to_lower(output).ends_with(".xlsx")) arguments["format"] = "xlsx";
  const Json document = ask_lineage(invocation, "mapping", arguments);
  std::string content = document.value("html", "");
  if (document.contains("xlsx")) {
    if (output.empty() && !invocation.json && ::isatty(STDOUT_FILENO) != 0)
      throw UsageError("a spreadsheet needs --output FILE");
    content = from_base64(document["xlsx"].get<std::string>());
  }
  if (!output.empty()) write_file(output, content);
  if (output.empty() && !invocation.json) write_all(STDOUT_FILENO, content, "the document");
  return 0;
}

}  // namespace

void dress_lineage_commands(std::vector<CliCommand>& commands) {
  for (CliCommand& command : commands) {
    const std::string& name = command.spec.name;
    if (name == "catalog") command.run = show_catalog;
    if (name == "alarms") command.run = show_alarm_list;
    if (name == "lint") command.run = show_lint;
    if (name == "lineage") {
      command.spec.arguments.push_back({"dot", ArgumentKind::Flag, "Print it in Graphviz's DOT language"});
      command.run = show_lineage;
    } else if (name == "mapping") {
      command.spec.arguments.push_back(
          {"output", ArgumentKind::Text, "The file to write; NAME.xlsx is a spreadsheet", false, false, 'o'});
      command.run = write_mapping;
    }
  }
}

}  // namespace etl
