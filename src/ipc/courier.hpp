#pragma once

#include <string>

#include "base/error.hpp"
#include "base/json_fwd.hpp"
#include "home/home.hpp"

namespace etl {

// lib/etlauto/etlcourier makes every outgoing connection, so that only it loads libcurl, and etlctl no TLS library.
// `errand` is "agent", "mail" or "webhook"; courier/courier.hpp says what each takes. Returns what it printed.
std::string run_courier(const std::string& errand, const Json& order);

class Unreachable : public Error {
 public:
  using Error::Error;
};

// Where a running etlagent says that it listens: {"agent": "HOST:PORT", "console": "URL"}.
inline fs::path agent_addresses_file(const Home& home) { return home.root() / "var/agent.json"; }

}  // namespace etl
