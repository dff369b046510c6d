#include "data_cli/commands.hpp"

#include <dlfcn.h>

#include "base/error.hpp"
#include "base/process.hpp"

namespace etl {
namespace {

using Kind = ArgumentKind;

// The work is in the data plane's library, which is loaded only now so that other commands start without it.
std::function<int(const Invocation&)> in_library(const char* function) {
  return [function](const Invocation& invocation) {
    const fs::path path = install_prefix() / "lib/etlauto/libetldata.so";
    void* library = ::dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
    void* entry = library != nullptr ? ::dlsym(library, function) : nullptr;
    if (entry == nullptr) fail("cannot load {}", ::dlerror());
    return reinterpret_cast<int (*)(const Invocation&)>(entry)(invocation);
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
  return {{load, in_library("etl_load_command")}, {sql, in_library("etl_sql_command")}};
}

}  // namespace etl
