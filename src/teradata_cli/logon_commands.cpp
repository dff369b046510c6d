#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/json.hpp"
#include "base/saved_text.hpp"
#include "home/owner.hpp"
#include "home/settings.hpp"
#include "home/settings_file.hpp"
#include "ice_code/logon_line.hpp"
#include "ipc/ice_code.hpp"
#include "teradata_cli/commands.hpp"

namespace etl {
namespace {

constexpr std::string_view kLogonPrefix = "LOGON_";
constexpr std::size_t kLargestLogonFile = 4096;

void check_plain_name(const std::string& name) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  if (name.empty() || !std::ranges::all_of(name, is_plain))
    throw UsageError(fmt::format("\"{}\" cannot be a name here; use letters, digits, - and _", escape_bytes(name)));
}

std::string logon_file_name(const std::string& given) {
  check_plain_name(given);
  return given.starts_with(kLogonPrefix) || given == "ETL_LOGON" ? given : std::string(kLogonPrefix) + given;
}

// Through a program of its own, so that etlctl starts without OpenSSL. The password is on no command line.
std::string run_ice_code(const char* mode, const std::string& user, const std::string& text) {
  const Finished finished = run_program({.argv = {ice_code_program(), mode, user}}, text);
  if (finished.exit_code != 0) fail("{}", trim(finished.err));
  return finished.out;
}

std::string ask_password() {
  if (const char* given = std::getenv("ETL_PASSWORD")) return given;
  if (::isatty(STDIN_FILENO) != 0) {
    const char* typed = ::getpass("Password: ");
    return typed != nullptr ? typed : "";
  }
  const std::string text = saved_text(read_all(STDIN_FILENO, "standard input", kLargestLogonFile), "standard input");
  return text.substr(0, text.find_last_not_of('\n') + 1);
}

std::vector<std::string> logon_files(const Home& home, const Json& arguments) {
  std::vector<std::string> names;
  for (const std::string& given : arguments.value("names", names)) names.push_back(logon_file_name(given));
  if (!names.empty()) return names;
  for (const fs::directory_entry& entry : fs::directory_iterator(home.root() / "etc")) {
    const std::string name = entry.path().filename();
    if (name.starts_with(kLogonPrefix) && name.find_first_of(".~") == std::string::npos) names.push_back(name);
  }
  if (names.empty()) fail("there is no LOGON_* file in {}/etc", home.root().native());
  std::ranges::sort(names);
  return names;
}

// Returns false, having changed nothing, if writing the file anew would lose its comments.
bool add_to_settings(const Home& home, const Json& connections) {
  auto settings = editable_settings(home);
  if (!settings) return false;
  for (const auto& [name, entry] : connections.items()) (*settings)["connections"][name] = entry;
  save_settings(home, *settings);
  return true;
}

}  // namespace

int write_logon(const Invocation& invocation) {
  const Home home = invocation.home();
  act_as_owner(home);
  const Json& arguments = invocation.arguments;
  const fs::path path = home.root() / "etc" / logon_file_name(arguments.at("name"));
  const std::string user = arguments.at("user");
  if (user.empty() || user.find_first_of(" \t\r\n,;\"'`$\\") != std::string::npos)
    throw UsageError("--user cannot have blanks, commas, semicolons, quotes, $ or \\");
  if (fs::exists(path) && !arguments.contains("replace"))
    fail("{} exists; give --replace to replace it", path.native());
  const std::string password = ask_password();
  // Scripts paste it into a line that these would end.
  if (password.empty() || password.find_first_of(",;\r\n") != std::string::npos)
    fail("the password must not be empty, and cannot have a comma, a semicolon or a line break");
  write_with_mode(path, fmt::format(".LOGON {},{};\n", user, run_ice_code("-E", user, password)), 0600);
  provide_ice_code(home);
  fmt::print("{}\n", invocation.json ? dump_json({{"file", path.native()}}) : "wrote " + path.native());
  return 0;
}

int convert_logons(const Invocation& invocation) {
  const Home home = invocation.home();
  act_as_owner(home);
  const Json& arguments = invocation.arguments;
  const Settings settings = Settings::load(home);
  const std::vector<std::string> files = logon_files(home, arguments);
  if (arguments.contains("connection") && files.size() != 1) throw UsageError("--connection takes just one logon file");

  Json connections = Json::object();
  std::map<fs::path, std::string> secrets;
  for (const std::string& file : files) try {
      const std::string name = arguments.value(
          "connection", to_lower(file.substr(file.starts_with(kLogonPrefix) ? kLogonPrefix.size() : 0)));
      check_plain_name(name);
      if (connections.contains(name)) fail("another file gives the connection {} too", name);
      const LogonLine logon = LogonLine::parse(read_file(home.root() / "etc" / file, kLargestLogonFile));
      connections[name] = {{"odbc", arguments.at("odbc")},
                           {"user", logon.user.substr(logon.user.find('/') + 1)},
                           {"password_file", "etc/secrets/" + name}};
      const ConnectionSettings wanted = read_connection_settings(connections[name], "the connection", home.root());
      const std::string password = secrets[wanted.password_file] = run_ice_code("-D", logon.user, logon.code) + "\n";
      const auto known = settings.connections.find(name);
      const bool defined = known != settings.connections.end() && !known->second.embedded();
      if (defined && !known->second.same_but_for_name(wanted))
        fail("etc/etl.json has another connection called {}", name);
      if (!defined && fs::exists(wanted.password_file) && read_file(wanted.password_file) != password)
        fail("{} holds another password", wanted.password_file.native());
    } catch (const Error& error) {
      fail("etc/{}: {}", file, error.what());
    }

  fmt::print("{}\n", dump_json({{"connections", connections}}, 2));
  if (arguments.contains("dry_run")) return 0;
  make_folders_durably(home.root() / "etc/secrets");
  for (const auto& [path, password] : secrets) write_with_mode(path, password, 0600);
  if (add_to_settings(home, connections)) {
    fmt::print(stderr, "added to etc/etl.json; restart the daemons before a job names them\n");
    return 0;
  }
  fail("the passwords are written, but etc/etl.json has comments that rewriting it would lose; add the above yourself");
}

}  // namespace etl
