#include "api/lineage_commands.hpp"

#include <unistd.h>

#include "api/gateway.hpp"
#include "base/codings.hpp"
#include "base/json.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "lineage/questions.hpp"

namespace etl {
namespace {

// One answer sees the store at one moment, and includes the runs that have just ended.
class LineageReading {
 public:
  explicit LineageReading(Gateway& gateway) : store_(gateway.reports().store()), graph(store_, gateway.caller()) {
    if (pending() > 0 && owns_home(gateway.home(), ::geteuid()))
      run_program(
          {.argv = {etllineage_program(), gateway.caller().via == "local" ? "alone" : "now", gateway.home().root()}});
    store_.query("SAVEPOINT reading").next();
  }
  LineageReading(const LineageReading&) = delete;
  LineageReading& operator=(const LineageReading&) = delete;
  ~LineageReading() { store_.query("RELEASE reading").next(); }

  std::int64_t pending() const {
    return store_.number("SELECT count(*) FROM lineage_pending JOIN jobs j ON j.id = job_id WHERE " +
                         graph.visible_system("system"));
  }

 private:
  const Database& store_;

 public:
  lineage::Graph graph;
};

Json trace_lineage(Gateway& gateway, const Json& arguments) {
  LineageReading reading(gateway);
  Json result = lineage::trace(reading.graph, gateway.reports().zone(), arguments);
  result["pending"] = reading.pending();
  return result;
}

Json lint_jobs(Gateway& gateway, const Json& /*arguments*/) {
  LineageReading reading(gateway);
  Json result = lineage::lint(reading.graph, gateway.settings());
  result["pending"] = reading.pending();
  return result;
}

Json search_objects(Gateway& gateway, const Json& arguments) {
  const LineageReading reading(gateway);
  return lineage::search_catalog(reading.graph, arguments.value("text", ""),
                                 arguments.value("limit", std::int64_t{200}));
}

Json show_alarms(Gateway& gateway, const Json& arguments) {
  const LineageReading reading(gateway);
  return lineage::list_alarms(reading.graph, gateway.reports().zone(), arguments.value("limit", std::int64_t{200}));
}

Json show_maps(Gateway& gateway, const Json& arguments) {
  LineageReading reading(gateway);
  return lineage::describe_steps(
      reading.graph, gateway.reports().job_id(arguments.at("job")),
      arguments.contains("write") ? std::optional<lineage::Id>(arguments["write"]) : std::nullopt);
}

std::string workbook_in_base64(const Json& document) {
  const Finished made = run_program({.argv = {etllineage_program(), "workbook"}}, dump_json(document));
  if (made.exit_code != 0) fail("etllineage {}. {}", describe_exit(made.status), trim(made.err));
  return to_base64(made.out);
}

Json make_mapping_document(Gateway& gateway, const Json& arguments) {
  const std::string format = to_lower(arguments.value("format", "html"));
  if (format != "html" && format != "xlsx") throw UsageError("--format is html or xlsx");
  LineageReading reading(gateway);
  Json document =
      lineage::mapping_document(reading.graph, gateway.reports().zone(), gateway.reports().job_id(arguments.at("job")));
  const std::string content = format == "html" ? lineage::document_as_html(document) : workbook_in_base64(document);
  document[format] = content;
  return document;
}

}  // namespace

fs::path etllineage_program() { return install_prefix() / "lib/etlauto/etllineage"; }

std::vector<OperatorCommand> lineage_commands() {
  using Kind = ArgumentKind;
  const auto reading = [](CommandSpec spec, CommandHandler run, bool hidden = false) {
    return OperatorCommand{std::move(spec), Role::Viewer, Place::Store, Scope::BySystem, std::move(run), hidden};
  };
  const Argument job{"job", Kind::Text, "The job, as SYS.JOB", true, true};
  const Argument limit{"limit", Kind::Integer, "Show at most this many (default 200)"};
  return {
      reading({"lineage",
               "Trace a column or a table to its sources, or to all that is built on it",
               {{"column", Kind::Text, "TABLE.COLUMN, or TABLE", true, true},
                {"downstream", Kind::Flag, "What a change to it would affect"},
                {"date", Kind::Date, "As of this business date, with the runs and deliveries behind it"},
                {"depth", Kind::Integer, "Follow at most this many steps"},
                {"limit", Kind::Integer, "Stop after about this many maps (default 3000)"}}},
              trace_lineage),
      reading({"catalog",
               "Find the tables, files and columns that jobs use",
               {{"text", Kind::Text, "Part of a name or description; without it, all tables and files", false, true},
                limit}},
              search_objects),
      reading({"alarms", "List changes of tables and mappings, with the jobs and columns affected", {limit}},
              show_alarms),
      reading({"lint", "Find missing dependencies, writers in no fixed order and names that break conventions", {}},
              lint_jobs),
      reading(
          {"mapping", "Write a job's mapping document", {job, {"format", Kind::Text, "html (the default) or xlsx"}}},
          make_mapping_document),
      reading({"console maps",
               "Give the column maps of a job's steps",
               {job, {"write", Kind::Integer, "Only the step of this write, as a trace names it"}}},
              show_maps, true)};
}

}  // namespace etl
