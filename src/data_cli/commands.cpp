#include "data_cli/commands.hpp"

#include "base/modules.hpp"

namespace etl {
namespace {

using Kind = ArgumentKind;

// The work is in the data plane's library, which is loaded only now so that other commands start without it.
std::function<int(const Invocation&)> in_library(const char* function, const char* library_name = "libetldata.so") {
  return [=](const Invocation& invocation) {
    return module_function<int(const Invocation&)>(library_name, function)(invocation);
  };
}

std::vector<Argument> with_session(std::vector<Argument> arguments) {
  arguments.insert(
      arguments.end(),
      {{"connection", Kind::Text, "A connection of etc/etl.json (default: warehouse)"},
       {"odbc", Kind::Text, "An ODBC connection string, in place of a home; $ETL_PASSWORD gives its password"},
       {"date", Kind::Date, "The business date, ${TXDATE}"},
       {"param", Kind::List, "A parameter, as NAME=VALUE"}});
  return arguments;
}

}  // namespace

std::vector<CliCommand> data_commands() {
  const CommandSpec load{
      "load", "Load files into a table, in one transaction",
      with_session({{"files", Kind::List, "The data files", true, true},
                    {"table", Kind::Text, "The table", true},
                    {"mode", Kind::Text, "append (the default), replace, snapshot, upsert or history"},
                    {"encoding", Kind::Text, "The files' encoding (default: the home's, or UTF-8)"},
                    {"delimiter", Kind::Text, "Between fields (default: |, or a comma for csv)"},
                    {"format", Kind::Text, "delimited (the default), csv or fixed"},
                    {"header", Kind::Flag, "The first record names the columns"},
                    {"skip_rows", Kind::Integer, "Title lines to pass over"},
                    {"key", Kind::List, "A column of the key, for upsert and history"},
                    {"date_column", Kind::Text, "The column that holds the business date"},
                    {"max_rejects", Kind::Text, "How many rows may be rejected, as 10 or 0.5% (default: 0)"},
                    {"rejects", Kind::Text, "Where rejects go (default: the home's LOG, or the temporary folder)"},
                    {"option", Kind::List, "Any other option of the load step, as KEY=VALUE or KEY=JSON"},
                    {"create", Kind::Flag, "Create the table, with types that fit the files, if it is missing"},
                    {"dry_run", Kind::Flag, "With --create: only print the table that would be created"}})};
  const CommandSpec sql{
      "sql", "Run SQL on a connection and print the rows",
      with_session({{"statement", Kind::Text, "The statements, or - to read them from standard input", true, true}})};
  const Argument flow{"file", Kind::Text, "The flow: a .json, .ktr or .kjb file", true, true};
  const Argument input{"input", Kind::List, "A file that stands for the delivery"};
  const Argument memory{"memory", Kind::Text, "How much it may use before it works on disk (default: 256MB)"};
  const CommandSpec run{"flow run", "Run a flow, or a Kettle transformation or job",
                        with_session({flow, input, memory})};
  const CommandSpec preview{"flow preview", "Print the first rows at a step of a flow, writing nothing",
                            with_session({flow,
                                          input,
                                          memory,
                                          {"step", Kind::Text, "The step, or STEP.OUTPUT (default: the last step)"},
                                          {"rows", Kind::Integer, "How many (default: 20)"}})};
  const CommandSpec check{
      "flow check",
      "Say what stands in the way of each flow, touching no database or network",
      {{"files", Kind::List, "The flows", true, true}, {"param", Kind::List, "A parameter, as NAME=VALUE"}}};
  return {{load, in_library("etl_load_command")},
          {sql, in_library("etl_sql_command")},
          {run, in_library("etl_flow_run_command", "libetlflow.so")},
          {preview, in_library("etl_flow_preview_command", "libetlflow.so")},
          {check, in_library("etl_flow_check_command", "libetlflow.so")}};
}

}  // namespace etl
