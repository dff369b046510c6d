#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <span>

#include "base/text.hpp"
#include "bteq/bteq.hpp"
#include "bteq/teradata_ways.hpp"
#include "home/owner.hpp"
#include "rows/values.hpp"
#include "teradata/tool.hpp"
#include "teradata_script/charset.hpp"
#include "version.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::data {
namespace {

struct Loader {
  std::string_view command;
  std::string_view title;  // readers of logs know the loader by it
  std::string_view name;
  std::vector<LoaderTask> (*parse)(std::string_view, const ScriptFinder&);
  int (*load)(Tool&, const LoadTask&);
};

constexpr std::array kLoaders{Loader{"fastload", "FASTLOAD UTILITY", "FastLoad", parse_fastload, run_fastload},
                              Loader{"mload", "MultiLoad Utility", "MultiLoad", parse_mload, run_mload},
                              Loader{"fexp", "FastExport Utility", "FastExport", parse_fexp, nullptr}};

// A log that cannot be written must not undo the work.
void write_soon(std::string_view bytes) { std::fwrite(bytes.data(), 1, bytes.size(), stdout); }

void write_out(std::string_view bytes) {
  write_soon(bytes);
  std::fflush(stdout);
}

// The encoding that -c names, or "".
std::string read_tool_options(std::span<char*> arguments) {
  std::string encoding;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string_view option = arguments[i];
    if (option == "-b" || option == "-v") continue;
    if (option != "-c" || ++i == arguments.size())
      fail("argument {} is not supported; give the script on standard input, and at most -c CHARSET", i + 1);
    const auto known = encoding_of_charset(arguments[i]);
    if (!known) fail("the character set {} is not supported", shown(arguments[i]));
    encoding = *known;
  }
  return encoding;
}

Tool open_tool(std::string_view script, std::string encoding, bool is_loader) {
  const Home home = Home::open("");
  act_as_owner(home);
  Settings settings = Settings::load(home);
  if (const std::string declared = declared_encoding(script); !declared.empty()) encoding = declared;
  if (encoding.empty()) encoding = settings.encoding;
  Transcript transcript(is_loader ? write_out : write_soon, encoding, encoding);
  transcript.flush = [] { std::fflush(stdout); };
  return {home, std::move(settings), std::move(transcript)};
}

void run_loader_sql(Tool& tool, const SqlTask& task) {
  Connection& connection = tool.session();
  const auto failure = failure_of(
      [&] { task.words[0] == "DATABASE" ? use_database(connection, task.sql) : void(connection.execute(task.sql)); });
  connection.forget_settings();
  if (!failure) return;
  const std::string message = fmt::format("RDBMS error {}: {}", failure->code, failure->message);
  if (task.words[0] != "DROP" || failure->code != kNoSuchObject) throw Error(message);
  tool.out.line("**** {}", message);
}

int run_task(Tool& tool, const Loader& loader, const LoaderTask& task) {
  if (const auto* load = std::get_if<LoadTask>(&task.work)) return loader.load(tool, *load);
  if (const auto* unload = std::get_if<ExportTask>(&task.work)) return run_fexp(tool, *unload);
  if (const auto* sql = std::get_if<SqlTask>(&task.work)) run_loader_sql(tool, *sql);
  if (const auto* logon = std::get_if<Logon>(&task.work)) tool.connection = tool.log_on(*logon);
  const auto* logoff = std::get_if<LogoffTask>(&task.work);
  return logoff != nullptr ? static_cast<int>(std::min<std::int64_t>(logoff->code, UINT8_MAX)) : 0;
}

int run_loader(Tool& tool, const Loader& loader, const std::string& script) {
  std::vector<LoaderTask> tasks;
  try {
    tasks = loader.parse(script, [&](const std::string& name) { return tool.out.read_script(name); });
  } catch (const Unsupported&) {
    throw;
  } catch (const Error& error) {
    tool.out.line("**** Error: {}", error.what());
    return kUserErrorCode;
  }
  int code = 0;
  for (const LoaderTask& task : tasks) {
    tool.out.line("{:04} {}", task.line, task.echo);
    try {
      throw_if_cancelled();
      code = std::max(code, run_task(tool, loader, task));
    } catch (const Error& error) {
      fail("line {}: {}", task.line, error.what());
    }
    if (std::holds_alternative<LogoffTask>(task.work)) break;
  }
  return code;
}

}  // namespace

int teradata_tool_main(int argc, char** argv) {
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  const std::string command = fs::path(arguments[0]).filename();
  const auto* loader = std::ranges::find(kLoaders, command, &Loader::command);
  if (loader == kLoaders.end() && command != "bteq") {
    std::fputs("call this program as bteq, fastload, mload or fexp\n", stderr);
    return 2;
  }
  std::signal(SIGPIPE, SIG_IGN);
  const bool is_loader = loader != kLoaders.end();
  write_out(fmt::format("     =     {}     of etlauto {}     =\n\n", is_loader ? loader->title : "BTEQ", ETL_VERSION));
  // The usual wrapper takes every other code of BTEQ for success.
  int code = kFatalCode;
  std::optional<Tool> tool;
  try {
    // Read first, so that a wrapper is never killed for writing to a closed pipe.
    const std::string bytes = read_all(STDIN_FILENO, "the script", kLargestScript);
    tool.emplace(open_tool(bytes, read_tool_options(arguments.subspan(1)), is_loader));
    cancel_on_signals();
    const std::string script = decode_script(bytes, tool->out.file_encoding());
    if (trim(script).empty()) fail("there is no script on standard input");
    code = is_loader ? run_loader(*tool, *loader, script)
                     : run_bteq(script, tool->out, [&](const Logon& logon) { return tool->log_on(logon); });
  } catch (const std::exception& error) {
    const std::string message = fmt::format("{} Error: {}\n", is_loader ? "****" : " ***", error.what());
    write_out(tool ? tool->out.bytes_of(message) : message);
    if (!is_loader) write_out(fmt::format(" *** RC (return code) = {}\n", code));
  }
  if (is_loader) {
    write_out(fmt::format("     .        Highest return code encountered = '{}'.\n**** {} {}\n", code, loader->name,
                          code == kWarningCode && command == "fastload" ? "Paused" : "Terminated"));
  }
  return code;
}

}  // namespace etl::data
