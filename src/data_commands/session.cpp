#include "data_commands/session.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <span>

#include "home/owner.hpp"
#include "warehouse/cancellation.hpp"
#include "warehouse/data_source.hpp"

namespace etl::data {
namespace {

// Other users can read a process's arguments, which lie one after another behind its name.
void hide_in_process_list(const std::string& secret) {
  const std::span arguments(program_invocation_name, read_file("/proc/self/cmdline").size());
  for (auto found = std::ranges::search(arguments, secret); !found.empty();
       found = std::ranges::search(arguments, secret)) {
    std::ranges::fill(found, '*');
  }
}

ConnectionSettings direct_connection(const std::string& odbc) {
  ConnectionSettings settings{.odbc = odbc};
  if (DataSource(settings).states_password()) {
    hide_in_process_list(odbc);
    std::fputs("warning: others can see a password on the command line; put it in $ETL_PASSWORD instead\n", stderr);
  } else if (std::getenv("ETL_PASSWORD") != nullptr) {
    settings.password_env = "ETL_PASSWORD";
  }
  return settings;
}

bool names_home(const Invocation& invocation) {
  const char* variable = std::getenv("AUTO_HOME");
  return !invocation.home_option.empty() || !invocation.agent.empty() || (variable != nullptr && *variable != '\0');
}

}  // namespace

Session::Session(const Invocation& invocation, bool needs_home)
    : connection(invocation.arguments.value("connection", kDefaultConnection)) {
  const Json& arguments = invocation.arguments;
  if (arguments.contains("odbc")) {
    if (arguments.contains("connection")) throw UsageError("give --connection or --odbc, not both");
    settings.connections[connection] = direct_connection(arguments["odbc"]);
  } else if (needs_home || names_home(invocation)) {
    const Home opened = invocation.home();
    act_as_owner(opened);
    home = opened.root();
    settings = Settings::load(opened);
    parameters = settings.params;
    parameters["AUTO_HOME"] = home;
  }
  if (arguments.contains("date")) parameters["TXDATE"] = arguments["date"];
  for (const std::string& given : arguments.value("param", std::vector<std::string>())) {
    const auto [name, value] = split_setting(given);
    check_parameter_name(name);
    parameters[name] = value;
  }
  cancel_on_signals();
}

fs::path Session::rejects_file(std::string_view command) const {
  const fs::path folder = home.empty() ? fs::temp_directory_path() : Home(home).log();
  return folder / fmt::format("{}-{}-{}.rejects.jsonl", command, wall_clock(), ::getpid());
}

std::pair<std::string, std::string> split_setting(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) throw UsageError(fmt::format("\"{}\" must be written as NAME=VALUE", text));
  return {text.substr(0, equals), text.substr(equals + 1)};
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) fail_errno("cannot write the result");
}

}  // namespace etl::data
