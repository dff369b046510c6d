#include "agent/browser_guard.hpp"

#include "base/machine.hpp"
#include "base/text.hpp"
#include "ipc/refusals.hpp"

namespace etl {

BrowserGuard::BrowserGuard(const NetworkSettings& settings)
    : names_(settings.console_names.begin(), settings.console_names.end()) {
  names_.insert({"localhost", to_lower(host_name())});
  for (const Listener& listener : settings.console.listeners) names_.insert(to_lower(listener.endpoint.host));
}

void BrowserGuard::check_host(const HttpRequest& request) const {
  const std::string given = to_lower(request.header("host"));
  const auto endpoint = Endpoint::try_parse(given.ends_with(']') ? given + ":80" : given);
  const std::string host = endpoint ? endpoint->host : given;
  // Browsers always send one, and an address cannot be rebound.
  if (host.empty() || names_.contains(host) || AddressBlock::try_parse(host)) return;
  throw Forbidden(fmt::format(
      R"(this server does not go by {}; add it to "console": {{"names": [...]}} in etc/etl.json)", escape_bytes(host)));
}

void BrowserGuard::check_origin(const HttpRequest& request) {
  const std::string site = request.header("sec-fetch-site");
  const std::string origin = to_lower(request.header("origin"));
  const std::string host = to_lower(request.header("host"));
  // A proxy in front of us may have taken off the TLS.
  const bool own_origin =
      origin.empty() || origin == "https://" + host || (!request.peer.encrypted && origin == "http://" + host);
  if (!own_origin || (!site.empty() && site != "same-origin" && site != "none"))
    throw Forbidden("requests from pages of another origin are refused");
}

}  // namespace etl
