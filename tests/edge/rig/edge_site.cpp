#include "edge/rig/edge_site.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "ipc/courier.hpp"

namespace etl::test {

std::string shell_job(const std::string& name, const std::string& script, const std::string& more) {
  return fmt::format(R"({{"name": "{}", {} "steps": [{{"command": ["sh", "-c", {}]}}]}})", name, more,
                     dump_json(script));
}

Headers bearer(const std::string& token) { return {{"Authorization", "Bearer " + token}}; }

void make_certificate(const fs::path& stem, const std::string& names) {
  const Finished made =
      run_program({.argv = {"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                            "-days", "2", "-subj", "/CN=test", "-addext", "subjectAltName=" + names, "-out",
                            stem.native() + ".crt", "-keyout", stem.native() + ".key"}});
  if (made.exit_code != 0) fail("openssl: {}", made.err);
}

std::string EdgeSite::token(const std::string& role, const std::string& system) const {
  std::vector<std::string> command{"token", "create", role + system, "--role", role};
  if (!system.empty()) command.insert(command.end(), {"--system", system});
  return std::string(trim(ctl(command)));
}

Finished EdgeSite::ctl_with_input(std::vector<std::string> arguments, const std::string& input) const {
  arguments.insert(arguments.begin(), {program("etlctl"), "--home", home().root()});
  return run_program({.argv = std::move(arguments), .environment = environment}, input);
}

void EdgeSite::add_user(const std::string& name, const std::string& role, const std::string& password) const {
  const Finished added = ctl_with_input({"user", "add", name, "--role", role}, password + "\n");
  if (added.exit_code != 0) fail("{}", added.err);
}

void EdgeSite::apply_system(const std::string& system, const std::string& jobs) const {
  ctl({"apply", scratch().write(system + ".json", fmt::format(R"({{"system": "{}", "jobs": [{}]}})", system, jobs))});
}

fs::path EdgeSite::write(const fs::path& name, std::string_view content) const {
  return scratch().write(home().root() / name, content);
}

pid_t EdgeSite::start_alone(const std::string& daemon) const {
  spawn({.argv = {program(daemon), "--home", home().root()}, .environment = environment});
  return pid_of(daemon);
}

void EdgeSite::hand_over() const {
  if (::geteuid() != 0) return;
  fs::permissions(scratch().path(), fs::perms::others_exec, fs::perm_options::add);
  const Finished finished = run_program({.argv = {"chown", "-R", fmt::format("{0}:{0}", kOwner), home().root()}});
  if (finished.exit_code != 0) fail("{}", finished.err);
}

std::string EdgeSite::address(const std::string& key) const {
  return Json::parse(read_file(agent_addresses_file(home()))).at(key);
}

int EdgeSite::port(const std::string& key) const {
  const std::string text = address(key);
  return std::stoi(text.substr(text.rfind(':') + 1));
}

Wire EdgeSite::greeted(const std::string& from) const {
  Wire wire(port("agent"), from);
  if (!wire.read_through("+OK\r\n").ends_with("+OK\r\n")) fail("the agent did not greet");
  return wire;
}

std::string EdgeSite::talk(const std::string& bytes, const std::string& from) const {
  Wire wire = greeted(from);
  wire.send(bytes);
  wire.stop_sending();
  return wire.read_to_end();
}

std::string EdgeSite::talk_as(const std::string& token, const std::string& bytes) const {
  constexpr std::string_view kAccepted = "+OK AUTH\r\n";
  const std::string reply = talk("AUTH " + token + "\r\n" + bytes);
  if (!reply.starts_with(kAccepted)) fail("AUTH got {}", reply);
  return reply.substr(kAccepted.size());
}

Answer EdgeSite::http(const std::string& start, const Headers& headers, const std::string& body,
                      const std::string& from) const {
  Wire wire(port("console"), from);
  wire.send(http_request(start, headers, body));
  return read_answer(wire);
}

Answer EdgeSite::post(const std::string& token, std::string command, const Json& arguments) const {
  std::ranges::replace(command, ' ', '/');
  return http("POST /api/" + command, token.empty() ? Headers() : bearer(token), dump_json(arguments));
}

Json EdgeSite::call(const std::string& token, const std::string& command, const Json& arguments) const {
  const Answer answer = post(token, command, arguments);
  if (answer.status != 200) fail("{} got {}: {}", command, answer.status, answer.body);
  return answer.json();
}

Finished EdgeSite::remote(const std::string& token, std::vector<std::string> arguments, const std::string& key) const {
  arguments.insert(arguments.begin(), {program("etlctl"), "--agent", address(key)});
  Launch launch{.argv = std::move(arguments), .environment = environment};
  launch.environment.insert({{"ETL_TOKEN", token}, {"AUTO_HOME", ""}});
  return run_program(launch);
}

}  // namespace etl::test
