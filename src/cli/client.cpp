#include "cli/client.hpp"

#include "base/json.hpp"
#include "base/machine.hpp"
#include "base/saved_text.hpp"
#include "base/text.hpp"
#include "cli/table.hpp"
#include "home/network_settings.hpp"
#include "ipc/courier.hpp"

namespace etl {
namespace {

std::string own_token() {
  const std::string file = environment_value("ETL_TOKEN_FILE");
  const std::string token(trim(file.empty() ? environment_value("ETL_TOKEN") : saved_text(read_file(file), file)));
  if (split_words(token).size() > 1) throw UsageError("a token is one word");
  return token;
}

Json connection_to(std::string_view address) {
  const bool insists_on_tls = address.starts_with("tls://");
  const bool insists_on_clear = address.starts_with("tcp://");
  const auto endpoint = Endpoint::try_parse(address.substr(insists_on_tls || insists_on_clear ? 6 : 0));
  if (!endpoint) throw UsageError(fmt::format("--agent takes HOST:PORT, not \"{}\"", address));
  const bool on_this_host = is_loopback(endpoint->host);
  const std::string token = own_token();
  if (insists_on_clear && !on_this_host && !token.empty())
    throw UsageError("a token is not sent in clear to another host; leave out tcp://");
  return {{"address", endpoint->text()},
          {"tls", insists_on_tls || (!insists_on_clear && !on_this_host)},
          {"ca_file", environment_value("ETL_CA_FILE")},
          {"token", token}};
}

}  // namespace

std::string ask_agent(const std::string& address, const std::string& line) {
  Json order = connection_to(address);
  order["line"] = line;
  const std::string reply = run_courier("agent", order);
  const std::vector<std::string_view> lines = split(reply, '\n');
  if (lines[0].starts_with("-ERROR ")) {
    const std::string cause = printable(std::string(trim(lines[0].substr(7))));
    if (cause.starts_with("usage: ")) throw UsageError(cause.substr(7));
    if (cause.starts_with("not found: ")) throw NotFound(cause.substr(11));
    const bool lacks_token = cause.starts_with("a token is needed");
    fail("{}", lacks_token ? "a token is needed; put it in ETL_TOKEN, or its file's name in ETL_TOKEN_FILE" : cause);
  }
  if (lines.size() < 3 || trim(lines[2]) != "+OK")
    throw Unreachable(address + " hung up before it answered; see whether the request took effect");
  return std::string(trim(lines[1]));
}

Client::Client(const Invocation& invocation) : agent_(invocation.agent) {
  if (agent_.empty()) gateway_.emplace(invocation.home());
}

Json Client::call(const std::string& command, Json arguments) {
  if (gateway_) return gateway_->call(command, std::move(arguments));
  return Json::parse(ask_agent(agent_, fmt::format("CALL {} {}", command, dump_json(arguments))));
}

}  // namespace etl
