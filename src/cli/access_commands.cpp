// The commands that need more of the caller's side than arguments: a password, a file, a link to print.

#include <unistd.h>

#include "api/account_commands.hpp"
#include "api/encodings.hpp"
#include "api/secrets.hpp"
#include "base/first_line.hpp"
#include "base/json.hpp"
#include "cli/commands.hpp"
#include "ipc/courier.hpp"
#include "ipc/instance_lock.hpp"
#include "ipc/master_client.hpp"

namespace etl {
namespace {

std::string read_password() {
  if (::isatty(STDIN_FILENO) == 0) return first_line(read_all(STDIN_FILENO, "standard input"), "standard input");
  const auto ask = [](const char* prompt) {
    const char* typed = ::getpass(prompt);
    return std::string(typed != nullptr ? typed : "");
  };
  std::string password = ask("Password: ");
  if (ask("Once more: ") != password) fail("the two differ");
  return password;
}

}  // namespace

int call_with_password(const std::string& command, const Invocation& invocation) {
  Json arguments = invocation.arguments;
  arguments["password"] = read_password();
  return call_and_print(command, arguments, invocation);
}

int put_script_file(const Invocation& invocation) {
  Json arguments = invocation.arguments;
  const fs::path file = arguments["file"].get<std::string>();
  arguments.erase("file");
  arguments.emplace("name", file.filename().native());
  arguments["text"] = convert_text(read_file(file), kBytewiseEncoding, "utf-8").text;
  arguments["encoding"] = kBytewiseEncoding;
  return call_and_print("script put", arguments, invocation);
}

std::string sign_in_link(const Home& home) {
  if (!InstanceLock::ready_holder(home, "etlagent")) fail("etlagent is not running; start it with: etlctl up");
  const std::string code = new_secret();
  ask_master(home, "access.issue_code", {{kHashMember, digest_of(code)}}, false);
  const std::string console = Json::parse(read_file(agent_addresses_file(home))).at("console");
  return fmt::format("{}/#code={}", console, code);
}

int print_sign_in_link(const Invocation& invocation) {
  const std::string link = sign_in_link(invocation.home());
  fmt::print("{}\n", invocation.json ? dump_json({{"link", link}}) : link);
  return 0;
}

}  // namespace etl
